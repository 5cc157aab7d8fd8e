/* Whether two factors' costs add up. Rates do not add, so they are turned into times. */
#pragma once

#include "report/report.h"

enum sum {
    SUM_UNCLEAR,
    SUM_ADDS_UP,
    SUM_MORE,
    SUM_LESS,
};

/* Indexed by enum sum. */
extern const char *const additivity_names[];

/* Fractions of the cell that has neither. NaN where a mean is not positive. */
struct additivity {
    double apart; /* the two costs, each measured alone, summed */
    double together;
    struct interval excess;
    enum sum verdict;
    bool seems_to_add_up; /* by the figures alone, for when there is no interval to judge by */
};

/* For an interaction, with the other factors as near to their baseline as ran. */
struct additivity additivity_of(const struct report *report, size_t comparison);
