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
};

/* A plot in the making, with the names of its lines. */
struct drawing {
    struct plot *plot;
    struct strlist names;
    bool is_cut;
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
            *sweep = (struct sweep){report, axis, numeric, greatest / least};
        }
    }
    return most > 1;
}

static void begin_drawing(struct drawing *drawing, const struct sweep *sweep, const char *caption,
                          const char *y_title, struct document *document)
{
    const struct axis *axis = &sweep->report->plan->axes[sweep->axis];
    bool log = sweep->is_numeric && isfinite(sweep->span) && sweep->span >= WIDE_SPAN;
    OWNED_MEMORY char *x_title = xformat("%s%s", axis->name, log ? " (log scale)" : "");

    drawing->plot = document_plot(document, caption, x_title, y_title);
    drawing->plot->x.log = log;
    drawing->plot->x.at_points = sweep->is_numeric && axis->values.count <= MOST_TICKS;
    if (!sweep->is_numeric)
        strlist_add_all(&drawing->plot->x.names, strlist_view(&axis->values));
}

/* The line is named by `lead` and by the cell's other values on these axes. */
static void add_point(struct drawing *drawing, const struct sweep *sweep, const char *lead,
                      enum axes axes, size_t cell, struct interval y)
{
    const struct plan *plan = sweep->report->plan;
    SCOPED(buffer) name = {0};

    buffer_add_text(&name, lead);
    report_add_varied(&name, plan, cell, axes, sweep->axis);

    size_t line = strlist_find(&drawing->names, buffer_text(&name));
    if (line == NOT_FOUND && drawing->names.count < MOST_LINES) {
        line = drawing->names.count;
        strlist_add(&drawing->names, buffer_text(&name));
        plot_add_series(drawing->plot, buffer_text(&name))->dashed = line >= SOLID_LINES;
    }
    drawing->is_cut |= line == NOT_FOUND;
    if (line != NOT_FOUND)
        plot_add_point(&drawing->plot->series[line],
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

static void finish_drawing(struct drawing *drawing)
{
    bool is_thinned = false;

    for (size_t i = 0; i < drawing->plot->series_count; i++) {
        struct plot_series *series = &drawing->plot->series[i];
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
    if (drawing->is_cut || is_thinned)
        memory_replace(&drawing->plot->y_title,
                       xformat("%s (at most %d lines of %d points are drawn)",
                               drawing->plot->y_title, MOST_LINES, MOST_POINTS));
    strlist_clear(&drawing->names);
}

static void draw_costs(const struct sweep *sweep, struct document *document)
{
    const struct report *report = sweep->report;
    const struct plan *plan = report->plan;
    const struct metric *headline = report_headline(report);
    OWNED_MEMORY char *caption =
        xformat("The cost of each %s%s",
                plan_factor_count(plan) > 1 ? "factor, averaged over the others" : "level",
                report->has_intervals ? ", with 95% intervals" : "");
    struct drawing drawing = {0};

    begin_drawing(&drawing, sweep, caption, columns_cost_title(headline), document);
    drawing.plot->y.unit = "%";
    drawing.plot->reference = 0;
    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct comparison *one = &report->comparisons.items[i];

        if (one->kind != COMPARE_EFFECT)
            continue;

        OWNED_MEMORY char *name = columns_comparison_name(plan, one);
        add_point(&drawing, sweep, name, AXES_PARAMS, one->terms[0].cell,
                  stats_cost(report_judgement(report, i)->ratio, headline->better));
    }
    finish_drawing(&drawing);
}

static void draw_means(const struct sweep *sweep, struct document *document)
{
    const struct report *report = sweep->report;
    const struct plan *plan = report->plan;
    struct drawing drawing = {0};

    begin_drawing(&drawing, sweep, "The mean of each configuration", report_headline(report)->name,
                  document);
    drawing.plot->y.unit = report_headline(report)->unit;
    drawing.plot->y.log = drawing.plot->x.log;
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        if (report_shows_cell(report, cell))
            add_point(&drawing, sweep, "", AXES_ALL, cell,
                      report_center(report, cell, plan->headline));
    finish_drawing(&drawing);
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
