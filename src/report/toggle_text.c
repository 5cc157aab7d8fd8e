#include "report/toggle_text.h"

#include <math.h>

#include "base/units.h"
#include "report/figures.h"

static void add_share(struct table *table, const struct report *report, size_t cell, size_t metric)
{
    size_t comparison = report->cell_comparisons[cell];
    struct interval ratio = report_finding(report, comparison, metric)->judgement.ratio;

    if (isfinite(ratio.high))
        table_adopt(table, TONE_PLAIN,
                    xformat("%.0f (%.0f-%.0f)", 100 * ratio.value, floor(100 * ratio.low),
                            ceil(100 * ratio.high)));
    else
        table_adopt(table, TONE_PLAIN, xformat("%.0f", 100 * ratio.value));
}

static void add_sweep(const struct report *report, const struct toggle *toggle,
                      const struct style *style, struct buffer *out)
{
    SCOPED(table) table = {0};

    table_add_column(&table, "work", COLUMN_RIGHT);
    table_add_column(&table, "turn, off", COLUMN_RIGHT | COLUMN_OPTIONAL);
    for (const char *const *title = LIST("work, one", "work, on", "total, one", "total, on");
         *title; title++)
        table_add_column(&table, *title, COLUMN_RIGHT);
    for (const struct sweep_point *point = toggle->points;
         point < toggle->points + toggle->point_count; point++) {
        table_adopt(&table, TONE_PLAIN, xformat("%.0f", point->work));
        table_adopt(
            &table, TONE_PLAIN,
            units_value(report_center(report, point->off, toggle->total_metric).value, "s"));
        add_share(&table, report, point->one, toggle->work_metric);
        add_share(&table, report, point->on, toggle->work_metric);
        add_share(&table, report, point->one, toggle->total_metric);
        add_share(&table, report, point->on, toggle->total_metric);
    }
    layout_paragraph(out, style, TONE_PLAIN, 0,
                     "Work time and total time against ssbd=off as 100%%, with 95%% intervals:");
    table_render(&table, style, out);
}

static char *say_break_even(const struct toggle *toggle)
{
    struct interval work = toggle->break_even;

    if (isnan(work.high))
        return xstrdup("No work length in this sweep shows that toggling pays for itself.");
    if (isnan(work.value) || isnan(work.low))
        return xformat("Toggling pays for itself at %.0f passes of work, and perhaps at fewer.",
                       work.high);

    OWNED_MEMORY char *time = units_value(toggle->break_even_s, "s");
    return xformat("Toggling pays for itself from about %.0f passes, or %s of work (%.0f to %.0f "
                   "passes).",
                   work.value, time, work.low, work.high);
}

void toggle_to_text(const struct report *report, const struct toggle *toggle,
                    const struct style *style, struct buffer *out)
{
    OWNED_MEMORY char *cost = units_value(toggle->cost_s.value, "s");
    OWNED_MEMORY char *range = figures_value_range(toggle->cost_s, "s");
    OWNED_MEMORY char *break_even = say_break_even(toggle);

    add_sweep(report, toggle, style, out);
    buffer_add_text(out, "\n");
    if (toggle->cost_s.low > 0)
        layout_paragraph(out, style, TONE_PLAIN, 0, "One toggle costs %s (%s).", cost, range);
    else
        layout_paragraph(out, style, TONE_PLAIN, 0, "One toggle's cost is lost in the noise (%s).",
                         isnan(toggle->cost_s.low) ? "no interval" : range);
    layout_paragraph(out, style, TONE_PLAIN, 0, "%s", break_even);
}
