/* Several results of one machine, as one report. No I/O. */
#pragma once

#include "assess/assessment.h"

struct study {
    struct report *report;
    struct assessment *assessment;  /* or NULL */
    struct cost_estimate *estimate; /* NULL for a measurement */
    char *title;
};

/* What one mitigation costs one workload or service. */
struct study_cost {
    size_t study;
    char *workload;
    char *mechanism;
    const char *metric;    /* what a measured share is of; NULL for an estimate's CPU time */
    struct interval share; /* its value is NaN where a measurement is unclear */
    bool is_predicted;     /* an estimate for a mitigation that is off */
    bool is_minor;         /* documents leave it out */
    size_t replaces;       /* the study whose estimate it replaces, or NOT_FOUND */
    struct interval estimated;
};

struct studies {
    struct study *items;
    size_t count;
    struct questions questions;
    struct study_cost *costs;
    size_t cost_count;
    struct warnings warnings;
};

/* Borrows the result. Fails if it is of another machine than an earlier one. */
bool studies_add(struct studies *studies, const struct result *result, struct error *err);
/* Lists the costs, after the last result was added. */
void studies_settle(struct studies *studies);
void studies_clear(struct studies *studies);
struct view studies_view(const struct studies *studies);
