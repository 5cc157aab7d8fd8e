/* What only a comparison of two results has. Both need the report's `sides`. */
#pragma once

#include "report/report.h"

/* How a level's cost over its own baseline moved. Drift between the runs cancels in it. */
struct shift {
    struct interval costs[SIDES];
    struct interval ratio; /* after's ratio over before's */
    enum verdict verdict;
};

/* For a `before` cell of the joined result. False unless both sides have the same baseline for it.
 */
bool change_find_shift(const struct report *report, size_t cell, struct shift *shift);
/* Objects with `name`, `before` and `after`: what differs between the machines and the plans. */
json_t *change_differences(const struct report *report);
/* Adds `differences` and `shifts`. */
void change_add_json(const struct report *report, json_t *document);
