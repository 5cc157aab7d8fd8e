/* A user's extended regex, whose first group picks a number out of text. */
#pragma once

#include "base/error.h"

struct pattern;

struct pattern *pattern_new(const char *regex, struct error *err);
void pattern_free(struct pattern *pattern);
DEFINE_OWNED(pattern)

struct match {
    const char *start; /* NULL: there is no match */
    size_t length;
    bool earlier_differ; /* an earlier match captured another text */
};

/*
 * The first group of the last match in which that group is not empty. `^` and `$` match at each
 * line. Fails when the search is interrupted or past its limit.
 */
bool pattern_find_last(const struct pattern *pattern, const char *text, struct match *match,
                       struct error *err);
