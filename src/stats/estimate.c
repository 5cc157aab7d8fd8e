#include "stats/estimate.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static const struct estimator unknown = {NAN, NAN, 0};

static double mean_of(const double *values, size_t count)
{
    double sum = 0;

    /* Measured from the first value, equal values give exactly that value and no spread. */
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return values[0] + sum / (double)count;
}

static double sum_of_squares(const double *values, size_t count)
{
    double mean = mean_of(values, count);
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return sum;
}

/* `spread` has `count` values, of which `kept` count as independent. */
static struct estimator with_error(double value, const double *spread, size_t count, size_t kept)
{
    double degrees = (double)kept - 1;
    double error = kept > 1 ? sqrt(sum_of_squares(spread, count) / (double)kept / degrees) : NAN;

    return (struct estimator){value, error, degrees};
}

static struct estimator total_of(const struct contrast *contrast, size_t blocks)
{
    OWNED_MEMORY double *relative = xcalloc(blocks, sizeof(double));
    double log_ratio = 0;

    for (size_t t = 0; t < contrast->count; t++) {
        const struct term *term = &contrast->terms[t];
        double mean = mean_of(term->values, blocks);

        if (!(mean > 0))
            return unknown;
        log_ratio += term->weight * log(mean);
        for (size_t i = 0; i < blocks; i++)
            relative[i] += term->weight * term->values[i] / mean;
    }
    return with_error(log_ratio, relative, blocks, blocks);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

static struct estimator typical_of(const struct contrast *contrast, size_t blocks)
{
    if (blocks < TRIM_FROM_BLOCKS)
        return unknown;

    OWNED_MEMORY double *logs = xcalloc(blocks, sizeof(double));
    for (size_t t = 0; t < contrast->count; t++) {
        const struct term *term = &contrast->terms[t];

        for (size_t i = 0; i < blocks; i++) {
            if (!(term->values[i] > 0))
                return unknown;
            logs[i] += term->weight * log(term->values[i]);
        }
    }
    qsort(logs, blocks, sizeof(double), ascending);

    size_t cut = blocks / 5;
    size_t kept = blocks - 2 * cut;
    double trimmed_mean = mean_of(logs + cut, kept);
    double lowest = logs[cut];
    double highest = logs[blocks - cut - 1];
    /* Equal ratios, which rounding may have parted, say nothing about the spread. */
    if (highest - lowest < 1e-12)
        return unknown;
    for (size_t i = 0; i < blocks; i++)
        logs[i] = fmin(fmax(logs[i], lowest), highest);
    return with_error(trimmed_mean, logs, blocks, kept);
}

static struct estimator difference_of(const struct contrast *contrast, size_t blocks)
{
    OWNED_MEMORY double *sums = xcalloc(blocks, sizeof(double));

    for (size_t t = 0; t < contrast->count; t++)
        for (size_t i = 0; i < blocks; i++)
            sums[i] += contrast->terms[t].weight * contrast->terms[t].values[i];
    return with_error(mean_of(sums, blocks), sums, blocks, blocks);
}

static struct estimate nothing(void)
{
    return (struct estimate){.total = unknown, .typical = unknown, .difference = unknown};
}

struct estimate stats_estimate(const struct contrast *contrast, size_t blocks)
{
    if (!blocks)
        return nothing();
    return (struct estimate){
        .blocks = blocks,
        .total = total_of(contrast, blocks),
        .typical = typical_of(contrast, blocks),
        .difference = difference_of(contrast, blocks),
    };
}

/* A sum of independent parts, with Satterthwaite's degrees of freedom. */
static void add_independent(struct estimator *sum, double value, double error, double degrees)
{
    double both = hypot(sum->error, error);

    sum->value += value;
    if (both > 0)
        sum->degrees =
            1 / (pow(sum->error / both, 4) / sum->degrees + pow(error / both, 4) / degrees);
    sum->error = both;
}

struct estimate stats_estimate_unpaired(const struct contrast *contrast, const size_t *counts)
{
    struct estimate estimate = {counts[0], true, {0, 0, 1}, unknown, {0, 0, 1}};

    for (size_t t = 0; t < contrast->count; t++) {
        const struct term *term = &contrast->terms[t];

        if (!counts[t])
            return nothing();

        struct estimator mean =
            with_error(mean_of(term->values, counts[t]), term->values, counts[t], counts[t]);
        double error = term->weight * mean.error;
        add_independent(&estimate.difference, term->weight * mean.value, error, mean.degrees);
        if (mean.value > 0)
            add_independent(&estimate.total, term->weight * log(mean.value), error / mean.value,
                            mean.degrees);
        else
            estimate.total = unknown;
        estimate.blocks = counts[t] < estimate.blocks ? counts[t] : estimate.blocks;
    }
    return estimate;
}

struct estimator stats_change(const struct estimator *from, const struct estimator *to)
{
    struct estimator change = *to;

    add_independent(&change, -from->value, from->error, from->degrees);
    return change;
}

double stats_half_width(const struct estimator *estimator, double quantile)
{
    if (!isfinite(estimator->error))
        return NAN;
    /* GSL's own handler aborts. Without it, a failure is a NaN. */
    gsl_set_error_handler_off();
    return gsl_cdf_tdist_Pinv(quantile, estimator->degrees) * estimator->error;
}

struct interval stats_interval(const struct estimator *estimator, double quantile)
{
    double half = stats_half_width(estimator, quantile);

    return (struct interval){estimator->value, estimator->value - half, estimator->value + half};
}

struct interval stats_ratio(const struct estimator *estimator, double quantile)
{
    struct interval logs = stats_interval(estimator, quantile);

    return (struct interval){exp(logs.value), exp(logs.low), exp(logs.high)};
}

bool stats_cost_in_tail(const struct estimate *estimate)
{
    return fabs(estimate->typical.value - estimate->total.value) >
           stats_half_width(&estimate->total, QUANTILE_SEQUENTIAL);
}

double stats_family_quantile(double quantile, size_t comparisons)
{
    return comparisons > 1 ? 1 - (1 - quantile) / (double)comparisons : quantile;
}
