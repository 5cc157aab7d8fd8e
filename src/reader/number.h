/* A number as a program printed it. */
#pragma once

#include "base/error.h"

struct number {
    double value;
    double step; /* what its last digit is worth */
};

/* Takes "1234.5", "1,234.5", "1.234,5", "12,5" and "1e-3". Refuses "1,234", which may be either. */
bool number_parse(const char *text, struct number *number, struct error *err);

/* What is known of how a program prints a number. */
enum number_style {
    NUMBER_ANY,
    NUMBER_UNGROUPED, /* a single mark is the decimal one: "1,234" is 1.234 */
    NUMBER_COUNT,     /* whole and exact: "1.234" and "1,234" are 1234, with a step of 0 */
};

bool number_parse_as(const char *text, enum number_style style, struct number *number,
                     struct error *err);
