/* One boot of a venue, during which its cells are verified and sampled. */
#pragma once

#include "machine/machine.h"
#include "plan/jobs.h"
#include "reader/pattern.h"
#include "result/writer.h"
#include "runner/proof.h"
#include "runner/workspace.h"
#include "venue/venue.h"

#define MOST_AHEAD 64

/* Samples that have run, and are not yet recorded. */
struct ahead {
    size_t cells[MOST_AHEAD];
    struct outcome outcomes[MOST_AHEAD];
    size_t next;
    size_t count;
};

/* Takes over the outcome of a sample that has run. */
void ahead_hold(struct ahead *ahead, size_t cell, struct outcome *outcome);
void ahead_clear(struct ahead *ahead);

/* The times of the samples that have not yet been checked for a client that is the limit. */
struct cpu_split {
    int64_t client_ns;
    int64_t server_ns;
    int64_t wall_ns;
};

struct visit {
    struct writer *writer;
    struct workspace *workspace;
    const struct plan *plan; /* the workspace's */
    const struct site *site;
    const struct venue_ops *ops;
    struct venue *venue;
    struct pattern *patterns[PLAN_MOST_METRICS];
    struct ahead ahead;
    double last_cpu_s; /* the CPU time of the last sample */
    struct cpu_split cpu_split;
    bool entered;
    struct machine machine;      /* the one that was entered */
    bool *evidence_written;      /* for each cell, during this stay */
    struct knob_hold *knob_hold; /* NULL where the run changes no knobs */
    struct knob_request knob_request;
    json_t *knob_values; /* by name, as they were read back when they were last set */
    char *voided_by;     /* how a knob changed during the last sample, or NULL */
};

/* Fill in the writer, the workspace and the site first. Call visit_clear even if it fails. */
bool visit_open(struct visit *visit, const struct venue_ops *ops, const struct progress *progress,
                struct error *err);
/* One that goes on at the same time as `first`, in its own workspace. */
bool visit_open_beside(struct visit *visit, const struct visit *first, struct workspace *workspace,
                       struct error *err);
/*
 * Before the first complete block, a cell that is not reached is skipped, as are those of a boot
 * that fails; later both are failures.
 */
bool visit_enter(struct visit *visit, const struct boot *boot, struct error *err);
/* What the visit can show a switch, with the outcome of a job. */
struct readback visit_readback(const struct visit *visit, enum proof_stage stage,
                               const struct outcome *outcome);
/* Runs one job, whose outcome replaces the last. Fails if the venue does, or the server ends. */
bool visit_run(struct visit *visit, const struct job *job, struct outcome *outcome,
               struct error *err);
/* After a failure in a boot: if its kernel has died, its cells are skipped like a failed boot's. */
bool visit_skip_dead_boot(struct visit *visit, const struct boot *boot, struct error *err);
void visit_leave(struct visit *visit);
void visit_clear(struct visit *visit);
