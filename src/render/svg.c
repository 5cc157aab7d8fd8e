/* A document's main plot, with what it needs to be understood alone. */
#include "render/canvas.h"
#include "render/format.h"
#include "render/markup.h"

#define WIDTH 760.0
#define MARGIN 20.0

/* How well a part serves as the one picture. 0: not at all. */
static int merit(const struct part *part)
{
    if (part->kind == PART_PLOT)
        return part->plot.scatter ? 1 : 3;
    for (size_t column = 0; column < part->table.column_count; column++)
        if (part->table.columns[column].flags & COLUMN_BARS && table_row_count(&part->table))
            return 2;
    return 0;
}

static void draw_main_part(struct canvas *canvas, const struct document *document)
{
    const struct part *best = NULL;

    for (size_t i = 0; i < document->part_count; i++)
        if (merit(document->parts[i]) > (best ? merit(best) : 0))
            best = document->parts[i];
    if (!best)
        return;
    canvas_paragraph(canvas, false, best->text);
    canvas->y += CANVAS_LINE / 2;
    if (best->kind == PART_PLOT)
        canvas_draw_plot(canvas, &best->plot);
    else
        canvas_draw_bars(canvas, &best->table);
    canvas->y += CANVAS_LINE / 2;
}

static void render(const struct document *document, const struct style *style, struct buffer *out)
{
    SCOPED(canvas) canvas = {.width = WIDTH};

    (void)style;
    canvas_paragraph(&canvas, true, document->finding);
    if (document->gate)
        canvas_paragraph(&canvas, true, document->gate);
    canvas.y += CANVAS_LINE / 3;
    draw_main_part(&canvas, document);
    canvas_paragraph(&canvas, false, document->title);
    for (size_t i = 0; i < document->byline.count; i++)
        canvas_paragraph(&canvas, false, document->byline.items[i]);

    double width = WIDTH + 2 * MARGIN;
    double height = canvas.y + 2 * MARGIN;
    buffer_format(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
                  "viewBox=\"0 0 %.0f %.0f\" role=\"img\" color=\"#1c2128\" fill=\"currentColor\" "
                  "font-family=\"system-ui,sans-serif\" font-size=\"%.0f\">\n",
                  width, height, width, height, CANVAS_FONT);
    markup_add(out, "<title>", document->title, "</title>\n");
    buffer_format(out,
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                  "<g transform=\"translate(%.0f %.0f)\">\n%s</g>\n</svg>\n",
                  MARGIN, MARGIN, buffer_text(&canvas.body));
}

const struct format svg_format = {"svg", .render = render};
