/* A user's extended regex, whose first group picks a number out of text. */
#pragma once

#include "base/error.h"

struct pattern;

struct pattern *pattern_new(const char *regex, struct error *err);
void pattern_free(struct pattern *pattern);
DEFINE_OWNED(pattern)

struct match {
    const char *start;
    size_t length;
};

/* The first group of the last match. `^` and `$` match at each line. */
bool pattern_find_last(const struct pattern *pattern, const char *text, struct match *match);
