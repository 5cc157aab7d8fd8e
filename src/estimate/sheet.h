/* Applies a machine's prices to one activity. No I/O. */
#pragma once

#include "estimate/observations.h"
#include "estimate/prices.h"

/* Fills everything but `params`, `name` and `kind`. Warnings are added to those that it has. */
void sheet_fill(struct cost_sheet *sheet, const struct price_list *prices,
                const struct observations *observations, const struct activity *activity);
/* Gives a filled sheet the shares that its parts have together. */
void sheet_sum_parts(struct cost_sheet *sheet, const struct cost_sheet *parts, size_t count);
/* `has_names`: the calls' numbers are those of spectax's own architecture. */
void sheet_add_top_calls(struct cost_sheet *sheet, const struct activity *activity, bool has_names);
