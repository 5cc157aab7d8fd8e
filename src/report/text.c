/* The report for a terminal or a ticket. */
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "report/figures.h"
#include "report/formats.h"
#include "report/sentence.h"
#include "report/toggle_text.h"

static const char *guest_kernel(const struct result *result)
{
    for (size_t cell = 0; cell < result->plan->cell_count; cell++)
        if (result->cells[cell].evidence)
            return json_text_at(result->cells[cell].evidence, "kernel", "");
    return "";
}

static char *say_ending(const struct result *result)
{
    const struct stopping_rule *rule = &result->plan->rule;
    OWNED_MEMORY char *budget = units_duration(rule->budget_s);

    switch (result->stop) {
    case STOP_PRECISION:
        return xformat(", until the precision of %g%% was reached", 100 * rule->precision);
    case STOP_LARGE_EFFECT:
        return xstrdup(", enough for so large an effect");
    case STOP_BUDGET:
        return xformat(", until the budget of %s ran out", budget);
    case STOP_RUNS:
        return xstrdup("");
    default:
        return xstrdup("; unfinished");
    }
}

static void add_heading(const struct report *report, const struct style *style, struct buffer *out)
{
    const struct result *result = report->result;
    const struct plan *plan = report->plan;
    OWNED_MEMORY char *title = plan_title(plan);
    OWNED_MEMORY char *elapsed = units_duration(result->elapsed_s);
    OWNED_MEMORY char *ending = say_ending(result);
    const char *cpu = json_text_at(result->machine, "cpu", "this machine");

    layout_paragraph(out, style, TONE_STRONG, 2, "%s", title);
    if (plan->guest.enabled)
        layout_paragraph(out, style, TONE_PLAIN, 2, "%s guest (%s CPU, Linux %s) on %s",
                         plan_is_emulated(plan) ? "emulated" : "KVM", plan->guest.cpu ?: "unknown",
                         guest_kernel(result), cpu);
    else
        layout_paragraph(out, style, TONE_PLAIN, 2, "measured on %s, Linux %s", cpu,
                         json_text_at(result->machine, "kernel", "unknown"));
    layout_paragraph(out, style, TONE_PLAIN, 2, "%zu block%s in %s%s", result->blocks,
                     units_plural(result->blocks), elapsed, ending);
    if (result->failure)
        layout_paragraph(out, style, TONE_BAD, 2, "ended early: %s", result->failure);
    buffer_add_text(out, "\n");
}

static void add_cost_columns(struct table *table, const struct plan *plan)
{
    bool is_rate = plan->metrics[plan->headline].better == BETTER_HIGHER;

    table_add_column(table, is_rate ? "rate lost" : "cost", COLUMN_RIGHT);
    table_add_column(table, "95% interval", COLUMN_RIGHT);
    table_add_column(table, "verdict", COLUMN_LEFT);
}

static void add_cost(struct table *table, const struct report *report, size_t comparison)
{
    static const enum tone tones[] = {
        [VERDICT_WORSE] = TONE_BAD, [VERDICT_BETTER] = TONE_GOOD, [VERDICT_UNCLEAR] = TONE_FAINT};
    const struct metric *metric = &report->plan->metrics[report->plan->headline];
    const struct judgement *judgement =
        &report_finding(report, comparison, report->plan->headline)->judgement;
    struct interval cost = stats_cost(judgement->ratio, metric->better);
    enum tone tone = tones[judgement->verdict];

    if (isnan(cost.value)) {
        table_adopt(table, tone, units_value(judgement->difference.value, metric->unit));
        table_adopt(table, TONE_PLAIN, figures_value_range(judgement->difference, metric->unit));
    } else {
        table_adopt(table, tone, figures_percent(cost.value, true));
        table_adopt(table, TONE_PLAIN, figures_percent_range(cost, true));
    }
    table_adopt(table, tone,
                xformat("%s%s", stats_verdict_names[judgement->verdict],
                        report_is_verified(report, comparison) ? "" : ", not verified"));
}

/* Beside the headline: what else the user asked for, and CPU time, which noise disturbs less. */
static bool is_shown_beside(const struct plan *plan, size_t metric)
{
    const char *name = plan->metrics[metric].name;

    return metric != plan->headline &&
           (plan->metrics[metric].regex ||
            (!plan->workload && (text_equal(name, "cpu") || text_equal(name, "wall"))));
}

static void add_cell(struct table *table, const struct report *report, size_t cell)
{
    const struct plan *plan = report->plan;
    const char *unit = plan->metrics[plan->headline].unit;
    struct interval center = report_center(report, cell, plan->headline);

    for (size_t axis = 0; axis < plan->axis_count; axis++)
        table_add(table, TONE_PLAIN, plan_value(plan, cell, axis));
    table_adopt(table, TONE_PLAIN, units_value(center.value, unit));
    if (!plan_factor_count(plan)) {
        table_adopt(table, TONE_PLAIN, figures_value_range(center, unit));
    } else if (report->cell_comparisons[cell] == NOT_FOUND) {
        table_add(table, TONE_PLAIN, "");
        table_add(table, TONE_PLAIN, "");
        table_add(table, TONE_FAINT, stats_verdict_names[VERDICT_BASELINE]);
    } else {
        add_cost(table, report, report->cell_comparisons[cell]);
    }
    for (size_t metric = 0; metric < plan->metric_count; metric++)
        if (is_shown_beside(plan, metric))
            table_adopt(
                table, TONE_FAINT,
                units_value(report_center(report, cell, metric).value, plan->metrics[metric].unit));
}

static void add_cells(const struct report *report, const struct style *style, struct buffer *out)
{
    const struct plan *plan = report->plan;
    SCOPED(table) table = {0};

    for (size_t axis = 0; axis < plan->axis_count; axis++)
        table_add_column(&table, plan->axes[axis].name, COLUMN_LEFT);
    table_add_column(&table, plan->metrics[plan->headline].name, COLUMN_RIGHT);
    if (plan_factor_count(plan))
        add_cost_columns(&table, plan);
    else
        table_add_column(&table, "95% interval", COLUMN_RIGHT);
    for (size_t metric = 0; metric < plan->metric_count; metric++)
        if (is_shown_beside(plan, metric))
            table_add_column(&table, plan->metrics[metric].name, COLUMN_RIGHT | COLUMN_OPTIONAL);
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        if (!report->result->cells[cell].skipped)
            add_cell(&table, report, cell);
    table_render(&table, style, out);
}

static char *name_comparison(const struct plan *plan, const struct comparison *one)
{
    size_t cell = one->terms[0].cell;
    struct buffer name = {0};

    for (size_t i = 0; i < (one->kind == COMPARE_INTERACTION ? 2U : 1U); i++)
        buffer_format(&name, "%s%s=%s", i ? " with " : "", plan->axes[one->axes[i]].name,
                      plan_value(plan, cell, one->axes[i]));
    return buffer_take(&name);
}

static void add_comparisons(const struct report *report, enum comparison_kind kind,
                            const struct style *style, struct buffer *out)
{
    const struct plan *plan = report->plan;
    SCOPED(table) table = {0};

    for (size_t axis = 0; axis < plan_param_count(plan); axis++)
        table_add_column(&table, plan->axes[axis].name, COLUMN_LEFT);
    table_add_column(&table, kind == COMPARE_EFFECT ? "effect" : "interaction", COLUMN_LEFT);
    add_cost_columns(&table, plan);
    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct comparison *one = &report->comparisons.items[i];

        if (one->kind != kind)
            continue;
        for (size_t axis = 0; axis < plan_param_count(plan); axis++)
            table_add(&table, TONE_PLAIN, plan_value(plan, one->terms[0].cell, axis));
        table_adopt(&table, TONE_PLAIN, name_comparison(plan, one));
        add_cost(&table, report, i);
    }
    if (!table.entry_count)
        return;
    buffer_add_text(out, "\n");
    layout_paragraph(out, style, TONE_PLAIN, 0, "%s",
                     kind == COMPARE_EFFECT ? "Each factor, averaged over the others:"
                                            : "What two cost together, beyond each on its own:");
    table_render(&table, style, out);
}

/* Whether the sweep's table, which counts from ssbd=off, has the plan's baseline. */
static bool shows_sweep(const struct report *report, const struct toggle *toggle)
{
    return toggle->point_count && report->cell_comparisons[toggle->points[0].off] == NOT_FOUND &&
           report->plan->headline == toggle->total_metric;
}

static void add_tables(const struct report *report, const struct style *style, struct buffer *out)
{
    SCOPED(toggle) toggle = {0};

    toggle_analyse(report, &toggle);
    if (shows_sweep(report, &toggle))
        toggle_to_text(report, &toggle, style, out);
    else
        add_cells(report, style, out);
    if (plan_factor_count(report->plan) > 1) {
        add_comparisons(report, COMPARE_EFFECT, style, out);
        add_comparisons(report, COMPARE_INTERACTION, style, out);
    }
    buffer_add_text(out, "\n");
}

void report_to_text(const struct report *report, const struct style *style, bool with_warnings,
                    struct buffer *out)
{
    OWNED_MEMORY char *sentence = sentence_closing(report);

    add_heading(report, style, out);
    if (report->result->blocks)
        add_tables(report, style, out);

    size_t before_notes = out->length;
    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        OWNED_MEMORY char *name = plan_cell_name(report->plan, cell, AXES_ALL);

        if (report->result->cells[cell].skipped)
            layout_paragraph(out, style, TONE_NOTICE, 2, "skipped %s: %s", name,
                             report->result->cells[cell].skipped);
    }
    for (size_t i = 0; with_warnings && i < report->warnings.count; i++)
        layout_paragraph(out, style, TONE_NOTICE, 2, "warning: %s", report->warnings.items[i]);
    if (out->length > before_notes)
        buffer_add_text(out, "\n");
    layout_paragraph(out, style, TONE_STRONG, 0, "%s", sentence);
}
