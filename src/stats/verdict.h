/* From an estimate to the one interval that is reported, and what it means. */
#pragma once

#include "stats/stopping.h"

/* An interval within this much of 1 is `same`. */
#define SAME_WITHIN 0.01

enum better {
    BETTER_LOWER,
    BETTER_HIGHER,
};

enum verdict {
    VERDICT_BASELINE,
    VERDICT_SAME,
    VERDICT_WORSE,
    VERDICT_BETTER,
    VERDICT_UNCLEAR,
};

/* Indexed by their enums, and end with NULL. */
extern const char *const stats_better_names[];
extern const char *const stats_verdict_names[];

enum method {
    METHOD_BEST, /* Typical where stats_can_trim allows it */
    METHOD_TOTAL,
    METHOD_TYPICAL,
};

/* What the interval depends on besides the values. */
struct judging {
    enum unit unit;
    enum stop stop;
    bool is_extendable;
    size_t extensions;
    enum better better;
    size_t comparisons; /* above 1, the interval holds for that many at once */
    enum method method;
    /* An interval's half-width where the values have no spread: as a log ratio, and in units. */
    double ratio_resolution;
    double resolution;
    bool withhold_same;
    bool withhold; /* the verdict is `unclear` whatever the interval */
    bool reversed; /* the baseline is on top, and `same` is judged the other way round */
};

struct judgement {
    struct interval ratio;
    struct interval difference;
    double quantile;
    size_t extensions;
    /* Of the log ratio, with an error that covers the wider side of `ratio`. */
    double error;
    double degrees;
    bool trimmed;
    enum verdict verdict;
};

struct finding {
    struct estimate estimate;
    struct judgement judgement;
};

/* Whether Typical applies to one of `comparisons` that must all use the same estimator. */
bool stats_can_trim(const struct estimate *estimate, enum stop stop, size_t comparisons);
/* Whether the values have no spread to make an interval from. */
bool stats_is_flat(const struct estimate *estimate);
struct judgement stats_judge(const struct estimate *estimate, const struct judging *judging);
/* A judged ratio, to be pooled or compared with others. */
struct estimator stats_log_ratio(const struct judgement *judgement);
/* The ratio of two ratios from separate runs, with an interval that holds for `comparisons`. */
struct interval stats_shift(const struct finding *from, const struct finding *to,
                            size_t comparisons);
/*
 * How many more blocks one more extension needs, for an interval whose logarithm has that
 * half-width and that holds for `comparisons`. The judgement is of `blocks` blocks. NaN: unknown.
 */
double stats_blocks_needed(const struct judgement *judgement, size_t blocks, double half_width,
                           size_t comparisons);
/* Whether it is `worse` or `better`. */
bool stats_is_sure(enum verdict verdict);
/* Worse, better or unclear: the side of `neutral` on which the whole interval lies. */
enum verdict stats_direction(struct interval interval, double neutral, enum better better);
/* ratio - 1 for a time, 1 - ratio for a rate. */
struct interval stats_cost(struct interval ratio, enum better better);
