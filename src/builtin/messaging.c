/*
 * The load of `perf bench sched messaging`: in each group, 20 senders each write `loops` messages
 * of 100 bytes to each of 20 receivers, over Unix stream sockets. The clock runs from the moment
 * that all are ready until the last has been collected.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "builtin/builtin.h"

enum {
    PEERS = 20,
    MESSAGE_BYTES = 100,
    THREAD_STACK_BYTES = 128 << 10,
};

struct group;

struct worker {
    const struct group *group;
    int inbox; /* -1 in a sender */
    pthread_t thread;
};

struct group {
    const struct run *run;
    int outboxes[PEERS];
    struct worker workers[2 * PEERS];
};

struct run {
    uint64_t loops;
    bool threads;
    int ready[2];
    int start[2];
};

static bool send_messages(const struct group *group)
{
    static const char message[MESSAGE_BYTES];

    for (uint64_t loop = 0; loop < group->run->loops; loop++)
        for (int peer = 0; peer < PEERS; peer++)
            if (!file_write_all(group->outboxes[peer], message, sizeof(message)))
                return false;
    return true;
}

static bool receive_messages(int inbox, uint64_t count)
{
    char message[MESSAGE_BYTES];

    /* Never more than one message a call: the calls are the work. */
    for (uint64_t left = count * MESSAGE_BYTES; left;) {
        ssize_t got = read(inbox, message, left % MESSAGE_BYTES ?: MESSAGE_BYTES);

        if (got <= 0)
            return false;
        left -= (uint64_t)got;
    }
    return true;
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    const struct run *run = worker->group->run;
    struct pollfd start = {run->start[0], POLLIN, 0};

    /* Its peers would wait for ever, so a worker that fails ends its process. */
    if (!file_write_all(run->ready[1], "", 1) || poll(&start, 1, -1) != 1 ||
        !(worker->inbox < 0 ? send_messages(worker->group)
                            : receive_messages(worker->inbox, PEERS * run->loops)))
        _exit(1);
    return NULL;
}

static bool start_worker(struct worker *worker)
{
    if (worker->group->run->threads) {
        pthread_attr_t attributes;

        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
        errno = pthread_create(&worker->thread, &attributes, work, worker);
        return errno == 0;
    }

    pid_t pid = fork();
    if (pid == 0) {
        work(worker);
        _exit(0);
    }
    return pid > 0;
}

static bool start_group(struct group *group)
{
    bool forks = !group->run->threads;

    for (int i = 0; i < 2 * PEERS; i++) {
        int ends[2] = {-1, -1};

        if (i < PEERS) {
            if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
                return false;
            group->outboxes[i] = ends[1];
        }
        group->workers[i] = (struct worker){.group = group, .inbox = ends[0]};
        if (!start_worker(&group->workers[i]))
            return false;
        if (forks)
            file_close(&ends[0]);
    }
    for (int peer = 0; forks && peer < PEERS; peer++)
        file_close(&group->outboxes[peer]);
    return true;
}

static bool collect_group(const struct group *group)
{
    for (int i = 0; i < 2 * PEERS; i++) {
        int status = 0;

        if (group->run->threads ? pthread_join(group->workers[i].thread, NULL) != 0
                                : wait(&status) < 0 || status != 0)
            return false;
    }
    return true;
}

bool builtin_messaging(const char *const *settings, struct buffer *report, struct error *err)
{
    /* Static, because threads that were started may outlive a failed call. */
    static struct run run;
    static struct group *groups;
    uint64_t count;
    char byte;

    run.threads = text_equal(builtin_setting(settings, "mode"), "thread");
    if (!builtin_number(settings, "groups", &count, err) ||
        !builtin_number(settings, "loops", &run.loops, err))
        return false;
    /* With threads, one process holds both ends of every socket. */
    file_raise_limit();
    if (pipe(run.ready) < 0 || pipe(run.start) < 0)
        return fail(err, ERROR_FAILED, "cannot make a pipe: %s", strerror(errno));

    groups = xcalloc((size_t)count, sizeof(*groups));
    for (size_t i = 0; i < count; i++) {
        groups[i].run = &run;
        if (!start_group(&groups[i]))
            return fail(err, ERROR_FAILED, "cannot start group %zu: %s", i + 1, strerror(errno));
    }
    for (uint64_t waiting = count * 2 * PEERS; waiting; waiting--)
        if (read(run.ready[0], &byte, 1) != 1)
            return fail(err, ERROR_FAILED, "a worker failed to start");

    int64_t start_ns = clock_now_ns();
    if (!file_write_all(run.start[1], "", 1))
        return fail(err, ERROR_FAILED, "cannot start the workers: %s", strerror(errno));
    for (size_t i = 0; i < count; i++)
        if (!collect_group(&groups[i]))
            return fail(err, ERROR_FAILED, "a worker failed");
    buffer_format(report, "time=%.9e\n", clock_seconds_since(start_ns));
    return true;
}
