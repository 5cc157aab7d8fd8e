/* Quantities as people read them. All return a new string. */
#pragma once

#include <stddef.h>

/* Four significant figures: "8.412 ms", "97.01 k/s". "s", "1/s" and "bytes" are scaled. */
char *units_value(double value, const char *unit);
/* Rough: "45 s", "3 min", "2 h 10 min". */
char *units_duration(double seconds);
/* "" for one, else "s". */
const char *units_plural(size_t count);
