/* What the name of a column, a row or a unit says about its values. Case does not matter. */
#pragma once

#include "stats/verdict.h"

/* Whether it is a time or a rate, as "Elapsed (ms)" and "req/s" are, and so has a direction. */
bool name_direction(const char *name, enum better *better);
/* Splits "off (ms)" into "off", which it returns, and "ms". The unit is "" if there is none. */
char *name_split_unit(const char *name, char **unit);

/* "test", "command": its values are different pieces of work. */
bool name_is_benchmark(const char *name);
/* That, or "clients", "size": its values are conditions of the work. */
bool name_is_workload(const char *name);
/* "pti", "config": its values are what is compared. */
bool name_is_setting(const char *name);
/* "mitigations=off", "before": it is one side of a comparison. */
bool name_is_level(const char *name);
/* The length of "NAME=" in a text that is only NAME=VALUE, or 0. */
size_t name_of_assignment(const char *text);
/* "run", "trial". */
bool name_is_counter(const char *name);
/* "total", "geometric mean". */
bool name_is_summary(const char *name);
/* "change", "stddev", "notes": it is about other columns. */
bool name_is_comment(const char *name);
/* Whether one of the `words`, which spaces separate, is a word of the name. */
bool name_has_word(const char *name, const char *words);
