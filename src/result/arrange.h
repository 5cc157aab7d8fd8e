/* Puts a plan's cells in the order that plans promise, when they were found in another. */
#pragma once

#include "plan/plan.h"

/* Returns, for each cell's old number, its new one. The caller frees that. */
size_t *arrange_cells(struct plan *plan);
