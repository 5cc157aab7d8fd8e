/* Samples that each have a unit and a direction of their own, as the benchmarks of a suite do. */
#pragma once

#include "import/dataset.h"

struct measurement {
    struct number number;
    const char *unit; /* as the file spells it, or "" */
    enum better better;
    const char *name;  /* of the metric; NULL: one that suits the unit */
    const char *block; /* or NULL */
};

/* Adds a row with the present levels. */
bool measurement_add(struct dataset *dataset, struct measurement one, struct error *err);
/*
 * Adds a benchmark that ran in several processes, given a list of values for each. `scale` has no
 * number. The values of one process are not independent, so together they count once.
 */
bool measurement_add_processes(struct dataset *dataset, const char *benchmark,
                               const json_t *processes, struct measurement scale,
                               struct error *err);

/*
 * Once the rows have their cells in the plan: gives the samples that are compared one unit. If the
 * benchmarks have different metrics, it adds one that all of them have, as the headline.
 */
bool measurements_settle(struct dataset *dataset, const struct plan *plan, struct error *err);
