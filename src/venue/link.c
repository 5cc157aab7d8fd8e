#include "venue/link.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/guest_init.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "platform/process.h"

int link_open(struct link *link, const struct progress *progress, int wait_s, struct error *err)
{
    int ends[2] = {-1, -1};

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        error_set(err, ERROR_FAILED, "cannot make a socket: %s", strerror(errno));
    *link = (struct link){.fd = ends[0], .progress = progress, .wait_s = wait_s};
    return ends[1];
}

void link_close(struct link *link)
{
    file_close(&link->fd);
    buffer_clear(&link->pending);
}

static bool fall_silent(struct link *link, struct error *err)
{
    link->fell_silent = true;
    return fail(err, ERROR_FAILED, "there was no response for %d s", link->wait_s);
}

static bool await(struct link *link, short event, struct error *err)
{
    /* Count the waits, so that time in which spectax is suspended does not cause a timeout. */
    for (int waited_s = 0; !link->wait_s || waited_s < link->wait_s; waited_s++) {
        struct pollfd watched[] = {{link->fd, event, 0}, {interrupt_fd(), POLLIN, 0}};

        poll(watched, COUNT(watched), 1000);
        if (!interrupt_check(err))
            return false;
        if (watched[0].revents)
            return true;
        link->progress->tick();
    }
    return fall_silent(link, err);
}

static bool lost(struct link *link, struct error *err)
{
    link->closed = true;
    return fail(err, ERROR_FAILED, "the helper process that takes the samples has died");
}

static bool garbled(struct error *err)
{
    return fail(err, ERROR_FAILED,
                "the helper process that takes the samples sent a malformed answer");
}

static bool send_message(struct link *link, const struct buffer *message, struct error *err)
{
    for (size_t done = 0; done < message->length;) {
        ssize_t sent = send(link->fd, message->data + done, message->length - done,
                            MSG_NOSIGNAL | MSG_DONTWAIT);

        if (sent >= 0)
            done += (size_t)sent;
        else if (errno != EAGAIN)
            return lost(link, err);
        else if (!await(link, POLLOUT, err))
            return false;
    }
    return true;
}

static bool read_more(struct link *link, struct error *err)
{
    char chunk[65536];
    ssize_t got = read(link->fd, chunk, sizeof(chunk));

    if (got <= 0)
        return lost(link, err);
    buffer_add(&link->pending, chunk, (size_t)got);
    link->silent_ns = 0;
    return true;
}

/* Takes out the heartbeats and the output that have arrived, and measures what follows them. */
static enum wire_state skip_notices(struct link *link, size_t *length)
{
    SCOPED(buffer) notice = {0};
    enum wire_state state;

    while ((state = wire_measure(&link->pending, length)) == WIRE_WHOLE &&
           (wire_type(&link->pending) == MESSAGE_OUTPUT ||
            wire_type(&link->pending) == MESSAGE_ALIVE)) {
        struct field first = {0};

        wire_extract(&link->pending, *length, &notice);
        if (wire_type(&notice) == MESSAGE_OUTPUT && wire_next(&notice, &first))
            link->progress->output((int)first.tag, first.data, first.length);
    }
    return state;
}

static bool receive(struct link *link, struct buffer *message, struct error *err)
{
    struct field first = {.data = ""};
    size_t length = 0;
    enum wire_state state;

    while ((state = skip_notices(link, &length)) == WIRE_PARTIAL)
        if (!await(link, POLLIN, err) || !read_more(link, err))
            return false;
    if (state == WIRE_BROKEN)
        return garbled(err);
    wire_extract(&link->pending, length, message);
    if (wire_type(message) != MESSAGE_FAILURE)
        return true;
    wire_next(message, &first);
    return fail(err, first.tag == ERROR_USAGE ? ERROR_USAGE : ERROR_FAILED, "%s", first.data);
}

static bool expect(struct link *link, enum message type, struct buffer *message, struct error *err)
{
    return receive(link, message, err) && (wire_type(message) == type || garbled(err));
}

/* The answer replaces the request. */
static bool ask(struct link *link, struct buffer *message, enum message answer, struct error *err)
{
    return send_message(link, message, err) && expect(link, answer, message, err);
}

bool link_await_hello(struct link *link, struct hello *hello, struct error *err)
{
    SCOPED(buffer) message = {0};
    struct field field = {0};

    if (!expect(link, MESSAGE_HELLO, &message, err))
        return false;
    if (wire_next(&message, &field))
        wire_copy(&field, hello, sizeof(*hello));
    return true;
}

bool link_set_context(struct link *link, const char *directory, const char *cpus, struct error *err)
{
    /* It is only encoded, so it can borrow the strings. */
    struct context context = {
        .directory = (char *)directory, .cpus = (char *)cpus, .scratch = (char *)link->scratch};
    SCOPED(buffer) message = {0};

    strlist_add_all(&context.environment, (const char *const *)environ);
    context_encode(&context, &message);
    strlist_clear(&context.environment);
    return ask(link, &message, MESSAGE_READY, err);
}

bool link_take_snapshot(struct link *link, struct snapshot *snapshot, struct error *err)
{
    SCOPED(buffer) message = {0};

    wire_begin(&message, MESSAGE_READ);
    for (const char *const *pattern = snapshot_patterns; *pattern; pattern++)
        wire_add_text(&message, 0, *pattern);
    wire_add_text(&message, 0, GUEST_LOG_PATH);
    if (!ask(link, &message, MESSAGE_FILES, err))
        return false;
    for (struct field field = {0}; wire_next(&message, &field);) {
        const char *path = field.data;

        if (wire_next(&message, &field))
            snapshot_add(snapshot, path, field.data);
    }
    return true;
}

bool link_send_jobs(struct link *link, const struct job *jobs, size_t count, struct error *err)
{
    SCOPED(buffer) request = {0};
    SCOPED(buffer) message = {0};

    wire_begin(&request, MESSAGE_JOBS);
    for (size_t i = 0; i < count; i++) {
        job_encode(&jobs[i], &message);
        wire_add(&request, 0, message.data, message.length);
    }
    return send_message(link, &request, err);
}

bool link_await_answer(struct link *link, int64_t wait_ns, bool *has_arrived, struct error *err)
{
    int64_t end_ns = clock_now_ns() + wait_ns;
    size_t length = 0;

    link->silent_ns += wait_ns;
    while (!(*has_arrived = skip_notices(link, &length) != WIRE_PARTIAL)) {
        struct pollfd watched[] = {{link->fd, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};
        int64_t left_ns = end_ns - clock_now_ns();
        struct timespec timeout = clock_timespec(left_ns);

        if (left_ns <= 0)
            return !link->wait_s || link->silent_ns < link->wait_s * NS_PER_S ||
                   fall_silent(link, err);
        ppoll(watched, COUNT(watched), &timeout, NULL);
        if (!interrupt_check(err) || (watched[0].revents && !read_more(link, err)))
            return false;
    }
    return true;
}

size_t link_receive_outcomes(struct link *link, size_t count, struct outcome *outcomes,
                             struct error *err)
{
    SCOPED(buffer) message = {0};

    for (size_t done = 0; receive(link, &message, err); done++) {
        if (wire_type(&message) != MESSAGE_OUTCOME || done == count)
            return done && wire_type(&message) == MESSAGE_READY ? done : garbled(err);
        outcome_decode(&message, &outcomes[done]);
    }
    return 0;
}

size_t link_run(struct link *link, const struct job *jobs, size_t count, struct outcome *outcomes,
                struct error *err)
{
    return link_send_jobs(link, jobs, count, err)
               ? link_receive_outcomes(link, count, outcomes, err)
               : 0;
}

static bool send_turn(struct link *link, const struct job_turn *turn, struct error *err)
{
    SCOPED(buffer) message = {0};

    if (turn->job) {
        struct job job = *turn->job;

        job.how.first_turn = turn->request;
        return link_send_jobs(link, &job, 1, err);
    }
    wire_begin(&message, MESSAGE_TURN);
    wire_add(&message, 0, &turn->request, sizeof(turn->request));
    return send_message(link, &message, err);
}

bool link_take_turn(struct link *link, struct job_turn *turn, struct outcome *outcome,
                    struct error *err)
{
    SCOPED(buffer) message = {0};
    struct field field = {0};
    int64_t start_ns = interrupt_awake_ns();

    if (!send_turn(link, turn, err) || !receive(link, &message, err))
        return false;
    turn->took_ns = interrupt_awake_ns() - start_ns;
    turn->has_ended = wire_type(&message) == MESSAGE_OUTCOME;
    if (turn->has_ended) {
        outcome_decode(&message, outcome);
        return expect(link, MESSAGE_READY, &message, err);
    }
    if (wire_type(&message) != MESSAGE_PAUSED || !wire_next(&message, &field))
        return garbled(err);
    wire_copy(&field, &turn->report, sizeof(turn->report));
    return true;
}
