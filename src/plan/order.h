/* The order of a block's boots and samples: a pure function of the seed and the block's number. */
#pragma once

#include "plan/plan.h"

struct cell_groups {
    struct cell_group *items;
    size_t count;
};

void cell_groups_clear(struct cell_groups *groups);

/* Both return a fresh shuffle, which the caller frees. */
size_t *order_of_boots(const struct plan *plan, size_t block, size_t boot_count);
size_t *order_of_cells(const struct plan *plan, size_t block, size_t round,
                       const struct cell_group *group);
/* Both split a group into the cells that can share a knob setting or a server, shuffled. */
struct cell_groups order_of_knob_settings(const struct plan *plan, size_t block,
                                          const struct cell_group *all);
struct cell_groups order_of_servers(const struct plan *plan, size_t block,
                                    const struct cell_group *all);

/*
 * The same for lanes that run side by side. The order follows only from the values on the axes that
 * are marked as shared, so that the lanes are at the same values at the same time.
 */
size_t *order_of_cells_in_step(const struct plan *plan, size_t block, size_t round,
                               const struct cell_group *group, const bool *shared);
/* The cells that can share a server, or without a server all of them as one set. */
struct cell_groups order_of_sets_in_step(const struct plan *plan, size_t block,
                                         const struct cell_group *all, const bool *shared);

/* Whether each value of the axis needs a server of its own. */
bool server_depends_on(const struct plan *plan, size_t axis);
