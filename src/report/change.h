/* What differs between two results. The change_ functions need the report's `sides`. */
#pragma once

#include "report/report.h"

/* How a level's cost over its own baseline moved. Drift between the runs cancels in it. */
struct shift {
    struct interval costs[SIDES];
    struct interval ratio; /* after's ratio over before's */
    enum verdict verdict;
};

/* For a `before` cell of the joined result. False unless its baseline is the same on both sides. */
bool change_find_shift(const struct report *report, size_t cell, struct shift *shift);
/* Objects with `name`, `before` and `after`: what differs between the machines and the plans. */
json_t *change_differences(const struct report *report);
/* Adds `differences` and `shifts`. */
void change_add_json(const struct report *report, json_t *document);

/* Nested JSON as a flat object of texts, with keys like "ssbd status". Empty ones are left out. */
json_t *facts_flatten(const json_t *object);
/* Removes what `other` does not say as well. */
void facts_keep_shared(json_t *facts, const json_t *other);
/* Objects with `name`, `before` and `after`, for facts other than the passing load. */
json_t *facts_differences(json_t *before, json_t *after);
/* What a machine's record says that bears on a measurement. */
json_t *facts_of_machine(const json_t *machine);
