/* Builds a report: runs each step of the analysis, and collects the warnings. */
#include <math.h>
#include <stdlib.h>

#include "reader/metrics.h"
#include "report/ranking/ranking.h"
#include "report/report.h"
#include "result/result.h"

static void warn_of_coarse_metrics(const struct report *report, struct warnings *warnings)
{
    const struct result *result = report->result;

    for (size_t metric = 0; metric < result->plan->metric_count; metric++) {
        /* Nobody can ask a tool for more digits of its side metrics. */
        if ((metric == result->plan->headline || result->plan->metrics[metric].regex) &&
            report_is_coarse(report, metric))
            warnings_add(warnings, "coarse-metric",
                         "%s is printed too coarsely: its last digit is more than 1%% of it, so a "
                         "small cost could go unnoticed%s",
                         result->plan->metrics[metric].name,
                         result_is_imported(result) ? "" : "; print more digits, or do more work");
    }
}

static void warn_of_headlines(const struct report *report, struct warnings *warnings)
{
    bool zero = false;

    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct estimate *estimate =
            &report_finding(report, i, report->plan->headline)->estimate;

        if (!report->comparisons.items[i].decides)
            continue;
        zero |= estimate->blocks && isnan(estimate->total.value);
        if (report_judgement(report, i)->trimmed || !stats_cost_in_tail(estimate, 1))
            continue;

        OWNED_MEMORY char *subject = report_subject(report, i, false);
        OWNED_MEMORY char *where =
            report_conditions(report, report->comparisons.items[i].terms[0].cell);
        warnings_add(warnings, "cost-in-tail",
                     "with %s%s, some samples differ far more than others. The figure compares "
                     "the totals, while a typical sample differs by %+.1f%%",
                     subject, where, 100 * expm1(estimate->typical.value));
    }
    if (zero)
        warnings_add(warnings, "zero-mean",
                     "a mean of %s is zero or less, so it has a difference but no ratio",
                     report_headline(report)->name);
}

/* Those that the run recorded, then those that follow from its numbers. */
static void list_warnings(const struct report *report, struct warnings *warnings)
{
    const struct result *result = report->result;

    warnings_add_all(warnings, &result->warnings, NULL);
    failures_warn(result, warnings);
    warnings_from_json(warnings, result->estimate);
    if (result->is_cut)
        warnings_add(warnings, "last-line-cut",
                     "the file's last line is cut off, and was left out");
    warn_of_coarse_metrics(report, warnings);
    disturbances_warn(report, warnings);
    warn_of_headlines(report, warnings);
    ranking_warn_of_couplings(report, warnings);
}

static bool any_has_interval(const struct report *report)
{
    for (size_t i = 0; i < report->comparisons.count; i++)
        if (report_finding(report, i, report->plan->headline)->estimate.blocks > 1)
            return true;
    return !report->comparisons.count && report->result->blocks > 1;
}

static void find_failing(struct report *report)
{
    const struct result *result = report->result;
    size_t errors = plan_find_metric(report->plan, METRIC_ERRORS);

    /* In a comparison each side knows its own, also where the other has no metric `errors`. */
    if (report->sides[SIDE_BEFORE]) {
        for (size_t cell = 0; cell < report->plan->cell_count; cell++)
            if (report_shows_cell(report, cell) &&
                report->sides[cell % SIDES]->failing[result->cells[cell].origin])
                report->failing[cell] = report->any_failing = true;
        return;
    }
    for (size_t i = 0; i < result->sample_count && errors != NOT_FOUND; i++) {
        const struct sample *sample = &result->samples[i];

        if (report_shows_cell(report, sample->cell) &&
            result_sample_value(result, sample, errors) > 0)
            report->failing[sample->cell] = report->any_failing = true;
    }
}

static void index_comparisons(struct report *report)
{
    size_t cells = report->plan->cell_count;

    report->cell_comparisons = xcalloc(cells, sizeof(size_t));
    report->baselines = xcalloc(cells, sizeof(size_t));
    for (size_t cell = 0; cell < cells; cell++) {
        report->cell_comparisons[cell] = NOT_FOUND;
        report->baselines[cell] = report->result->cells[cell].skipped ? NOT_FOUND : cell;
    }
    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct comparison *one = &report->comparisons.items[i];

        report->deciding_count += one->decides;
        if (one->kind != COMPARE_CELL)
            continue;
        report->cell_comparisons[one->terms[0].cell] = i;
        report->baselines[one->terms[0].cell] = one->terms[1].cell;
    }
}

struct report *report_of_change(const struct result *result, const struct report *before,
                                const struct report *after)
{
    struct report *report = xcalloc(1, sizeof(*report));
    const struct plan *plan = result->plan;

    report->result = result;
    report->plan = plan;
    machine_from_json(result->machine, &report->machine);
    report->sides[SIDE_BEFORE] = before;
    report->sides[SIDE_AFTER] = after;
    result_comparisons(result, &report->comparisons);
    report->failing = xcalloc(plan->cell_count, sizeof(bool));
    find_failing(report);
    report->findings =
        xcalloc(report->comparisons.count * plan->metric_count, sizeof(struct finding));
    report->trimmed = xcalloc(plan->cell_count * plan->metric_count, sizeof(bool));
    index_comparisons(report);
    disturbances_find(report);
    judge_findings(report);
    rankings_find(report);
    report->has_intervals = any_has_interval(report);
    list_warnings(report, &report->warnings);
    return report;
}

struct report *report_new(const struct result *result)
{
    return report_of_change(result, NULL, NULL);
}

void report_free(struct report *report)
{
    if (!report)
        return;
    machine_clear(&report->machine);
    comparisons_clear(&report->comparisons);
    warnings_clear(&report->warnings);
    rankings_free(report);
    free(report->findings);
    free(report->failing);
    free(report->baselines);
    free(report->trimmed);
    free(report->shapes);
    free(report->cell_comparisons);
    free(report);
}
