#include "stats/verdict.h"

#include <math.h>
#include <stdint.h>

#include "stats/shape.h"

/* A relative error below this comes from floating point, not from the values. */
#define ROUNDING_ERROR 1e-12
#define FINEST_RESOLUTION 1e-6
#define MOST_BLOCKS_NEEDED (UINT64_C(1) << 40)

const char *const stats_better_names[] = {
    [BETTER_LOWER] = "lower",
    [BETTER_HIGHER] = "higher",
    NULL,
};

const char *const stats_verdict_names[] = {
    [VERDICT_BASELINE] = "baseline", [VERDICT_SAME] = "same",       [VERDICT_WORSE] = "worse",
    [VERDICT_BETTER] = "better",     [VERDICT_UNCLEAR] = "unclear", NULL,
};

enum verdict stats_direction(struct interval interval, double neutral, enum better better)
{
    if (interval.low > neutral)
        return better == BETTER_LOWER ? VERDICT_WORSE : VERDICT_BETTER;
    if (interval.high < neutral)
        return better == BETTER_LOWER ? VERDICT_BETTER : VERDICT_WORSE;
    return VERDICT_UNCLEAR;
}

bool stats_is_sure(enum verdict verdict)
{
    return verdict == VERDICT_WORSE || verdict == VERDICT_BETTER;
}

static enum verdict verdict_of(const struct estimate *estimate, const struct judgement *judgement,
                               const struct judging *judging)
{
    struct interval ratio = judgement->ratio;

    /* No errors against no errors: there is no ratio, and no doubt either. */
    if (isnan(ratio.value) && estimate->difference.value == 0 && estimate->difference.error == 0)
        return judging->withhold_same ? VERDICT_UNCLEAR : VERDICT_SAME;
    if (isnan(ratio.value))
        return stats_direction(judgement->difference, 0, judging->better);
    if (judging->reversed ? 1 / ratio.high >= 1 - SAME_WITHIN && 1 / ratio.low <= 1 + SAME_WITHIN
                          : ratio.low >= 1 - SAME_WITHIN && ratio.high <= 1 + SAME_WITHIN)
        return judging->withhold_same ? VERDICT_UNCLEAR : VERDICT_SAME;
    return stats_direction(ratio, 1, judging->better);
}

bool stats_can_trim(const struct estimate *estimate, enum stop stop, size_t comparisons)
{
    return stop != STOP_LARGE_EFFECT && !isnan(estimate->typical.value) &&
           !estimate->trims_in_a_gap && !stats_cost_in_tail(estimate, comparisons);
}

static bool has_no_spread(const struct estimator *estimator, double scale)
{
    return estimator->error <= ROUNDING_ERROR * scale;
}

bool stats_is_flat(const struct estimate *estimate)
{
    return has_no_spread(&estimate->total, 1) || has_no_spread(&estimate->typical, 1) ||
           has_no_spread(&estimate->difference, fabs(estimate->difference.value));
}

static struct interval around(double value, double half_width)
{
    return (struct interval){value, value - half_width, value + half_width};
}

static double quantile_of(const struct estimate *estimate, const struct judging *judging)
{
    /* Only a rule that has been looking for a large effect runs into its budget. */
    bool looked = judging->stop == STOP_LARGE_EFFECT || judging->stop == STOP_BUDGET ||
                  (!estimate->unpaired && estimate->blocks >= stats_first_look(judging->unit));

    /* Student's t is only roughly right for values far from normal. Few blocks cannot show that. */
    bool is_rough =
        estimate->is_irregular && (estimate->unpaired || estimate->blocks >= CLUSTERS_FROM_VALUES);

    bool is_wider = looked || is_rough || judging->is_extendable;
    double quantile = judging->extensions ? stats_extension_quantile(judging->extensions)
                      : is_wider          ? QUANTILE_SEQUENTIAL
                                          : QUANTILE_PLAIN;

    return stats_family_quantile(quantile, judging->comparisons);
}

struct judgement stats_judge(const struct estimate *estimate, const struct judging *judging)
{
    double quantile = quantile_of(estimate, judging);
    bool trimmed = judging->method == METHOD_BEST ? stats_can_trim(estimate, judging->stop, 1)
                                                  : judging->method == METHOD_TYPICAL;
    const struct estimator *chosen = trimmed ? &estimate->typical : &estimate->total;
    struct interval logs =
        trimmed ? stats_interval(chosen, quantile) : stats_total_interval(estimate, quantile);
    struct interval difference = stats_interval(&estimate->difference, quantile);

    if (has_no_spread(chosen, 1))
        logs = around(logs.value, fmax(judging->ratio_resolution, FINEST_RESOLUTION));
    if (has_no_spread(&estimate->difference, fabs(difference.value))) {
        double step = fmax(judging->resolution, FINEST_RESOLUTION * fabs(difference.value));

        difference = around(difference.value, step > 0 ? step : FINEST_RESOLUTION);
    }

    struct judgement judgement = {
        .ratio = {exp(logs.value), exp(logs.low), exp(logs.high)},
        .difference = difference,
        .quantile = quantile,
        .extensions = judging->extensions,
        .error = isnan(logs.low)
                     ? NAN
                     : fmax(logs.value - logs.low, logs.high - logs.value) /
                           stats_half_width(&(struct estimator){0, 1, chosen->degrees}, quantile),
        .degrees = chosen->degrees,
        .trimmed = trimmed,
    };
    judgement.verdict =
        judging->withhold ? VERDICT_UNCLEAR : verdict_of(estimate, &judgement, judging);
    return judgement;
}

struct estimator stats_log_ratio(const struct judgement *judgement)
{
    return (struct estimator){log(judgement->ratio.value), judgement->error, judgement->degrees};
}

double stats_blocks_needed(const struct judgement *judgement, size_t blocks, double half_width,
                           size_t comparisons)
{
    double quantile =
        stats_family_quantile(stats_extension_quantile(judgement->extensions + 1), comparisons);

    if (!isfinite(judgement->error) || !(half_width > 0))
        return NAN;
    for (uint64_t more = 1; more < MOST_BLOCKS_NEEDED; more += 1 + more / 50) {
        double growth = 1 + (double)more / (double)blocks;
        struct estimator then = {0, judgement->error / sqrt(growth),
                                 (judgement->degrees + 1) * growth - 1};

        if (stats_half_width(&then, quantile) <= half_width)
            return (double)more;
    }
    return NAN;
}

/* The estimator that stalls disturb least. */
static struct estimator most_robust(const struct finding *finding)
{
    if (finding->estimate.is_uneven && !isnan(finding->estimate.typical.value))
        return finding->estimate.typical;
    return isnan(finding->estimate.logs.value) ? stats_log_ratio(&finding->judgement)
                                               : finding->estimate.logs;
}

struct interval stats_shift(const struct finding *from, const struct finding *to,
                            size_t comparisons)
{
    /* In two clusters, how a run stopped and which estimator it got both depend on luck. */
    bool is_clustered = from->estimate.trims_in_a_gap || to->estimate.trims_in_a_gap;
    size_t extensions = from->judgement.extensions + to->judgement.extensions;
    double single = extensions ? stats_extension_quantile(extensions) : QUANTILE_SEQUENTIAL;
    double quantile =
        stats_family_quantile(stats_family_quantile(single, is_clustered ? 2 : 1), comparisons);
    struct estimator reported =
        stats_change(stats_log_ratio(&from->judgement), stats_log_ratio(&to->judgement));
    struct estimator robust = stats_change(most_robust(from), most_robust(to));
    struct interval ratio = stats_ratio(&reported, quantile);
    struct interval other = stats_ratio(&robust, quantile);

    return (struct interval){ratio.value, fmin(ratio.low, other.low), fmax(ratio.high, other.high)};
}

struct interval stats_cost(struct interval ratio, enum better better)
{
    if (better == BETTER_LOWER)
        return (struct interval){ratio.value - 1, ratio.low - 1, ratio.high - 1};
    return (struct interval){1 - ratio.value, 1 - ratio.high, 1 - ratio.low};
}
