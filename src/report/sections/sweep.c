/* Lines over a parameter whose values are sizes. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "report/sections/sections.h"

#define MOST_LINES 16
#define SOLID_LINES 8
#define MOST_POINTS 200
#define MOST_TICKS 8
/* The ratio of the ends from which an axis is logarithmic. */
#define WIDE_SPAN 16

struct sweep {
    const struct report *report;
    size_t axis;
    bool is_numeric; /* else sizes with units, such as 128MB, which stay in their given order */
    double span;
    struct plot *plot; /* that is being drawn */
    bool lacks_lines;  /* it has more than can be drawn */
};

static double number_in(const char *text)
{
    char *end;
    double value = strtod(text, &end);

    return *text && !*end && isfinite(value) ? value : NAN;
}

static bool find_sweep(const struct report *report, struct sweep *sweep)
{
    size_t most = 1;

    for (size_t axis = 0; axis < plan_param_count(report->plan); axis++) {
        const struct strlist *values = &report->plan->axes[axis].values;
        double least = INFINITY;
        double greatest = -INFINITY;
        bool numeric = true;
        bool sizes = values->count > 2;

        for (size_t i = 0; i < values->count; i++) {
            double value = number_in(values->items[i]);

            numeric &= !isnan(value);
            sizes &= isdigit((unsigned char)values->items[i][0]) != 0;
            least = fmin(least, value);
            greatest = fmax(greatest, value);
        }
        if ((numeric || sizes) && values->count > most) {
            most = values->count;
            *sweep = (struct sweep){report, axis, numeric, .span = greatest / least};
        }
    }
    return most > 1;
}

static void begin_drawing(struct sweep *sweep, const char *caption, const char *y_title,
                          struct document *document)
{
    const struct axis *axis = &sweep->report->plan->axes[sweep->axis];
    bool log = sweep->is_numeric && isfinite(sweep->span) && sweep->span >= WIDE_SPAN;
    OWNED_MEMORY char *x_title = xformat("%s%s", axis->name, log ? " (log scale)" : "");

    sweep->plot = document_plot(document, caption, x_title, y_title);
    sweep->plot->x.log = log;
    sweep->plot->x.at_points = sweep->is_numeric && axis->values.count <= MOST_TICKS;
    if (!sweep->is_numeric)
        strlist_add_all(&sweep->plot->x.names, strlist_view(&axis->values));
}

/* The line is named by `lead` and by the cell's other values on these axes. */
static void add_point(struct sweep *sweep, const char *lead, enum axes axes, size_t cell,
                      struct interval y)
{
    const struct plan *plan = sweep->report->plan;
    SCOPED(buffer) name = {0};

    buffer_add_text(&name, lead);
    report_add_varied(&name, plan, cell, axes, sweep->axis);
    text_make_printable(name.data, name.length, false);

    size_t line = 0;
    while (line < sweep->plot->series_count &&
           !text_equal(sweep->plot->series[line].name, buffer_text(&name)))
        line++;
    if (line == MOST_LINES) {
        sweep->lacks_lines = true;
        return;
    }
    if (line == sweep->plot->series_count)
        plot_add_series(sweep->plot, buffer_text(&name))->dashed = line >= SOLID_LINES;
    plot_add_point(&sweep->plot->series[line],
                   sweep->is_numeric ? number_in(plan_value(plan, cell, sweep->axis))
                                     : (double)plan_cell(plan, cell)[sweep->axis],
                   y);
}

static int by_x(const void *left, const void *right)
{
    double a = ((const struct plot_point *)left)->x;
    double b = ((const struct plot_point *)right)->x;

    return (a > b) - (a < b);
}

static void finish_drawing(struct sweep *sweep)
{
    bool is_thinned = false;

    for (size_t i = 0; i < sweep->plot->series_count; i++) {
        struct plot_series *series = &sweep->plot->series[i];
        size_t count = series->point_count;

        if (count)
            qsort(series->points, count, sizeof(*series->points), by_x);
        if (count <= MOST_POINTS)
            continue;
        for (size_t kept = 0; kept < MOST_POINTS; kept++)
            series->points[kept] = series->points[kept * (count - 1) / (MOST_POINTS - 1)];
        series->point_count = MOST_POINTS;
        is_thinned = true;
    }
    if (sweep->lacks_lines || is_thinned)
        memory_replace(&sweep->plot->y_title,
                       xformat("%s (at most %d lines of %d points are drawn)", sweep->plot->y_title,
                               MOST_LINES, MOST_POINTS));
    sweep->lacks_lines = false;
}

static void draw_costs(struct sweep *sweep, struct document *document)
{
    const struct report *report = sweep->report;
    const struct plan *plan = report->plan;
    const struct metric *headline = report_headline(report);
    OWNED_MEMORY char *caption =
        xformat("The cost of each %s%s",
                plan_factor_count(plan) > 1 ? "factor, averaged over the others" : "level",
                report->has_intervals ? ", with 95% intervals" : "");

    begin_drawing(sweep, caption, columns_cost_title(headline), document);
    sweep->plot->y.unit = "%";
    sweep->plot->reference = 0;
    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct comparison *one = &report->comparisons.items[i];

        if (one->kind != COMPARE_EFFECT)
            continue;

        OWNED_MEMORY char *name = columns_comparison_name(plan, one);
        add_point(sweep, name, AXES_PARAMS, one->terms[0].cell,
                  stats_cost(report_judgement(report, i)->ratio, headline->better));
    }
    finish_drawing(sweep);
}

static void draw_means(struct sweep *sweep, struct document *document)
{
    const struct report *report = sweep->report;
    const struct plan *plan = report->plan;

    begin_drawing(sweep, "The mean of each configuration", report_headline(report)->name, document);
    sweep->plot->y.unit = report_headline(report)->unit;
    sweep->plot->y.log = sweep->plot->x.log;
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        if (report_shows_cell(report, cell))
            add_point(sweep, "", AXES_ALL, cell, report_center(report, cell, plan->headline));
    finish_drawing(sweep);
}

void section_sweep(const struct report *report, struct document *document)
{
    const struct plan *plan = report->plan;
    struct sweep sweep;

    if (!find_sweep(report, &sweep))
        return;

    OWNED_MEMORY char *title = xformat("Over %s", plan->axes[sweep.axis].name);
    document_section(document, SECTION_MAIN, title);
    if (report->deciding_count)
        draw_costs(&sweep, document);
    if (!report->deciding_count ||
        plan->cell_count <= SOLID_LINES * plan->axes[sweep.axis].values.count)
        draw_means(&sweep, document);
}
