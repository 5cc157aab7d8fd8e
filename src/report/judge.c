/* The one place where a contrast gets its interval and its verdict. */
#include "report/report.h"

#include <math.h>

#include "base/text.h"
#include "reader/metrics.h"
#include "stats/shape.h"

/* A difference that is more than this many times the carry-over is beyond its bias, and stands. */
#define BEYOND_CARRY_OVER 2

static double mean_of(const struct report *report, size_t cell, size_t metric)
{
    const struct cell_result *recorded = &report->result->cells[cell];

    return recorded->units ? stats_mean(recorded->series[metric].values, recorded->units) : NAN;
}

static struct judging judging_of(const struct report *report, const struct estimate *estimate,
                                 const struct weighted_cell *cells, size_t count, size_t metric,
                                 size_t family)
{
    struct judging judging = result_judging(report->result, metric, family);

    judging.method = METHOD_TOTAL;
    /* Values that never vary are known to within half of their last digit. A count is exact. */
    if (!stats_is_flat(estimate) || text_equal(report->plan->metrics[metric].unit, "count"))
        return judging;
    for (size_t i = 0; i < count; i++) {
        double step = report->result->cells[cells[i].cell].series[metric].coarsest_step;
        double half = cells[i].weight * step / 2;

        judging.resolution = hypot(judging.resolution, half);
        judging.ratio_resolution =
            hypot(judging.ratio_resolution, half / mean_of(report, cells[i].cell, metric));
    }
    return judging;
}

static bool is_within_carry_over(const struct report *report, const struct weighted_cell *cells,
                                 size_t count, size_t metric)
{
    double log_ratio = 0;

    if (report->carry_over.size == 0)
        return false;
    for (size_t i = 0; i < count; i++)
        log_ratio += cells[i].weight * log(report_value(report, cells[i].cell, metric));
    return fabs(log_ratio) < BEYOND_CARRY_OVER * fabs(report->carry_over.size);
}

enum withheld report_withheld(const struct report *report, const struct weighted_cell *cells,
                              size_t count, size_t metric)
{
    if (report->result->unit_changed[metric])
        return WITHHELD_UNIT_CHANGED;
    /* A server that refuses its requests is quick about it. */
    for (size_t i = 0; i < count; i++)
        if (report->failing[cells[i].cell] &&
            metric != plan_find_metric(report->plan, METRIC_ERRORS))
            return WITHHELD_FAILED_REQUESTS;
    return is_within_carry_over(report, cells, count, metric) ? WITHHELD_CARRY_OVER : WITHHELD_NOT;
}

bool report_is_trimmed(const struct report *report, size_t cell, size_t metric)
{
    size_t baseline = report->baselines[cell];

    return baseline != NOT_FOUND && report->trimmed[baseline * report->plan->metric_count + metric];
}

static struct judgement judge(const struct report *report, const struct estimate *estimate,
                              const struct weighted_cell *cells, size_t count, size_t metric,
                              size_t family)
{
    struct judging judging = judging_of(report, estimate, cells, count, metric, family);

    for (size_t i = 0; i < count; i++)
        judging.withhold_same |= !result_is_verified(report->result, cells[i].cell) ||
                                 result_is_coarse(report->result, cells[i].cell, metric);
    /* Typical leaves stalls out, and they may be the whole cost. */
    judging.withhold_same |=
        metric == report->plan->headline && report_has_stall(report, cells, count);
    judging.withhold = report_withheld(report, cells, count, metric) != WITHHELD_NOT;
    judging.reversed = count == 2 && cells[0].cell < cells[1].cell;
    if (report_is_trimmed(report, cells[0].cell, metric))
        judging.method = METHOD_TYPICAL;
    return stats_judge(estimate, &judging);
}

struct judgement report_judge_among(const struct report *report, const struct weighted_cell *cells,
                                    size_t count, size_t metric, size_t family)
{
    struct estimate estimate =
        result_estimate(report->result, cells, count, metric, report->baselines[cells[0].cell]);

    return judge(report, &estimate, cells, count, metric, family);
}

static size_t family_of(const struct report *report, size_t metric)
{
    return metric == report->plan->headline ? report->family : 1;
}

struct judgement report_judge(const struct report *report, const struct weighted_cell *cells,
                              size_t count, size_t metric)
{
    struct judgement judgement =
        report_judge_among(report, cells, count, metric, family_of(report, metric));

    /* A contrast that no table lists must not find what the report as a whole did not. */
    if (report->none_is_sure && metric == report->plan->headline &&
        stats_is_sure(judgement.verdict))
        judgement.verdict = VERDICT_UNCLEAR;
    return judgement;
}

struct judgement report_judge_pair(const struct report *report, size_t cell, size_t base)
{
    return report_judge(report, (struct weighted_cell[]){{cell, 1}, {base, -1}}, 2,
                        report->plan->headline);
}

double report_half_width(const struct report *report, const struct weighted_cell *slopes,
                         size_t count)
{
    struct judgement judgement = report_judge(report, slopes, count, report->plan->headline);

    return stats_half_width(&(struct estimator){0, judgement.error, judgement.degrees},
                            judgement.quantile);
}

struct interval report_ratio_by(const struct report *report, size_t comparison, size_t metric,
                                enum method method)
{
    const struct finding *finding = report_finding(report, comparison, metric);
    const struct comparison *one = &report->comparisons.items[comparison];
    struct judging judging = judging_of(report, &finding->estimate, one->terms, one->term_count,
                                        metric, family_of(report, metric));

    if (finding->judgement.trimmed == (method == METHOD_TYPICAL))
        return finding->judgement.ratio;
    if (method == METHOD_TYPICAL && isnan(finding->estimate.typical.value))
        return (struct interval){NAN, NAN, NAN};
    judging.method = method;
    return stats_judge(&finding->estimate, &judging).ratio;
}

struct interval report_sum(const struct report *report, const struct weighted_cell *cells,
                           size_t count, size_t metric, size_t comparisons)
{
    struct estimate estimate = result_estimate(report->result, cells, count, metric, NOT_FOUND);
    struct judging judging = judging_of(report, &estimate, cells, count, metric, comparisons);

    return stats_judge(&estimate, &judging).difference;
}

double report_value(const struct report *report, size_t cell, size_t metric)
{
    if (!report_is_trimmed(report, cell, metric))
        return mean_of(report, cell, metric);

    const struct cell_result *baseline = &report->result->cells[report->baselines[cell]];
    OWNED_MEMORY double *values =
        (void *)xmemdup(baseline->series[metric].values, baseline->units * sizeof(double));
    double value = stats_winsorise(values, baseline->units, baseline->units / TRIM_ONE_IN);
    size_t comparison = report->cell_comparisons[cell];

    if (comparison == NOT_FOUND)
        return value;
    return value * exp(report_finding(report, comparison, metric)->estimate.typical.value);
}

static struct finding *finding_at(struct report *report, size_t comparison, size_t metric)
{
    return &report->findings[comparison * report->plan->metric_count + metric];
}

static void estimate_findings(struct report *report, size_t comparison)
{
    const struct comparison *one = &report->comparisons.items[comparison];
    size_t cell = one->terms[0].cell;
    /* With one factor, an effect repeats a cell's comparison, which came before it. */
    bool is_repeat = one->kind == COMPARE_EFFECT && one->term_count == 2 &&
                     one->terms[1].cell == report->baselines[cell];

    for (size_t metric = 0; metric < report->plan->metric_count; metric++)
        finding_at(report, comparison, metric)->estimate =
            is_repeat ? finding_at(report, report->cell_comparisons[cell], metric)->estimate
                      : result_estimate(report->result, one->terms, one->term_count, metric,
                                        report->baselines[cell]);
}

/* Ratios from two estimators would not add up, so one cell that needs Total gives it to all. */
static void choose_estimators(struct report *report, size_t first, size_t end)
{
    size_t metrics = report->plan->metric_count;
    size_t count = 0;

    for (size_t cell = first; cell < end; cell++)
        count += report->cell_comparisons[cell] != NOT_FOUND;
    for (size_t cell = first, seen = 0; cell < end; cell++) {
        size_t comparison = report->cell_comparisons[cell];

        if (comparison == NOT_FOUND)
            continue;

        bool *trimmed = &report->trimmed[report->baselines[cell] * metrics];
        for (size_t metric = 0; metric < metrics; metric++)
            trimmed[metric] = (!seen || trimmed[metric]) &&
                              stats_can_trim(&finding_at(report, comparison, metric)->estimate,
                                             report->result->stop, count);
        seen++;
    }
}

static struct judgement *judge_finding(struct report *report, size_t comparison, size_t metric)
{
    const struct comparison *one = &report->comparisons.items[comparison];
    struct finding *finding = finding_at(report, comparison, metric);

    finding->judgement = judge(report, &finding->estimate, one->terms, one->term_count, metric,
                               family_of(report, metric));
    return &finding->judgement;
}

/* Returns how many of the deciding comparisons are then sure. */
static size_t judge_headlines(struct report *report, size_t family)
{
    size_t sure = 0;

    report->family = family;
    for (size_t i = 0; i < report->comparisons.count; i++) {
        enum verdict verdict = judge_finding(report, i, report->plan->headline)->verdict;

        sure += report->comparisons.items[i].decides && stats_is_sure(verdict);
    }
    return sure;
}

/*
 * With R of K comparisons sure, each interval holds for K/R at once (Benjamini and Yekutieli,
 * 2005). A gate must not trip by chance at any limit, so with one they hold for all K.
 */
static void choose_family(struct report *report)
{
    size_t all = report->deciding_count;
    size_t family = report->plan->gate.kind ? all : 1;
    size_t sure = judge_headlines(report, family);

    while (family < all && family * sure < all) {
        size_t needed = sure ? (all + sure - 1) / sure : all;
        /* Growing by a tenth at the least bounds the number of passes. */
        size_t least = family + family / 10;

        family = needed > least ? needed : least < all ? least : all;
        sure = judge_headlines(report, family);
    }
    report->none_is_sure = all && !sure;
}

/* Whether the metric is a sum over a whole sample, however much work the sample did. */
static bool is_sample_total(const struct metric *metric)
{
    for (size_t i = 0; i < metrics_of_usage_count; i++)
        if (text_equal(metric->name, metrics_of_usage[i].name))
            return !metric->regex;
    return text_equal(metric->name, METRIC_SERVER_CPU);
}

/*
 * A benchmark that runs for a fixed time makes half the context switches at half the throughput.
 * So a total is `better` or `worse` only if it is so for each unit of work too.
 */
static void allow_for_work_done(const struct report *report, size_t comparison,
                                struct judgement *total)
{
    struct interval work = report_judgement(report, comparison)->ratio;

    if (report_headline(report)->better == BETTER_LOWER)
        work = (struct interval){1 / work.value, 1 / work.high, 1 / work.low};
    if ((total->verdict == VERDICT_BETTER && work.value < 1 && total->ratio.high >= work.low) ||
        (total->verdict == VERDICT_WORSE && work.value > 1 && total->ratio.low <= work.high))
        total->verdict = VERDICT_UNCLEAR;
}

void judge_findings(struct report *report)
{
    const struct plan *plan = report->plan;

    for (size_t i = 0; i < report->comparisons.count; i++)
        estimate_findings(report, i);
    for (size_t first = 0; first < plan->cell_count; first = report_group_end(report, first))
        choose_estimators(report, first, report_group_end(report, first));
    choose_family(report);

    for (size_t metric = 0; metric < plan->metric_count; metric++) {
        bool follows_work =
            is_sample_total(&plan->metrics[metric]) && !is_sample_total(report_headline(report));

        for (size_t i = 0; i < report->comparisons.count && metric != plan->headline; i++) {
            struct judgement *judgement = judge_finding(report, i, metric);

            if (follows_work)
                allow_for_work_done(report, i, judgement);
        }
    }
}

struct interval report_center(const struct report *report, size_t cell, size_t metric)
{
    const struct cell_result *recorded = &report->result->cells[cell];
    struct interval center = report_sum(report, &(struct weighted_cell){cell, 1}, 1, metric, 1);
    bool is_impossible = center.low < 0;

    /* A few blocks of a time can put the bound where no time is. */
    for (size_t i = 0; is_impossible && i < recorded->units; i++)
        is_impossible = recorded->series[metric].values[i] >= 0;
    center.low = is_impossible ? 0 : center.low;
    return center;
}

struct interval report_cell_ratio(const struct report *report, size_t cell)
{
    size_t comparison = report->cell_comparisons[cell];

    if (comparison == NOT_FOUND)
        return report_baseline_ratio(report_center(report, cell, report->plan->headline));
    return report_judgement(report, comparison)->ratio;
}
