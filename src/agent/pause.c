/*
 * Signals go to each process, because a child may have left its process group, as ninja's do. The
 * cgroup freezer would need root or a delegated group.
 */
#include "agent/pause.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "agent/tree.h"
#include "base/clock.h"
#include "base/cpus.h"
#include "base/proc.h"

#define POLL_US 50
/* A thread that runs for this long after the signal is still working, in a long system call. */
#define STOPPING_NS NS_PER_MS
#define LONGEST_STOPPING_NS NS_PER_S

struct census {
    struct pids processes; /* that are not stopped */
    size_t threads;
    size_t running;
    pid_t running_process;
    pid_t running_thread;
    int running_cpu;
};

static void census_clear(struct census *census)
{
    pids_clear(&census->processes);
}

static void list_descendants(struct pids *found)
{
    SCOPED(tree) all = {0};

    if (pids_can_list_children()) {
        pids_add_children(getpid(), found);
        for (size_t i = 0; i < found->count; i++)
            pids_add_children(found->items[i], found);
        return;
    }
    tree_list(getpid(), &all);
    for (size_t i = 0; i < all.count; i++)
        *APPEND(found->items, found->count) = all.items[i].pid;
}

static void count_threads(pid_t pid, struct census *census)
{
    SCOPED(pids) threads = {0};
    size_t before = census->threads;

    pids_add_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        struct proc_stat stat;

        if (!proc_read_thread_stat(pid, threads.items[i], &stat) || strchr("TtZX", stat.state))
            continue;
        census->threads++;
        if (stat.state != 'R')
            continue;
        census->running++;
        census->running_process = pid;
        census->running_thread = threads.items[i];
        census->running_cpu = stat.cpu;
    }
    if (census->threads > before)
        *APPEND(census->processes.items, census->processes.count) = pid;
}

static struct census take_census(void)
{
    SCOPED(pids) all = {0};
    struct census census = {0};

    list_descendants(&all);
    for (size_t i = 0; i < all.count; i++)
        count_threads(all.items[i], &census);
    return census;
}

/* Parents first, so that none sees a child stop. Returns whether any process was new. */
static bool stop_new(const struct census *census, struct pause *pause)
{
    size_t before = pause->stopped.count;

    for (size_t i = 0; i < census->processes.count; i++) {
        pid_t pid = census->processes.items[i];

        if (pids_has(&pause->stopped, pid))
            continue;
        pause->report.is_unstopped |= kill(pid, SIGSTOP) < 0 && errno == EPERM;
        *APPEND(pause->stopped.items, pause->stopped.count) = pid;
    }
    return pause->stopped.count > before;
}

/* Also stops the processes that were started in the meantime. */
static void await_stop(struct pause *pause)
{
    int64_t signalled_ns = clock_now_ns();

    while (!pause->report.is_unstopped) {
        int64_t now_ns = clock_now_ns();
        SCOPED(census) census = take_census();

        if (!stop_new(&census, pause) && !census.running)
            return;
        if (now_ns - signalled_ns > STOPPING_NS)
            pause->since_ns = now_ns;
        if (now_ns - signalled_ns > LONGEST_STOPPING_NS)
            return;
        usleep(POLL_US);
    }
}

struct pause pause_begin(void)
{
    int64_t start_ns = clock_now_ns();
    SCOPED(census) census = take_census();
    bool is_lone = census.running == 1;
    struct pause pause = {
        .lone_process = is_lone ? census.running_process : 0,
        .lone_thread = is_lone ? census.running_thread : 0,
        /* A sleeping thread wakes to stop, and again to go back to sleep. */
        .switches = (int64_t)(2 * census.threads - census.running),
        .report = {.cpu = is_lone ? census.running_cpu : -1, .was_waiting = !census.running},
    };

    /* The census has kept a thread on the agent's own CPU from working. */
    pause.since_ns = is_lone && census.running_cpu == sched_getcpu() ? start_ns : clock_now_ns();
    stop_new(&census, &pause);
    await_stop(&pause);
    return pause;
}

int64_t pause_end(const struct pause *pause, int cpu)
{
    struct cpu_steering steering = cpus_steer(pause->lone_thread, cpu);
    int64_t now_ns = clock_now_ns();

    for (size_t i = pause->stopped.count; i--;) {
        kill(pause->stopped.items[i], SIGCONT);
        if (pause->stopped.items[i] == pause->lone_process)
            cpus_end_steering(&steering);
    }
    return now_ns;
}

void pause_clear(struct pause *pause)
{
    pids_clear(&pause->stopped);
}
