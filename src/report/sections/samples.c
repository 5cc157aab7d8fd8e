/* The headline's raw samples in the order taken, so that drift shows. */
#include <math.h>

#include "report/sections/sections.h"

#define MOST_SERIES 8
/* In the whole plot. More samples are gathered into a mean with its least and its most. */
#define MOST_DOTS 2000

struct gathering {
    double x_sum;
    struct interval y; /* `value` is a sum */
    size_t count;
};

static void flush(struct plot_series *series, struct gathering *dot)
{
    if (!dot->count)
        return;
    dot->y.value /= (double)dot->count;
    plot_add_point(series, dot->x_sum / (double)dot->count, dot->y);
    *dot = (struct gathering){0};
}

static void gather(struct gathering *dot, double x, double y)
{
    dot->y.low = dot->count ? fmin(dot->y.low, y) : y;
    dot->y.high = dot->count ? fmax(dot->y.high, y) : y;
    dot->y.value += y;
    dot->x_sum += x;
    dot->count++;
}

static const char *say_order(const struct report *report)
{
    if (report->sides[0])
        return "round, before and then after";
    return result_is_imported(report->result) ? "sample, in the order imported"
                                              : "sample, in time order";
}

void section_samples(const struct report *report, struct document *document)
{
    const struct result *result = report->result;
    const struct plan *plan = report->plan;
    const struct metric *headline = report_headline(report);
    /* Among many cells, drift shows only when each is set against its own mean. */
    bool by_cell = plan->cell_count <= MOST_SERIES;
    size_t per_dot = (result->sample_count + MOST_DOTS - 1) / MOST_DOTS;
    OWNED_MEMORY double *means = xcalloc(plan->cell_count, sizeof(double));
    struct gathering dots[MOST_SERIES] = {0};

    if (!by_cell && result->sample_count <= plan->cell_count)
        return;

    OWNED_MEMORY char *caption =
        per_dot > 1
            ? xformat("A dot is the mean of %zu samples, and its line their range", per_dot)
            : xstrdup(
                  "A slope or a step in all configurations means that the machine's speed changed");
    OWNED_MEMORY char *y_title =
        xformat("%s%s", headline->name, by_cell ? "" : ", against the mean of its configuration");
    document_section(document, SECTION_DETAIL, "The samples");

    struct plot *plot = document_plot(document, caption, say_order(report), y_title);
    plot->scatter = true;
    plot->y = (struct plot_axis){.unit = by_cell ? headline->unit : "%", .log = by_cell};
    plot->reference = by_cell ? NAN : 0;
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        bool named = by_cell && !result->cells[cell].skipped;
        OWNED_MEMORY char *name = named ? plan_cell_name(plan, cell, AXES_ALL) : xstrdup("");

        means[cell] = report_center(report, cell, plan->headline).value;
        if (by_cell || !cell)
            plot_add_series(plot, name);
    }
    for (size_t i = 0; i < result->sample_count; i++) {
        const struct sample *sample = &result->samples[i];
        double value = result_sample_value(result, sample, plan->headline);
        size_t series = by_cell ? sample->cell : 0;

        if (!by_cell && !(means[sample->cell] > 0))
            continue;
        gather(&dots[series], (double)i + 1, by_cell ? value : value / means[sample->cell] - 1);
        if (dots[series].count == per_dot)
            flush(&plot->series[series], &dots[series]);
    }
    for (size_t series = 0; series < plot->series_count; series++)
        flush(&plot->series[series], &dots[series]);
}
