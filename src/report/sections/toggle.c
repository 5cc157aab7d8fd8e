/* pingpong's sweep: work time and total time, with one thread protected or both. */
#include <math.h>

#include "base/units.h"
#include "render/figures.h"
#include "report/sections/sections.h"
#include "report/toggle.h"

static const struct {
    const char *title;
    const char *legend;
    bool is_total;
    bool both;
} lines[] = {
    {"loop (one)", "loop time, SSBD on one thread", false, false},
    {"loop (both)", "loop time, SSBD on both threads", false, true},
    {"total (one)", "total time, SSBD on one thread", true, false},
    {"total (both)", "total time, SSBD on both threads", true, true},
};

static struct interval share_of(const struct report *report, const struct toggle *toggle,
                                size_t point, size_t line)
{
    size_t cell = lines[line].both ? toggle->points[point].on : toggle->points[point].one;
    size_t metric = lines[line].is_total ? toggle->total_metric : toggle->work_metric;

    return report_finding(report, report->cell_comparisons[cell], metric)->judgement.ratio;
}

static void add_plot(const struct report *report, const struct toggle *toggle,
                     struct document *document)
{
    struct plot *plot = document_plot(
        document,
        "Two threads take turns. With SSBD on one thread, it is toggled on every context switch",
        "loop iterations in a turn (log scale)", "time, with ssbd=off as 100%");

    plot->x.log = true;
    plot->y.unit = "%";
    plot->reference = 1;
    for (size_t line = 0; line < COUNT(lines); line++) {
        struct plot_series *series = plot_add_series(plot, lines[line].legend);

        series->colour = lines[line].both;
        series->dashed = !lines[line].is_total;
        for (size_t point = 0; point < toggle->point_count; point++)
            plot_add_point(series, toggle->points[point].work,
                           share_of(report, toggle, point, line));
    }
}

static char *say_share(struct interval ratio)
{
    if (!isfinite(ratio.high))
        return isfinite(ratio.value) ? xformat("%.0f%%", 100 * ratio.value) : xstrdup("-");
    if (!figures_is_useful(stats_cost(ratio, BETTER_LOWER)))
        return xformat("%.0f%% (too wide)", 100 * ratio.value);
    return xformat("%.0f%% (%.0f-%.0f)", 100 * ratio.value, floor(100 * ratio.low),
                   ceil(100 * ratio.high));
}

static void add_table(const struct report *report, const struct toggle *toggle,
                      struct document *document)
{
    struct table *table = document_table(
        document,
        "Each time with SSBD on for one thread or for both, as a percentage of that same time with "
        "SSBD off (95% intervals in brackets)");

    table_add_column(table, "work", COLUMN_RIGHT | COLUMN_KEY);
    table_add_column(table, "total (off)", COLUMN_RIGHT | COLUMN_OPTIONAL);
    for (size_t line = 0; line < COUNT(lines); line++)
        table_add_column(table, lines[line].title, COLUMN_RIGHT);
    for (size_t point = 0; point < toggle->point_count; point++) {
        size_t off = toggle->points[point].off;

        table_adopt(table, TONE_PLAIN, xformat("%.0f", toggle->points[point].work));
        table_adopt(table, TONE_PLAIN,
                    units_value(report_value(report, off, toggle->total_metric), "s"));
        for (size_t line = 0; line < COUNT(lines); line++)
            table_adopt(table, TONE_PLAIN, say_share(share_of(report, toggle, point, line)));
    }
}

static void say_break_even(const struct toggle *toggle, struct document *document)
{
    struct interval work = toggle->break_even;
    OWNED_MEMORY char *time = units_value(toggle->break_even_s, "s");

    if (isnan(work.high))
        document_paragraph(
            document, TONE_PLAIN,
            "At no value of work is SSBD on one thread clearly faster than SSBD on both.");
    else if (isnan(work.value) || isnan(work.low))
        document_paragraph(document, TONE_PLAIN,
                           "SSBD on one thread is faster than on both from work=%.0f upwards, and "
                           "perhaps below that.",
                           work.high);
    else
        document_paragraph(document, TONE_PLAIN,
                           "SSBD on one thread is faster than on both from about work=%.0f, which "
                           "takes %s (range: %.0f to %.0f).",
                           work.value, time, work.low, work.high);
}

/* The sweep counts from ssbd=off, so that must be the baseline. */
static bool applies(const struct report *report, const struct toggle *toggle)
{
    for (size_t point = 0; point < toggle->point_count; point++)
        if (report->cell_comparisons[toggle->points[point].off] != NOT_FOUND)
            return false;
    return toggle->point_count && report->plan->headline == toggle->total_metric;
}

bool section_toggle(const struct report *report, struct document *document)
{
    SCOPED(toggle) toggle = {0};

    toggle_analyse(report, &toggle);
    if (!applies(report, &toggle))
        return false;

    OWNED_MEMORY char *cost = units_value(toggle.cost_s.value, "s");
    OWNED_MEMORY char *range = figures_value_range(toggle.cost_s, "s");
    document_section(document, SECTION_MAIN, "Toggling SSBD");
    document_paragraph(document, TONE_PLAIN,
                       "Two threads take turns on one CPU. In each turn, a thread runs a loop of "
                       "'work' iterations and wakes the other thread. The loop time covers only "
                       "the loop. The total "
                       "time adds the context switch, and decides the verdict. With SSBD on for "
                       "only one thread, the "
                       "kernel must toggle it on every context switch.");
    add_plot(report, &toggle, document);
    add_table(report, &toggle, document);
    if (toggle.cost_s.low > 0)
        document_paragraph(document, TONE_PLAIN, "One toggle costs %s (95%% interval: %s).", cost,
                           range);
    else
        document_paragraph(document, TONE_PLAIN,
                           "The cost of one toggle is not clearly above zero (%s).",
                           isnan(toggle.cost_s.low) ? "no interval" : range);
    say_break_even(&toggle, document);
    return true;
}
