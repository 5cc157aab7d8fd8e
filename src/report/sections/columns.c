#include "report/sections/sections.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "render/figures.h"

const char *columns_cost_title(const struct metric *metric)
{
    if (metric->better == BETTER_HIGHER)
        return "throughput lost";
    return text_equal(metric->unit, "s") ? "time added" : "cost";
}

const char *columns_metric_title(const struct metric *metric)
{
    if (metric->regex || !text_equal(metric->unit, "s"))
        return metric->name;
    return text_equal(metric->name, "wall")  ? "wall time"
           : text_equal(metric->name, "cpu") ? "CPU time"
                                             : metric->name;
}

enum tone columns_tone(enum verdict verdict)
{
    static const enum tone tones[] = {
        [VERDICT_WORSE] = TONE_BAD, [VERDICT_BETTER] = TONE_GOOD, [VERDICT_UNCLEAR] = TONE_FAINT};

    return tones[verdict];
}

char *columns_comparison_name(const struct plan *plan, const struct comparison *comparison)
{
    struct buffer name = {0};

    for (size_t i = 0; i < (comparison->kind == COMPARE_INTERACTION ? 2U : 1U); i++)
        buffer_format(&name, "%s%s=%s", i ? " + " : "", plan->axes[comparison->axes[i]].name,
                      plan_value(plan, comparison->terms[0].cell, comparison->axes[i]));
    return buffer_take(&name);
}

void columns_add_axes(struct table *table, const struct plan *plan, size_t count)
{
    for (size_t axis = 0; axis < count; axis++)
        table_add_column(table, plan->axes[axis].name, COLUMN_KEY);
}

void columns_fill_axes(struct table *table, const struct plan *plan, size_t count, size_t cell)
{
    for (size_t axis = 0; axis < count; axis++)
        table_add(table, TONE_PLAIN, plan_value(plan, cell, axis));
}

void columns_add_cost(struct table *table, const struct report *report)
{
    table_add_column(table, columns_cost_title(report_headline(report)), COLUMN_RIGHT);
    table_add_column(table, "95% interval", COLUMN_RIGHT | COLUMN_IF_FILLED);
    table_add_column(table, "verdict", COLUMN_IF_FILLED);
    table_add_column(table, "", COLUMN_BARS);
}

static void fill_baseline(struct table *table, bool has_intervals)
{
    table_add(table, TONE_FAINT, has_intervals ? "" : stats_verdict_names[VERDICT_BASELINE]);
    table_add(table, TONE_PLAIN, "");
    table_add(table, TONE_FAINT, has_intervals ? stats_verdict_names[VERDICT_BASELINE] : "");
    table_add_bar(table, TONE_PLAIN, (struct interval){0, NAN, NAN});
}

void columns_fill_cost(struct table *table, const struct report *report, size_t comparison)
{
    if (comparison == NOT_FOUND) {
        fill_baseline(table, report->has_intervals);
        return;
    }

    const struct metric *metric = report_headline(report);
    const struct judgement *judgement = report_judgement(report, comparison);
    struct interval cost = stats_cost(judgement->ratio, metric->better);
    enum tone tone = report->has_intervals ? columns_tone(judgement->verdict) : TONE_PLAIN;
    /* "+5%" of throughput lost would read as a gain. */
    bool with_sign = metric->better == BETTER_LOWER;
    /* An imported result says so once, at its head. */
    bool doubted = !result_is_imported(report->result) && !report_is_verified(report, comparison);

    table_adopt(table, tone,
                isnan(cost.value) ? units_value(judgement->difference.value, metric->unit)
                                  : figures_percent(cost.value, with_sign));
    table_adopt(table, TONE_PLAIN,
                !report->has_intervals ? xstrdup("")
                : isnan(cost.value)    ? figures_value_range(judgement->difference, metric->unit)
                                       : figures_percent_range(cost, with_sign));
    table_adopt(
        table, tone,
        xformat("%s%s%s", report->has_intervals ? stats_verdict_names[judgement->verdict] : "",
                report->has_intervals && doubted ? ", " : "", doubted ? "not verified" : ""));
    table_add_bar(table, tone, cost);
}
