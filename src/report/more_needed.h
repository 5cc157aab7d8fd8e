/* What an unclear result needs to become clearer: more time, or slices. */
#pragma once

#include "report/report.h"

/* About how much longer its unclear comparisons need to reach the precision. NaN: none would. */
double more_needed_s(const struct report *report);
bool more_needed_slices_help(const struct report *report);
/* Sentences that say both, each with a space before it; or "". */
char *more_needed_advice(const struct report *report);
/* The value for `resume --more` that they suggest, or NULL. */
char *more_needed_argument(const struct report *report);
