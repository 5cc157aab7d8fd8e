/* The tables of costs: by cell, by factor, and for two factors together. */
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "reader/metrics.h"
#include "render/figures.h"
#include "report/additivity.h"
#include "report/ranking/ranking.h"
#include "report/sections/sections.h"
#include "report/turning_off.h"

/* From here on, the two ways to state a cost differ enough to mislead. */
#define LARGE_LOSS 0.1
#define MOST_BESIDE 4

/* Beside the headline: what else the user asked for, and CPU time, which noise disturbs less. */
static bool is_shown_beside(const struct report *report, size_t metric)
{
    const struct plan *plan = report->plan;
    const char *name = plan->metrics[metric].name;

    if (metric == plan->headline || heat_applies(report) || !report_has_metric(report, metric))
        return false;
    if (plan->metrics[metric].regex || result_is_imported(report->result) ||
        text_index(LIST(METRIC_ERRORS, "server_cpu", "server_cpu_per_request"), name) >= 0)
        return true;
    return !plan->workload && text_index(LIST("cpu", "wall"), name) >= 0 &&
           plan_find_metric(plan, "server_cpu") == NOT_FOUND;
}

static size_t list_beside(const struct report *report, size_t metrics[MOST_BESIDE])
{
    size_t count = 0;

    /* Errors first, since the last are the first to go when room is short. */
    for (int errors = 1; errors >= 0; errors--)
        for (size_t metric = 0; metric < report->plan->metric_count; metric++)
            if (text_equal(report->plan->metrics[metric].name, METRIC_ERRORS) == errors &&
                count < MOST_BESIDE && is_shown_beside(report, metric))
                metrics[count++] = metric;
    return count;
}

static void add_cell(struct table *table, const struct report *report, size_t cell)
{
    const struct plan *plan = report->plan;
    const char *unit = report_headline(report)->unit;

    columns_fill_axes(table, plan, plan->axis_count, cell);
    table_adopt(table, TONE_PLAIN, units_value(report_value(report, cell, plan->headline), unit));
    if (!plan_factor_count(plan)) {
        table_adopt(table, TONE_PLAIN,
                    figures_value_range(report_center(report, cell, plan->headline), unit));
        return;
    }
    struct interval ratio = report_cell_ratio(report, cell);
    table_adopt(table, TONE_PLAIN,
                isfinite(ratio.value) ? xformat("%.1f%%", 100 * ratio.value) : xstrdup("-"));
    columns_fill_cost(table, report, report->cell_comparisons[cell]);
}

static void tell_loss_from_time(const struct report *report, enum comparison_kind kind,
                                struct document *document)
{
    double lowest = 1;

    for (size_t i = 0; i < report->comparisons.count; i++)
        if (report->comparisons.items[i].kind == kind &&
            report_judgement(report, i)->verdict == VERDICT_WORSE)
            lowest = fmin(lowest, report_judgement(report, i)->ratio.value);
    if (report_headline(report)->better != BETTER_HIGHER || lowest > 1 - LARGE_LOSS)
        return;

    OWNED_MEMORY char *lost = figures_percent(1 - lowest, false);
    OWNED_MEMORY char *added = figures_percent(1 / lowest - 1, false);
    document_paragraph(document, TONE_FAINT,
                       "With %s of the throughput lost, the same work takes %s more time.", lost,
                       added);
}

void section_cells(const struct report *report, enum section_kind kind, struct document *document)
{
    const struct plan *plan = report->plan;
    size_t factors = plan_factor_count(plan);
    bool is_first = kind == SECTION_MAIN && factors < 2;
    size_t beside[MOST_BESIDE];
    size_t beside_count = list_beside(report, beside);

    document_section(document, kind,
                     !is_first ? "All configurations"
                     : factors ? "Cost"
                               : "Measured");

    struct table *table = document_table(document, "");
    columns_add_axes(table, plan, plan->axis_count);
    table_add_column(table, columns_metric_title(report_headline(report)), COLUMN_RIGHT);
    table_add_column(table, factors ? "vs base" : "95% interval",
                     COLUMN_RIGHT | (factors ? COLUMN_OPTIONAL : 0));
    if (factors)
        columns_add_cost(table, report);
    for (size_t i = 0; i < beside_count; i++)
        table_add_column(table, columns_metric_title(&plan->metrics[beside[i]]),
                         COLUMN_RIGHT | COLUMN_OPTIONAL);
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        if (!report_shows_cell(report, cell))
            continue;
        add_cell(table, report, cell);
        for (size_t i = 0; i < beside_count; i++)
            table_adopt(table, TONE_FAINT, report_value_text(report, cell, beside[i]));
    }
    if (is_first)
        tell_loss_from_time(report, COMPARE_CELL, document);
}

static void begin_row(struct table *table, const struct plan *plan, const struct comparison *one)
{
    columns_fill_axes(table, plan, plan_param_count(plan), one->terms[0].cell);
    table_adopt(table, TONE_PLAIN, columns_comparison_name(plan, one));
}

void section_effects(const struct report *report, struct document *document)
{
    const struct plan *plan = report->plan;
    bool all_mechanisms = true;

    for (size_t axis = plan_param_count(plan); axis < plan->axis_count; axis++)
        all_mechanisms &= turning_off_knows(plan->axes[axis].name);
    document_section(document, SECTION_MAIN,
                     all_mechanisms ? "Cost by mitigation" : "Cost by factor");

    struct table *table =
        document_table(document, "The effect of each setting, averaged over the other factors");
    columns_add_axes(table, plan, plan_param_count(plan));
    table_add_column(table, "setting", COLUMN_KEY);
    columns_add_cost(table, report);
    for (size_t i = 0; i < report->comparisons.count; i++) {
        if (report->comparisons.items[i].kind != COMPARE_EFFECT)
            continue;
        begin_row(table, plan, &report->comparisons.items[i]);
        columns_fill_cost(table, report, i);
    }
    document_drop_empty_table(document);
    tell_loss_from_time(report, COMPARE_EFFECT, document);
}

static void fill_additivity(struct table *table, const struct report *report, size_t comparison)
{
    static const char *const answers[] = {[SUM_UNCLEAR] = "unclear",
                                          [SUM_ADDS_UP] = "yes",
                                          [SUM_MORE] = "no, more",
                                          [SUM_LESS] = "no, less"};
    static const enum tone tones[] = {
        [SUM_UNCLEAR] = TONE_FAINT, [SUM_MORE] = TONE_BAD, [SUM_LESS] = TONE_GOOD};
    struct additivity sum = additivity_of(report, comparison);

    table_adopt(table, TONE_PLAIN, figures_percent(sum.apart, true));
    table_adopt(table, TONE_PLAIN, figures_percent(sum.together, true));
    table_add_percent(table, TONE_PLAIN, sum.excess, true);
    if (isnan(sum.excess.low) && !isnan(sum.excess.value))
        table_add(table, TONE_FAINT,
                  sum.seems_to_add_up    ? "about"
                  : sum.excess.value > 0 ? "seems more"
                                         : "seems less");
    else
        table_add(table, tones[sum.verdict], answers[sum.verdict]);
}

void section_additivity(const struct report *report, struct document *document)
{
    const struct plan *plan = report->plan;
    bool is_rate = report_headline(report)->better == BETTER_HIGHER;

    document_section(document, SECTION_MAIN, "Do the costs add up?");

    OWNED_MEMORY char *caption = xformat(
        "The %s by each pair of settings. 'summed' adds their separate costs, 'together' is "
        "measured with both, and 'excess' is together minus summed",
        is_rate ? "time added to each operation (not the throughput lost)"
        : text_equal(report_headline(report)->unit, "s") ? "time added"
                                                         : "share added");
    struct table *table = document_table(document, caption);
    columns_add_axes(table, plan, plan_param_count(plan));
    table_add_column(table, "pair", COLUMN_KEY);
    table_add_columns(table, LIST("summed", "together", "excess"), COLUMN_RIGHT);
    table_add_column(table, "adds up", COLUMN_LEFT);
    for (size_t i = 0; i < report->comparisons.count; i++) {
        if (report->comparisons.items[i].kind != COMPARE_INTERACTION)
            continue;
        begin_row(table, plan, &report->comparisons.items[i]);
        fill_additivity(table, report, i);
    }
    document_drop_empty_table(document);
}

void section_metrics(const struct report *report, struct document *document)
{
    const struct plan *plan = report->plan;
    bool present[PLAN_MOST_METRICS];

    if (plan->metric_count < 2)
        return;
    document_section(document, SECTION_DETAIL, "Other metrics");

    struct table *table =
        document_table(document, "Values, with the ratio to the baseline where it differs clearly. "
                                 "These do not affect the verdict");
    columns_add_axes(table, plan, plan->axis_count);
    for (size_t metric = 0; metric < plan->metric_count; metric++) {
        present[metric] = metric != plan->headline && report_has_metric(report, metric);
        if (present[metric])
            table_add_column(table, plan->metrics[metric].name, COLUMN_RIGHT);
    }
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        size_t comparison = report->cell_comparisons[cell];

        if (!report_shows_cell(report, cell))
            continue;
        columns_fill_axes(table, plan, plan->axis_count, cell);
        for (size_t metric = 0; metric < plan->metric_count; metric++) {
            struct judgement judgement = {0};

            if (!present[metric])
                continue;
            if (comparison != NOT_FOUND)
                judgement = report_finding(report, comparison, metric)->judgement;

            bool sure = stats_is_sure(judgement.verdict) && !isnan(judgement.ratio.value);
            /* Bare, it would read as the interval of the mean above it. */
            OWNED_MEMORY char *range = figures_times_range(judgement.ratio);
            table_adopt_heat(table, sure ? columns_tone(judgement.verdict) : TONE_PLAIN,
                             report_value_text(report, cell, metric),
                             sure ? xformat("%s times", range) : NULL, 0);
        }
    }
}
