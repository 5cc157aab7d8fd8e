/* Whether a report's costs are above or below the limit of its plan's gate. */
#pragma once

#include "report/report.h"

/* The comparison whose cost is most clearly above the limit, or NOT_FOUND. */
size_t gate_find_breach(const struct report *report);
/* A sentence that states the outcome and its reason. NULL without a gate. */
char *gate_sentence(const struct report *report);
/* NULL without a gate. */
json_t *gate_to_json(const struct report *report);
/* Fails if the command must not exit with status 0. */
bool gate_check(const struct report *report, struct error *err);
