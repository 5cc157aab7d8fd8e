#include "agent/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/launch.h"
#include "agent/tree.h"
#include "base/cpus.h"
#include "base/file.h"
#include "base/scratch.h"
#include "platform/process.h"

struct supervisor {
    struct supervisor_state *shared;
    int control;
    int log;
    pid_t server; /* its first process, and its group */
};

static void read_log(struct supervisor *supervisor)
{
    struct supervisor_state *shared = supervisor->shared;
    char chunk[65536];
    ssize_t got = read(supervisor->log, chunk, sizeof(chunk));

    for (ssize_t i = got > (ssize_t)sizeof(shared->log) ? got - (ssize_t)sizeof(shared->log) : 0;
         i < got; i++)
        shared->log[shared->logged++ % sizeof(shared->log)] = chunk[i];
}

/* Processes outside the server's group got no signal, and have no parent left to send one. */
static void signal_orphans(pid_t group)
{
    SCOPED(tree) rest = {0};

    tree_list(getpid(), &rest);
    for (size_t i = 0; i < rest.count; i++)
        if (rest.items[i].parent == getpid() && getpgid(rest.items[i].pid) != group)
            kill(rest.items[i].pid, SIGTERM);
}

/* Returns whether any process is left. */
static bool reap(struct supervisor *supervisor)
{
    bool reaped = false;
    bool ended = false;
    int status;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        reaped = true;
        if (pid != supervisor->server)
            continue;
        supervisor->shared->status = status;
        ended = true;
    }
    if (supervisor->shared->state == SERVICE_STOPPING) {
        if (reaped)
            signal_orphans(supervisor->server);
    } else if (ended) {
        read_log(supervisor);
        supervisor->shared->state =
            pid == 0 && !supervisor->shared->status ? SERVICE_DETACHED : SERVICE_DIED;
        file_write_all(supervisor->control, "", 1);
    }
    return pid == 0;
}

/* Returns false when the agent has closed the socket. */
static bool read_request(struct supervisor *supervisor)
{
    char request;

    if (read(supervisor->control, &request, 1) != 1)
        return false;
    if (supervisor->shared->state != SERVICE_RUNNING)
        return true;
    supervisor->shared->state = SERVICE_STOPPING;
    if (kill(-supervisor->server, SIGTERM) < 0 || getpgid(supervisor->server) != supervisor->server)
        kill(supervisor->server, SIGTERM);
    return true;
}

static void supervise(struct supervisor *supervisor)
{
    sigset_t none;

    sigemptyset(&none);
    while (reap(supervisor)) {
        struct pollfd watched[] = {{supervisor->log, POLLIN, 0}, {supervisor->control, POLLIN, 0}};

        if (ppoll(watched, COUNT(watched), NULL, &none) <= 0)
            continue;
        if (watched[0].revents)
            read_log(supervisor);
        if (watched[1].revents && !read_request(supervisor))
            return;
    }
    read_log(supervisor);
    if (supervisor->shared->state == SERVICE_STOPPING)
        supervisor->shared->state = SERVICE_NONE;
}

_Noreturn void supervisor_run(const struct context *context, const struct job *job, int control,
                              struct supervisor_state *shared)
{
    struct supervisor supervisor = {.shared = shared, .control = control};
    struct launched server = {0};
    struct error err;
    int log[2];

    /* Not spectax's name: whoever kills all of spectax by name leaves this one to clean up. */
    platform_name_process("server-monitor");
    tree_begin();
    if (context->scratch)
        scratch_hold(context->scratch);
    if (job->cpus && !cpus_pin(job->cpus, &err)) {
        shared->launch.facts.ending = ENDED_NO_CPUS;
    } else if (pipe2(log, O_CLOEXEC) < 0 || fcntl(log[0], F_SETFL, O_NONBLOCK) < 0 ||
               !launch(context, job, (int[]){log[1], log[1]}, &server, &shared->launch)) {
        shared->launch.facts.ending = ENDED_NO_PROGRAM;
        shared->launch.facts.status = errno;
    } else if (server.pid) {
        shared->state = SERVICE_RUNNING;
        supervisor.log = log[0];
        supervisor.server = server.pid;
    }
    file_write_all(control, "", 1);
    if (server.pid)
        supervise(&supervisor);
    tree_end_all();
    scratch_release();
    _exit(0);
}
