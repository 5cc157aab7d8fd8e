/* Cells that need the same server, and so share one start of it. */
#pragma once

#include "plan/plan.h"

struct start {
    size_t *cells;
    size_t count;
};

struct starts {
    struct start *items;
    size_t count;
};

bool starts_depend_on(const struct plan *plan, size_t axis);
/* Groups these cells, in the order that the groups take in this block. */
void starts_list(const struct plan *plan, size_t block, const size_t *cells, size_t count,
                 struct starts *starts);
/* The same, for cells that agree on the axes that are marked. */
void starts_list_by(const struct plan *plan, const bool *matters, uint64_t seed,
                    const struct start *all, struct starts *starts);
void starts_clear(struct starts *starts);
