/* A run in slices, whose guests, servers or copies of the command are up side by side. */
#pragma once

#include "base/random.h"
#include "plan/order.h"
#include "runner/run.h"

struct lane {
    struct visit visit;
    struct boot boot; /* it owns only the group */
    /* The cells that share a server, or else all of them. Every lane has its own in one order. */
    struct cell_groups sets;
    const struct cell_group *set; /* the one that is running, or NULL */
    bool is_fresh;                /* it has had no warm-up since it was entered */
    bool has_server;
    size_t cell; /* that of its next sample, or NOT_FOUND */
};

struct lane_group {
    struct lane **items;
    size_t count;
};

/* What is known of a cell's samples. */
struct cell_times {
    double sliced_s;     /* the recent sum of a sample's turns, or 0 */
    double warmup_cpu_s; /* 0 once a sample in slices has agreed with it */
    size_t pauses;
    size_t waiting_pauses; /* those at which nothing of the command was running */
};

struct lanes {
    struct run *run;
    struct lane *items;
    size_t count;
    struct cell_times *times; /* for each cell */
    struct random random;
    size_t most_together;
    bool takes_turns; /* false for bursts, and once slices have been given up */
    bool has_checked_memory;
};

/* The run's own visit is open. Call lanes_clear even if this fails. */
bool lanes_open(struct lanes *lanes, struct run *run, struct error *err);
/* Takes every sample of the next block. */
bool lanes_take_block(struct lanes *lanes, struct error *err);
void lanes_clear(struct lanes *lanes);

/* After a lane's failure: whether it was a dead guest, whose cells could be skipped. */
static inline bool lane_survives(struct lane *lane, struct error *err)
{
    lane->set = NULL;
    lane->cell = NOT_FOUND;
    lane->has_server = false;
    return visit_skip_dead_boot(&lane->visit, &lane->boot, err);
}

/*
 * Runs the next sample of each lane in turns, for sampling_take to find. Where the turns prove
 * misleading, it fails under --slice. Otherwise it gives up slices, and leaves no samples.
 */
bool turns_run(struct lanes *lanes, const struct lane_group *group, struct error *err);
