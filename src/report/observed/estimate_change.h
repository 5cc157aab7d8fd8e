/*
 * Two estimates, from before and after a change. Their ranges are not confidence intervals, and
 * each saw its own load, so a share counts as changed only where the ranges do not overlap.
 */
#pragma once

#include "estimate/cost_estimate.h"
#include "machine/machine.h"
#include "render/format.h"
#include "result/join.h"

enum movement {
    MOVEMENT_UNCLEAR,
    MOVEMENT_HIGHER,
    MOVEMENT_LOWER,
    MOVEMENT_ADDED, /* a mechanism that came into force, or a service that was seen only after */
    MOVEMENT_REMOVED,
    MOVEMENT_NOT_COMPARABLE,
};

extern const char *const movement_names[];

/* Whom a mechanism applies to, in rising order. */
enum coverage {
    COVERAGE_UNKNOWN,
    COVERAGE_NONE,
    COVERAGE_ON_REQUEST,
    COVERAGE_ALL,
};

struct mechanism_change {
    const char *name;
    enum coverage coverage[SIDES];
    struct interval shares[SIDES]; /* zero where nothing pays; NaN where it is not known */
    const char *methods[SIDES];    /* NULL where it has no price */
    enum movement movement;
};

struct service_change {
    const struct cost_sheet *sheets[SIDES]; /* NULL on a side that did not see it */
    double moved_cores;                     /* the size of the change, for sorting */
    enum movement movement;
};

struct estimate_side {
    const struct result *result;
    struct cost_estimate *estimate;
    struct machine machine;
};

struct estimate_change {
    struct estimate_side sides[SIDES];
    const char *obstacle; /* why no figure can be compared, or NULL */
    enum movement movement;
    struct mechanism_change *mechanisms; /* the most expensive first */
    size_t mechanism_count;
    struct service_change *services; /* the largest change first; none unless both list them */
    size_t service_count;
    struct warnings warnings;
};

/* Borrows both results, which must hold estimates. */
struct estimate_change *estimate_change_new(const struct result *before,
                                            const struct result *after);
void estimate_change_free(struct estimate_change *change);
DEFINE_OWNED(estimate_change)

/* Which mitigations the change added or removed, and what happened to the total. */
char *estimate_change_summary(const struct estimate_change *change);
struct view estimate_change_view(const struct estimate_change *change);
