/* From counts and prices to shares of CPU time. No I/O. docs/estimate.md has the reasons. */
#pragma once

#include "catalog/mechanisms.h"
#include "estimate/activity.h"

#define MOST_SWEEP_POINTS 12

enum refill_kind {
    REFILL_NONE,
    REFILL_UNMEASURED,
    REFILL_CALIBRATED,
};

/* What it costs to load the TLB again after a kernel entry, given the gap until the next one. */
struct refill {
    enum refill_kind kind;
    double at_most; /* unmeasured: as a multiple of the entry's own price */

    /* The working-set sweep, in ascending order: no program can touch pages faster. */
    struct {
        double gap_s;
        double refill_s;
    } sweep[MOST_SWEEP_POINTS];
    size_t sweep_count;
    /* Refill over the square root of the gap, in the kernel's own operations. */
    struct interval locality;
    double longest_gap_s; /* of those operations */
    double largest_refill_s;
    double null_call_s; /* with the mechanism off; it is no part of a gap */
};

struct price {
    const char *mechanism;
    const char *method;
    unsigned taxes; /* of enum event */
    struct interval event_s;
    struct refill refill;
    char source[160];
};

struct cost {
    struct interval share; /* of the observed CPU time; for a mechanism that is off, what it adds */
    double event_s;        /* the refill included */
    double refill_s;
};

/* Unknown when a count that it needs is. */
struct cost model_cost(const struct price *price, const struct activity *activity, bool is_running);
/* From the samples in a mechanism's thunks, of which `overhead` would not be spent without it. */
struct interval model_thunk_share(double in_thunks, double in_kernel, double samples,
                                  double overhead);

/*
 * A primitive's published cost, in timestamp-counter cycles.
 * `cpu` has vendor, family, model and stepping. `generation` gets the name of its row, or NULL
 * where it has none or that row has no such figure: the answer then spans all rows.
 */
struct interval published_cycles(const json_t *cpu, enum primitive primitive,
                                 const char **generation);
