/* When a run has enough blocks. It looks at the width of the intervals, never at significance. */
#pragma once

#include "stats/estimate.h"

#define LEAST_BLOCKS 3

/* What is started afresh for each value of a block. */
enum unit {
    UNIT_PROCESS,
    UNIT_BOOT,
};

enum stop {
    STOP_NOT_YET,
    STOP_PRECISION,
    STOP_LARGE_EFFECT,
    STOP_BUDGET,
    STOP_RUNS,
};

/* Indexed by enum stop, and ends with NULL. */
extern const char *const stats_stop_names[];

struct stopping_rule {
    enum unit unit;
    size_t runs; /* exactly this many blocks, unless 0 */
    double precision;
    double budget_s;
    /* Unless 0: this many blocks, and then the whole budget however narrow the intervals are. */
    size_t least_blocks;
    bool is_extendable; /* its intervals leave a share of the error rate for extensions */
};

/* How much longer a run is to go on. One of the two is 0. */
struct extension {
    size_t blocks;
    double seconds;
};

size_t stats_first_look(enum unit unit);
/* For a run that goes on: how many more blocks it will take at the least, at its pace so far. */
size_t stats_blocks_to_go(const struct stopping_rule *rule, size_t blocks, double elapsed_s);
/* The decision after `blocks` complete blocks, which took `elapsed_s` together. */
enum stop stats_stop(const struct stopping_rule *rule, const struct contrast *headlines,
                     size_t count, size_t blocks, double elapsed_s);
/* The rule for the rest of a run that is extended at that point. */
struct stopping_rule stats_extend(struct stopping_rule rule, struct extension more, size_t blocks,
                                  double elapsed_s);
