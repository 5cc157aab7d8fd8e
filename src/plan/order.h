/* The order of a block's boots and samples: a pure function of the seed and the block's number. */
#pragma once

#include "plan/plan.h"

/* Both return a fresh shuffle, which the caller frees. */
size_t *order_of_boots(const struct plan *plan, size_t block, size_t boot_count);
size_t *order_of_cells(const struct plan *plan, size_t block, size_t round, const size_t *cells,
                       size_t count);
