/* Lines and dots over two axes. */
#include <math.h>

#include "render/canvas.h"

#define KEY_WIDTH 30.0
#define LABEL_GAP 8.0

/* Told apart on white and on black, and by most colour-blind readers. */
static const char *const colours[] = {"#2f7ed8", "#e8710a", "#1a9e77", "#d6409f",
                                      "#8e6bd8", "#b8960c", "#17a5c4", "#8b949e"};

struct frame {
    struct scale x;
    struct scale y;
    double left;
    double top;
    double width;
    double height;
};

static double x_of(const struct frame *frame, double value)
{
    return frame->left + frame->width * scale_place(&frame->x, value);
}

static double y_of(const struct frame *frame, double value)
{
    return frame->top + frame->height * (1 - scale_place(&frame->y, value));
}

static void widen(struct interval *range, double value)
{
    if (isfinite(value))
        *range = (struct interval){NAN, fmin(range->low, value), fmax(range->high, value)};
}

static void fit_scales(struct frame *frame, const struct plot *plot, double width)
{
    struct interval xs = {NAN, NAN, NAN};
    struct interval ys = {NAN, plot->reference, plot->reference};

    for (size_t i = 0; i < plot->series_count; i++) {
        for (size_t p = 0; p < plot->series[i].point_count; p++) {
            const struct plot_point *point = &plot->series[i].points[p];

            widen(&xs, point->x);
            widen(&ys, point->y.value);
            widen(&ys, point->y.low);
            widen(&ys, point->y.high);
        }
    }
    if (isnan(xs.low))
        xs = ys = (struct interval){0, 0, 1};
    scale_fit(&frame->x, &plot->x, xs.low, xs.high, (size_t)(width / 80));
    if (plot->x.at_points && plot->series_count)
        scale_tick_at_points(&frame->x, plot->series);
    scale_fit(&frame->y, &plot->y, ys.low, ys.high, 5);
}

static void open_series(struct canvas *canvas, const struct plot_series *series)
{
    buffer_format(&canvas->body,
                  "<g stroke=\"%s\" fill=\"none\" stroke-linecap=\"round\" "
                  "stroke-linejoin=\"round\">",
                  colours[series->colour % COUNT(colours)]);
}

static const char *line_style(const struct plot_series *series)
{
    return series->dashed ? "stroke-width=\"2\" stroke-dasharray=\"4 5\"" : "stroke-width=\"2\"";
}

static void draw_legend(struct canvas *canvas, const struct plot *plot)
{
    double x = 0;

    for (size_t i = 0; i < plot->series_count; i++) {
        const struct plot_series *series = &plot->series[i];
        double width = KEY_WIDTH + canvas_text_width(series->name);

        if (!*series->name)
            continue;
        if (x > 0 && x + width > canvas->width) {
            canvas->y += CANVAS_LINE;
            x = 0;
        }

        double y = canvas->y + CANVAS_LINE / 2;
        open_series(canvas, series);
        if (plot->scatter)
            buffer_format(&canvas->body, "<path d=\"M%.1f %.1fh0\" stroke-width=\"8\"/></g>",
                          x + 18, y);
        else
            buffer_format(&canvas->body, "<path d=\"M%.1f %.1fh22\" %s/></g>", x + 1, y,
                          line_style(series));
        canvas_text(canvas, x + KEY_WIDTH, y, "start", canvas->width - KEY_WIDTH, series->name);
        x += width + LABEL_GAP;
    }
    canvas->y += x > 0 ? CANVAS_LINE + 6 : 0;
}

static void draw_y_axis(struct canvas *canvas, struct frame *frame)
{
    const struct strlist *labels = &frame->y.labels;
    double last_y = INFINITY;

    for (size_t i = 0; i < labels->count; i++)
        frame->left = fmax(frame->left, canvas_text_width(labels->items[i]) + LABEL_GAP);
    frame->width = canvas->width - frame->left - 4;
    for (size_t i = 0; i < labels->count; i++) {
        double y = y_of(frame, frame->y.ticks[i]);

        canvas_rule(canvas, frame->left, y, frame->left + frame->width, y, 0.12);
        if (last_y - y < CANVAS_LINE)
            continue;
        canvas_text(canvas, frame->left - LABEL_GAP + 2, y, "end", frame->left, labels->items[i]);
        last_y = y;
    }
}

/* A label that would touch the one before it, or the edge, is left out. */
static void draw_x_axis(struct canvas *canvas, const struct frame *frame, const struct plot *plot)
{
    const struct strlist *labels = &frame->x.labels;
    double bottom = frame->top + frame->height;
    double room = fmax(60, frame->width / (double)(plot->x.names.count ?: 1) - LABEL_GAP);
    double free_from = 0;

    canvas_rule(canvas, frame->left, bottom, frame->left + frame->width, bottom, 0.45);
    for (size_t i = 0; i < labels->count; i++) {
        double x = x_of(frame, frame->x.ticks[i]);
        double half = fmin(room, canvas_text_width(labels->items[i])) / 2;
        double middle = fmin(x, canvas->width - half);

        if (middle - half < free_from || x - middle > half)
            continue;
        canvas_rule(canvas, x, bottom, x, bottom + 4, 0.45);
        canvas_text(canvas, middle, bottom + CANVAS_LINE - 2, "middle", room, labels->items[i]);
        free_from = middle + half + LABEL_GAP - 1;
    }
    canvas->y = bottom + 2 * CANVAS_LINE;
    canvas_text(canvas, frame->left + frame->width / 2, canvas->y, "middle", frame->width,
                plot->x_title);
    canvas->y += CANVAS_LINE * 2 / 3;
}

static void draw_series(struct canvas *canvas, const struct frame *frame, const struct plot *plot,
                        const struct plot_series *series)
{
    SCOPED(buffer) ranges = {0};
    SCOPED(buffer) line = {0};
    SCOPED(buffer) dots = {0};
    bool dense = plot->scatter && series->point_count > 60;

    for (size_t i = 0; i < series->point_count; i++) {
        const struct plot_point *point = &series->points[i];
        double x = x_of(frame, point->x);
        double y = y_of(frame, point->y.value);

        if (point->y.low < point->y.high)
            buffer_format(&ranges, "M%.1f %.1fV%.1f", x, y_of(frame, point->y.low),
                          y_of(frame, point->y.high));
        if (!plot->scatter)
            buffer_format(&line, "%c%.1f %.1f", i ? 'L' : 'M', x, y);
        buffer_format(&dots, "M%.1f %.1fh0", x, y);
    }
    open_series(canvas, series);
    if (ranges.length)
        buffer_format(&canvas->body, "<path d=\"%s\" stroke-width=\"%d\" opacity=\".3\"/>",
                      ranges.data, plot->scatter ? 1 : 5);
    if (line.length)
        buffer_format(&canvas->body, "<path d=\"%s\" %s/>", line.data, line_style(series));
    if (dots.length)
        buffer_format(&canvas->body, "<path d=\"%s\" stroke-width=\"%d\" opacity=\"%s\"/>",
                      dots.data, dense ? 3 : 6, plot->scatter ? ".8" : "1");
    buffer_add_text(&canvas->body, "</g>\n");
}

void canvas_draw_plot(struct canvas *canvas, const struct plot *plot)
{
    struct frame frame = {.height = plot->scatter || canvas->width < 500 ? 200 : 280};

    fit_scales(&frame, plot, canvas->width);
    draw_legend(canvas, plot);
    canvas_paragraph(canvas, false, plot->y_title);
    frame.top = canvas->y + CANVAS_LINE / 2;
    draw_y_axis(canvas, &frame);
    draw_x_axis(canvas, &frame, plot);
    if (!isnan(plot->reference))
        canvas_rule(canvas, frame.left, y_of(&frame, plot->reference), frame.left + frame.width,
                    y_of(&frame, plot->reference), 0.6);
    for (size_t i = 0; i < plot->series_count; i++)
        draw_series(canvas, &frame, plot, &plot->series[i]);
    scale_clear(&frame.x);
    scale_clear(&frame.y);
}
