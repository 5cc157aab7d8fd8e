#include "venue/link.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/guest_init.h"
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
    link->fell_silent = true;
    return fail(err, ERROR_FAILED, "there was no response for %d s", link->wait_s);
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

static bool receive_any(struct link *link, struct buffer *message, struct error *err)
{
    char chunk[65536];
    size_t length = 0;
    enum wire_state state;

    while ((state = wire_measure(&link->pending, &length)) == WIRE_PARTIAL) {
        if (!await(link, POLLIN, err))
            return false;
        ssize_t got = read(link->fd, chunk, sizeof(chunk));
        if (got <= 0)
            return lost(link, err);
        buffer_add(&link->pending, chunk, (size_t)got);
    }
    if (state == WIRE_BROKEN)
        return garbled(err);
    wire_extract(&link->pending, length, message);
    return true;
}

/* The next message, skipping heartbeats and output. */
static bool receive(struct link *link, struct buffer *message, struct error *err)
{
    while (receive_any(link, message, err)) {
        enum message type = wire_type(message);
        struct field first = {.data = ""};

        wire_next(message, &first);
        if (type == MESSAGE_FAILURE)
            return fail(err, first.tag == ERROR_USAGE ? ERROR_USAGE : ERROR_FAILED, "%s",
                        first.data);
        if (type == MESSAGE_OUTPUT)
            link->progress->output((int)first.tag, first.data, first.length);
        else if (type != MESSAGE_ALIVE)
            return true;
    }
    return false;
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

size_t link_run(struct link *link, const struct job *jobs, size_t count, struct outcome *outcomes,
                struct error *err)
{
    SCOPED(buffer) request = {0};
    SCOPED(buffer) message = {0};

    wire_begin(&request, MESSAGE_JOBS);
    for (size_t i = 0; i < count; i++) {
        job_encode(&jobs[i], &message);
        wire_add(&request, 0, message.data, message.length);
    }
    if (!send_message(link, &request, err))
        return 0;
    for (size_t done = 0; receive(link, &message, err); done++) {
        if (wire_type(&message) != MESSAGE_OUTCOME || done == count)
            return done && wire_type(&message) == MESSAGE_READY ? done : garbled(err);
        outcome_decode(&message, &outcomes[done]);
    }
    return 0;
}
