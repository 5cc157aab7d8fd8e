/* spectax's end of the connection to an agent. Ctrl-C interrupts every wait. */
#pragma once

#include "agent/protocol.h"
#include "base/error.h"
#include "base/progress.h"
#include "machine/snapshot.h"

struct link {
    int fd;
    const struct progress *progress;
    const char *scratch; /* for an agent on this machine to hold, or NULL */
    int wait_s;          /* how long the agent may be silent; 0: for ever */
    int64_t silent_ns;   /* how long it has been, over the turns of a job */
    bool fell_silent;
    bool closed;
    struct buffer pending;
};

/* Returns the agent's end, which the caller closes, or -1. */
int link_open(struct link *link, const struct progress *progress, int wait_s, struct error *err);
/* This is also how an agent is told to end. */
void link_close(struct link *link);

bool link_await_hello(struct link *link, struct hello *hello, struct error *err);
/* Gives the agent this process's environment, a directory, and CPUs unless NULL. */
bool link_set_context(struct link *link, const char *directory, const char *cpus,
                      struct error *err);
/* Of a guest, with what it kept of its kernel's log. */
bool link_take_snapshot(struct link *link, struct snapshot *snapshot, struct error *err);
/* Runs the first job, and more for as long as they are short and succeed. Returns how many, or 0.
 */
size_t link_run(struct link *link, const struct job *jobs, size_t count, struct outcome *outcomes,
                struct error *err);

/* The same in steps, for an agent whose whole machine is paused in between. */

bool link_send_jobs(struct link *link, const struct job *jobs, size_t count, struct error *err);
/* Waits at most this long for the answer to arrive. */
bool link_await_answer(struct link *link, int64_t wait_ns, bool *has_arrived, struct error *err);
size_t link_receive_outcomes(struct link *link, size_t count, struct outcome *outcomes,
                             struct error *err);

/* One turn of a job that runs in slices. */
struct job_turn {
    const struct job *job; /* in its first turn; afterwards NULL */
    struct turn_request request;
    struct turn_report report;
    int64_t took_ns; /* as spectax sees it */
    bool has_ended;
};

/* Has the agent run a job for one turn, and pause it. */
bool link_take_turn(struct link *link, struct job_turn *turn, struct outcome *outcome,
                    struct error *err);
