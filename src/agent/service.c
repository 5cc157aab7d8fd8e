#include "agent/service.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/supervisor.h"
#include "agent/tree.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define STOP_WAIT_MS 200
#define MOST_COUNTS 20

static struct {
    pid_t supervisor;
    int control;
    struct supervisor_state *shared;
    struct job job; /* only its `how` */
} service = {.control = -1};

bool service_is_started(void)
{
    return service.supervisor != 0;
}

int service_end_fd(void)
{
    return service.control;
}

static bool start(int link, const struct context *context, const struct job *job,
                  struct outcome *outcome, struct error *err)
{
    struct supervisor_state *shared =
        mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2];
    char started;

    if (shared == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail(err, ERROR_FAILED, "cannot start the server: %s", strerror(errno));

    pid_t supervisor = fork();
    if (supervisor == 0) {
        close(link);
        close(ends[0]);
        supervisor_run(context, job, ends[1], shared);
    }
    close(ends[1]);
    if (supervisor < 0 || read(ends[0], &started, 1) != 1)
        return fail(err, ERROR_FAILED, "cannot start the server: %s", strerror(errno));
    service.supervisor = supervisor;
    service.control = ends[0];
    service.shared = shared;
    service.job.how = job->how;
    tree_spare(supervisor);
    outcome->facts = shared->launch.facts;
    return true;
}

/* The supervisor ends whatever is left, and so closes its end. */
static void release(void)
{
    char notice;

    shutdown(service.control, SHUT_WR);
    while (read(service.control, &notice, 1) > 0)
        continue;
    tree_reap(service.supervisor);
    file_close(&service.control);
    munmap(service.shared, sizeof(*service.shared));
    service.supervisor = 0;
}

static void stop(struct outcome *outcome)
{
    send(service.control, "", 1, MSG_NOSIGNAL);
    service_note_state(outcome, STOP_WAIT_MS);
    if (outcome->service.state == SERVICE_NONE)
        release();
}

bool service_do(int link, const struct context *context, const struct job *job,
                struct outcome *outcome, struct error *err)
{
    if (service_is_started() == (job->how.kind == JOB_SERVICE_START))
        return fail(err, ERROR_FAILED,
                    "internal error: the helper process got a server's jobs in the wrong order");
    if (job->how.kind == JOB_SERVICE_START)
        return start(link, context, job, outcome, err);
    if (job->how.kind == JOB_SERVICE_STOP) {
        stop(outcome);
        return true;
    }
    service_note_state(outcome, (int)(job->how.timeout_ns / NS_PER_MS));
    outcome->service.listens = job->how.port && platform_is_listened_on(job->how.port);
    if (job->how.watch_tree)
        service_note_levels(outcome);
    return true;
}

/* Returns false if a process exited meanwhile, so that its time is counted twice or never. */
static bool count_cpu(int64_t *own_ns, int64_t *coarse_ns)
{
    SCOPED(tree) all = {0};
    struct timespec used;
    clockid_t clock;

    tree_list(service.supervisor, &all);
    *own_ns = 0;
    *coarse_ns = platform_children_cpu_ns(service.supervisor);
    for (size_t i = 0; i < all.count; i++)
        *coarse_ns += platform_children_cpu_ns(all.items[i].pid);
    for (size_t i = 0; i < all.count; i++) {
        if (clock_getcpuclockid(all.items[i].pid, &clock) != 0 || clock_gettime(clock, &used) < 0)
            return false;
        *own_ns += (int64_t)used.tv_sec * NS_PER_S + used.tv_nsec;
    }
    return true;
}

int64_t service_cpu_ns(int64_t *coarse_ns)
{
    int64_t own_ns = 0;

    for (int i = 0; i < MOST_COUNTS && !count_cpu(&own_ns, coarse_ns); i++)
        continue;
    return own_ns + *coarse_ns;
}

void service_note_levels(struct outcome *outcome)
{
    memcpy(outcome->facts.speculation, service.shared->launch.facts.speculation,
           sizeof(outcome->facts.speculation));
    outcome->facts.pti = service.shared->launch.facts.pti;
    tree_note_levels(service.supervisor, &service.job, outcome);
}

void service_note_state(struct outcome *outcome, int wait_ms)
{
    const struct supervisor_state *shared = service.shared;
    size_t size = sizeof(shared->log);
    bool ended = poll(&(struct pollfd){service.control, POLLIN, 0}, 1, wait_ms) > 0;

    /* A supervisor that was killed has had no time to say so. */
    outcome->service.state =
        ended && shared->state == SERVICE_RUNNING ? SERVICE_DIED : shared->state;
    outcome->service.status = shared->status;

    size_t logged = shared->logged;
    if (logged > size)
        buffer_add(&outcome->service_log, shared->log + logged % size, size - logged % size);
    buffer_add(&outcome->service_log, shared->log, logged > size ? logged % size : logged);
}
