#include "stats/estimate.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

#include "base/memory.h"
#include "stats/shape.h"

/* The ratios of a cell's largest value to its smallest from which it is irregular, and uneven. */
#define IRREGULAR_SPAN 2
#define UNEVEN_SPAN 8
/* Among stalls the estimators often part by chance, so it takes this much more to say they do. */
#define UNEVEN_CAUTION 4
/* On either side, so that all extensions together add at most 1% of false alarms. */
#define EXTENSIONS_TAIL 0.005

static const struct estimator unknown = {NAN, NAN, 0};

/* `spread` has `count` values, of which `kept` count as independent. */
static struct estimator with_error(double value, const double *spread, size_t count, size_t kept)
{
    double degrees = (double)kept - 1;
    double error =
        kept > 1 ? sqrt(stats_sum_of_squares(spread, count) / (double)kept / degrees) : NAN;

    return (struct estimator){value, error, degrees};
}

static struct estimator plain_mean(const double *values, size_t count)
{
    return with_error(stats_mean(values, count), values, count, count);
}

static struct estimator total_of(const struct contrast *contrast, size_t blocks)
{
    OWNED_MEMORY double *relative = xcalloc(blocks, sizeof(double));
    double log_ratio = 0;

    for (size_t t = 0; t < contrast->count; t++) {
        const struct term *term = &contrast->terms[t];
        double mean = stats_mean(term->values, blocks);

        if (!(mean > 0))
            return unknown;
        log_ratio += term->weight * log(mean);
        for (size_t i = 0; i < blocks; i++)
            relative[i] += term->weight * term->values[i] / mean;
    }
    return with_error(log_ratio, relative, blocks, blocks);
}

/* Adds each block's weighted logarithms to `sums`. False if a value is not positive. */
static bool add_logs(double *sums, const struct contrast *contrast, size_t blocks)
{
    for (const struct term *term = contrast->terms; term < contrast->terms + contrast->count;
         term++) {
        for (size_t i = 0; i < blocks; i++) {
            if (!(term->values[i] > 0))
                return false;
            sums[i] += term->weight * log(term->values[i]);
        }
    }
    return true;
}

static struct estimator logs_of(const struct contrast *contrast, size_t blocks)
{
    OWNED_MEMORY double *logs = xcalloc(blocks, sizeof(double));

    return add_logs(logs, contrast, blocks) ? plain_mean(logs, blocks) : unknown;
}

/* Adds the contrast's winsorised log ratios to `spread`, and returns their trimmed mean, or NaN. */
static double add_trimmed(double *spread, const struct contrast *contrast, double weight,
                          size_t blocks)
{
    OWNED_MEMORY double *logs = xcalloc(blocks, sizeof(double));

    if (!add_logs(logs, contrast, blocks))
        return NAN;

    double trimmed_mean = stats_winsorise(logs, blocks, blocks / TRIM_ONE_IN);
    for (size_t i = 0; i < blocks; i++)
        spread[i] += weight * logs[i];
    /* Equal ratios, which rounding may have parted, say nothing about the spread. */
    return stats_sum_of_squares(logs, blocks) < 1e-24 * (double)blocks ? NAN
                                                                       : weight * trimmed_mean;
}

static struct estimator typical_of(const struct contrast *contrast, size_t blocks,
                                   const double *baseline)
{
    if (blocks < TRIM_FROM_BLOCKS)
        return unknown;

    OWNED_MEMORY double *spread = xcalloc(blocks, sizeof(double));
    double value = baseline ? 0 : add_trimmed(spread, contrast, 1, blocks);
    for (size_t t = 0; baseline && t < contrast->count; t++) {
        const struct term *term = &contrast->terms[t];
        struct contrast ratio = {(struct term[]){{term->values, 1}, {baseline, -1}}, 2};

        if (term->values != baseline)
            value += add_trimmed(spread, &ratio, term->weight, blocks);
    }
    return isnan(value) ? unknown
                        : with_error(value, spread, blocks, blocks - 2 * (blocks / TRIM_ONE_IN));
}

static void note_shape(struct estimate *estimate, const double *values, size_t count)
{
    double least = values[0];
    double most = values[0];

    for (size_t i = 1; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    estimate->is_uneven |= most > least && most > UNEVEN_SPAN * least;
    estimate->is_irregular |= most > least && most > IRREGULAR_SPAN * least;
    /* It takes a sort, and from the first look on, paired intervals are the wider ones anyway. */
    if (!estimate->is_irregular && count >= CLUSTERS_FROM_VALUES &&
        (estimate->unpaired || count < TRIM_FROM_BLOCKS))
        estimate->is_irregular = stats_shape(values, count).has_two_clusters;
}

static struct estimator difference_of(const struct contrast *contrast, size_t blocks)
{
    OWNED_MEMORY double *sums = xcalloc(blocks, sizeof(double));

    for (size_t t = 0; t < contrast->count; t++)
        for (size_t i = 0; i < blocks; i++)
            sums[i] += contrast->terms[t].weight * contrast->terms[t].values[i];
    return plain_mean(sums, blocks);
}

static struct estimate nothing(void)
{
    return (struct estimate){
        .total = unknown, .typical = unknown, .logs = unknown, .difference = unknown};
}

/*
 * Where the cut falls in the gap between two clusters, the trimmed mean jumps about more than its
 * error says. That matters unless trimming takes most of the noise away.
 */
static bool trims_in_a_gap(const struct estimate *estimate, const struct contrast *contrast)
{
    if (!(estimate->typical.error > estimate->total.error / 2))
        return false;
    for (size_t t = 0; t < contrast->count; t++)
        if (stats_shape(contrast->terms[t].values, estimate->blocks).has_two_clusters)
            return true;
    return false;
}

struct estimate stats_estimate_against(const struct contrast *contrast, size_t blocks,
                                       const double *baseline)
{
    struct estimate estimate = nothing();

    if (!blocks)
        return estimate;
    estimate.blocks = blocks;
    estimate.total = total_of(contrast, blocks);
    estimate.typical = typical_of(contrast, blocks, baseline);
    estimate.difference = difference_of(contrast, blocks);
    for (size_t t = 0; t < contrast->count && contrast->count > 1; t++)
        note_shape(&estimate, contrast->terms[t].values, blocks);
    /* The stopping rule gives no baseline, and is spared the sorting. */
    estimate.trims_in_a_gap = baseline && trims_in_a_gap(&estimate, contrast);
    if (estimate.is_uneven)
        estimate.logs = logs_of(contrast, blocks);
    return estimate;
}

struct estimate stats_estimate(const struct contrast *contrast, size_t blocks)
{
    return stats_estimate_against(contrast, blocks, NULL);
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

/* The logarithm of one cell's mean. */
static struct estimator log_of_mean(const double *values, size_t count)
{
    struct estimator mean = plain_mean(values, count);

    if (!(mean.value > 0))
        return unknown;
    return (struct estimator){log(mean.value), mean.error / mean.value, mean.degrees};
}

static struct estimator mean_of_logs(const double *values, size_t count)
{
    return logs_of(&(struct contrast){&(struct term){values, 1}, 1}, count);
}

/*
 * A short run may have missed the stalls or the second cluster that a longer one shows. With
 * `share_spread`, no cell is taken to vary less than one that has more values.
 */
static struct estimator sum_unpaired(const struct contrast *contrast, const size_t *counts,
                                     struct estimator (*of_cell)(const double *, size_t),
                                     bool share_spread)
{
    struct estimator sum = {0, 0, 1};
    size_t longest = 0;

    for (size_t t = 1; t < contrast->count; t++)
        longest = counts[t] > counts[longest] ? t : longest;

    double deviation = !share_spread
                           ? 0
                           : of_cell(contrast->terms[longest].values, counts[longest]).error *
                                 sqrt((double)counts[longest]);
    for (size_t t = 0; t < contrast->count; t++) {
        struct estimator one = of_cell(contrast->terms[t].values, counts[t]);
        double least = counts[t] < counts[longest] ? deviation / sqrt((double)counts[t]) : 0;
        double weight = contrast->terms[t].weight;

        if (isnan(one.value))
            return unknown;
        add_independent(&sum, weight * one.value, weight * (one.error < least ? least : one.error),
                        one.degrees);
    }
    return sum;
}

struct estimate stats_estimate_unpaired(const struct contrast *contrast, const size_t *counts)
{
    struct estimate estimate = nothing();

    estimate.unpaired = true;
    estimate.blocks = counts[0];
    for (size_t t = 0; t < contrast->count; t++) {
        if (!counts[t])
            return nothing();
        if (contrast->count > 1)
            note_shape(&estimate, contrast->terms[t].values, counts[t]);
        estimate.blocks = counts[t] < estimate.blocks ? counts[t] : estimate.blocks;
    }
    estimate.total = sum_unpaired(contrast, counts, log_of_mean, estimate.is_irregular);
    estimate.difference = sum_unpaired(contrast, counts, plain_mean, false);
    if (estimate.is_uneven)
        estimate.logs = sum_unpaired(contrast, counts, mean_of_logs, true);
    return estimate;
}

struct estimator stats_change(struct estimator from, struct estimator to)
{
    add_independent(&to, -from.value, from.error, from.degrees);
    return to;
}

/* A report asks for the same few quantiles up to millions of times. */
static double student(double quantile, double degrees)
{
    static _Thread_local struct {
        double quantile, degrees, t;
    } known[8];
    static _Thread_local size_t next;

    for (size_t i = 0; i < COUNT(known); i++)
        if (known[i].quantile == quantile && known[i].degrees == degrees)
            return known[i].t;
    /* GSL's own handler aborts. Without it, a failure is a NaN. */
    gsl_set_error_handler_off();
    next = (next + 1) % COUNT(known);
    known[next].quantile = quantile;
    known[next].degrees = degrees;
    known[next].t = gsl_cdf_tdist_Pinv(quantile, degrees);
    return known[next].t;
}

double stats_half_width(const struct estimator *estimator, double quantile)
{
    if (!isfinite(estimator->error))
        return NAN;
    return student(quantile, estimator->degrees) * estimator->error;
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

/*
 * Total's error is that of a straight line through the logarithm. One huge value takes it no higher
 * than 1, while the log ratio has no bound. The mean of the log ratios has no such limit.
 */
struct interval stats_total_interval(const struct estimate *estimate, double quantile)
{
    struct interval total = stats_interval(&estimate->total, quantile);

    if (!estimate->is_uneven || isnan(total.low))
        return total;

    struct interval other = stats_interval(&estimate->logs, quantile);
    /* Zeros have no logarithm. Then a ratio is sure only if the difference is, as in Fieller's. */
    if (isnan(other.value)) {
        struct interval difference = stats_interval(&estimate->difference, quantile);
        double size = fabs(total.value);

        if (difference.low > 0 || difference.high < 0 || (total.low <= 0 && total.high >= 0))
            return total;
        other = (struct interval){0, -size, size};
    }
    return (struct interval){total.value, fmin(total.low, other.low), fmax(total.high, other.high)};
}

bool stats_cost_in_tail(const struct estimate *estimate, size_t comparisons)
{
    if (isnan(estimate->typical.value))
        return false;

    comparisons *= estimate->is_uneven ? UNEVEN_CAUTION : 1;

    struct interval total =
        stats_total_interval(estimate, stats_family_quantile(QUANTILE_SEQUENTIAL, comparisons));
    return estimate->typical.value < total.low || estimate->typical.value > total.high;
}

double stats_family_quantile(double quantile, size_t comparisons)
{
    return comparisons > 1 ? 1 - (1 - quantile) / (double)comparisons : quantile;
}

/* The shares 1/2, 1/6, 1/12, ... add up to 1, so any number of extensions keeps the error rate. */
double stats_extension_quantile(size_t extensions)
{
    return 1 - EXTENSIONS_TAIL / (double)extensions / (double)(extensions + 1);
}
