/* The cells of a plan: each combination of its levels and parameter values. */
#pragma once

#include "catalog/factors.h"
#include "plan/plan.h"

/* Gives a factor with no levels its usual ones, and crosses the axes. */
bool cells_list(struct plan *plan, struct error *err);

/* The cell like this one but with `each` at `level`, or NOT_FOUND. */
size_t each_sibling(const struct plan *plan, size_t cell, const char *level);
/* Whether the plan has `each`, and waits to be told which mechanisms run. */
bool each_is_open(const struct plan *plan);
/* For a venue's probe, while each_is_open: adds a level for each, and lists the cells anew. */
bool each_settle(struct plan *plan, const struct strlist *running, struct error *err);

/* Sorts the cells. Returns, for each cell's old number, its new one. The caller frees that. */
size_t *cells_sort(struct plan *plan);
