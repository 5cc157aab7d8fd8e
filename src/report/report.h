/* All that a result says, worked out once. Every format draws on this and on nothing else. */
#pragma once

#include "result/result.h"

struct finding {
    struct estimate estimate;
    struct judgement judgement;
};

struct report {
    const struct result *result;
    const struct plan *plan;
    struct comparisons comparisons;
    struct finding *findings; /* for each comparison, one for each metric */
    size_t *cell_comparisons; /* for each cell; NOT_FOUND for a baseline or a skipped one */
    size_t deciding_count;
    struct strlist warnings;
};

struct report *report_new(const struct result *result);
void report_free(struct report *report);
DEFINE_OWNED(report)

const struct finding *report_finding(const struct report *report, size_t comparison, size_t metric);
/* Whether some cell has the metric in all its samples. */
bool report_has_metric(const struct report *report, size_t metric);
/* A cell's mean, with its interval. */
struct interval report_center(const struct report *report, size_t cell, size_t metric);
/* The interval of any weighted sum of cells, in the metric's own unit. */
struct interval report_sum(const struct report *report, const struct weighted_cell *cells,
                           size_t count, size_t metric, size_t comparisons);
/* The headline's judgement, widened to hold for all deciding comparisons at once. */
struct judgement report_family_judgement(const struct report *report, size_t comparison);
bool report_is_verified(const struct report *report, size_t comparison);
/* The comparison whose cost is most surely above --fail-above, or NOT_FOUND. */
size_t report_find_breach(const struct report *report);
/* "pti", "size=big" or "pti=on ssbd=on", then " at clients=4". */
char *report_subject(const struct report *report, size_t comparison);
