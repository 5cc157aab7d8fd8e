/* Ratios and their intervals, from one value per cell and block. docs/method.md has the reasons. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The t quantile of a plain 95% interval, and the wider one that pays for looking again later. */
#define QUANTILE_PLAIN 0.975
#define QUANTILE_SEQUENTIAL 0.985
/* With fewer blocks, trimming leaves too little. */
#define TRIM_FROM_BLOCKS 20
/* The share of the values that is trimmed from either end. */
#define TRIM_ONE_IN 5

/* One cell's values, a block each, and its weight in a contrast. A ratio has weights 1 and -1. */
struct term {
    const double *values;
    double weight;
};

struct contrast {
    struct term *terms;
    size_t count;
};

/* A value with its standard error. NaN stands for what cannot be computed. */
struct estimator {
    double value;
    double error;
    double degrees;
};

struct interval {
    double value;
    double low;
    double high;
};

struct estimate {
    size_t blocks;
    bool unpaired;
    bool is_uneven;      /* some cell's values are so far apart that Total's error is too small */
    bool is_irregular;   /* they are far from normal: widely spread, or in two clusters */
    bool trims_in_a_gap; /* between two clusters, where Typical's error is too small */
    struct estimator total;   /* log of the ratio of means; NaN when a mean is not positive */
    struct estimator typical; /* trimmed mean of the log ratios; NaN where it does not apply */
    struct estimator logs;    /* mean of the log ratios; NaN unless uneven, with positive values */
    struct estimator difference; /* the same weights on the plain values */
};

struct estimate stats_estimate(const struct contrast *contrast, size_t blocks);
/*
 * Typical trims each term's log ratio to `baseline`, and then adds them up. The contrasts of one
 * baseline so agree by arithmetic. The weights must add up to zero.
 */
struct estimate stats_estimate_against(const struct contrast *contrast, size_t blocks,
                                       const double *baseline);
/* Welch's method, for values that share no blocks. Each term has its own count. No Typical. */
struct estimate stats_estimate_unpaired(const struct contrast *contrast, const size_t *counts);

/* One less another, where the two are independent. */
struct estimator stats_change(struct estimator from, struct estimator to);

double stats_half_width(const struct estimator *estimator, double quantile);
struct interval stats_interval(const struct estimator *estimator, double quantile);
/* The interval of a logarithm, as a ratio. */
struct interval stats_ratio(const struct estimator *estimator, double quantile);
/* The interval of Total's logarithm, widened where a few large values make it too narrow. */
struct interval stats_total_interval(const struct estimate *estimate, double quantile);
/* Whether the two estimators disagree, because the cost sits in a few samples. */
bool stats_cost_in_tail(const struct estimate *estimate, size_t comparisons);
/* The quantile that keeps the error rate over several comparisons. */
double stats_family_quantile(double quantile, size_t comparisons);
/* The quantile after that many extensions, which is at least 1. */
double stats_extension_quantile(size_t extensions);
