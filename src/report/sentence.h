/* The one plain sentence that closes a report. It claims only what holds for all comparisons at
 * once. */
#pragma once

#include "report/report.h"

char *sentence_closing(const struct report *report);
/* "ssbd makes this 8.1% slower (7.4 to 8.9%)", for a comparison that is surely worse or better. */
char *sentence_of_cost(const struct report *report, size_t comparison);
