/* The unit that a program prints after a number, such as "ms", "k req/s" or "MiB/s". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define UNIT_LONGEST 31

struct printed_unit {
    char text[UNIT_LONGEST + 1]; /* "" when no word follows the number */
};

/* `rest` is what follows the number's last digit. */
struct printed_unit unit_after(const char *rest);
/* For a field such as "980 ms" or "1.2k req/s": the length of its number, which is not yet parsed.
 * It is 0 unless the whole text is a number and an optional unit. */
size_t unit_split(const char *text, struct printed_unit *unit);
/* What turns a value in `from` into one in `to`, or NaN when that is not known. Either may be
 * spelt out, as in "Milliseconds" or "Requests Per Second". */
double unit_factor(const char *from, const char *to);
/* Whether it is a time, a size, or something per time. */
bool unit_is_known(const char *unit);
/*
 * The unit that spectax stores such a value in, and the `factor` that leads there: "s" for a time,
 * also per operation; "bytes"; "bytes/s"; or "1/s" for anything else per time. NULL for other
 * units.
 */
const char *unit_base(const char *unit, double *factor);
