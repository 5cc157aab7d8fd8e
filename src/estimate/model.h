/* From counts and prices to shares of CPU time. No I/O. docs/estimate.md has the reasons. */
#pragma once

#include "catalog/mechanisms.h"
#include "estimate/kernel_work.h"

#define MOST_SWEEP_POINTS 12

enum refill_kind {
    REFILL_NONE,
    REFILL_UNMEASURED,
    REFILL_CALIBRATED,
    REFILL_CURVE, /* the sweep alone, which was taken on ordinary code */
};

/* What it costs to fill the TLB or the branch predictor again, given the gap between flushes. */
struct refill {
    enum refill_kind kind;
    double at_most; /* unmeasured: as a multiple of the entry's own price */

    /* In ascending order. When calibrated, it is of code that touches pages as fast as any can. */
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

/* Whatever does not apply to a mechanism is zero. */
struct price {
    const char *mechanism;
    const char *method;
    unsigned taxes;          /* of enum event */
    struct interval event_s; /* for each counted event */
    struct refill refill;
    struct interval return_s;
    struct interval branch_s;
    struct interval of_kernel_time; /* the least that it takes, however few the events */
    struct interval of_user_time;
    struct interval of_cpu_time;
    char source[160];
};

struct cost {
    struct interval share; /* of the observed CPU time; for a mechanism that is off, what it adds */
    double event_s;        /* the refill included; NaN for a price that is not by the event */
    double refill_s;
};

/* Unknown when a count that it needs is. */
struct cost model_cost(const struct price *price, const struct kernel_work *work, bool is_running);
/* A point that is not beyond the last is left out, and more code never takes less to refill. */
void refill_add_point(struct refill *refill, double gap_s, double refill_s);

/*
 * A primitive's published cost, in timestamp-counter cycles.
 * `cpu` has vendor, family, model and stepping. `generation` gets the name of its row, or NULL
 * where it has none or that row has no such figure: the answer then spans all rows.
 */
struct interval published_cycles(const json_t *cpu, enum primitive primitive,
                                 const char **generation);
