/* A number as a program printed it. */
#pragma once

#include "base/error.h"

struct number {
    double value;
    double step; /* what its last digit is worth */
};

/* Takes "1234.5", "1,234.5", "1.234,5", "12,5" and "1e-3". Refuses "1,234", which may be either. */
bool number_parse(const char *text, struct number *number, struct error *err);
