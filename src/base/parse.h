/* Strict readers for the values that people type. Each takes the whole text or refuses it. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"

bool parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value,
                 struct error *err);
/* "0.5s", "200ms", "2m", "1h"; a bare number is seconds. More than zero. */
bool parse_duration(const char *text, double *seconds, struct error *err);
/* "5%" and "5" both give 0.05. */
bool parse_percent(const char *text, double *fraction, struct error *err);
/* "0,2-3" sets members[0], [2] and [3]. There are `limit` members. */
bool parse_ranges(const char *text, bool *members, size_t limit, struct error *err);
/* `choices` ends with NULL. */
bool parse_choice(const char *const *choices, const char *text, struct error *err);
/* Splits at commas, where "\," is a comma inside an item. Keeps empty items. */
void parse_list(const char *text, struct strlist *items);
