#include "render/document.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

void document_begin(struct document *document, const char *title, const char *basis,
                    const char *finding)
{
    memory_replace(&document->title, text_printable(title));
    memory_replace(&document->basis, text_printable(basis));
    memory_replace(&document->finding, text_printable(finding));
}

static struct part *add_part(struct document *document, enum part_kind kind, const char *text)
{
    struct part *part = xcalloc(1, sizeof(*part));

    part->kind = kind;
    part->text = text_printable(text);
    if (document->part_count)
        part->section = document->parts[document->part_count - 1]->section;
    *(struct part **)memory_append(&document->parts, &document->part_count, sizeof(void *)) = part;
    return part;
}

void document_section(struct document *document, enum section_kind kind, const char *title)
{
    add_part(document, PART_SECTION, title)->section = kind;
}

void document_paragraph(struct document *document, enum tone tone, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    add_part(document, PART_PARAGRAPH, text)->tone = tone;
}

void document_item(struct document *document, enum tone tone, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    struct part *item = add_part(document, PART_PARAGRAPH, text);
    item->tone = tone;
    item->is_item = true;
}

void document_code(struct document *document, const char *text)
{
    add_part(document, PART_CODE, text);
}

void document_code_lines(struct document *document, const struct strlist *lines)
{
    struct part *part = add_part(document, PART_CODE, "");

    memory_replace(&part->text, strlist_join(lines, "\n"));
    text_make_printable(part->text, strlen(part->text), true);
}

void document_end_first_page(struct document *document)
{
    document->first_page_parts = document->part_count;
}

struct table *document_table(struct document *document, const char *caption)
{
    return &add_part(document, PART_TABLE, caption)->table;
}

struct plot *document_plot(struct document *document, const char *caption, const char *x_title,
                           const char *y_title)
{
    struct plot *plot = &add_part(document, PART_PLOT, caption)->plot;

    plot->x_title = text_printable(x_title);
    plot->y_title = text_printable(y_title);
    plot->reference = NAN;
    return plot;
}

struct plot_series *plot_add_series(struct plot *plot, const char *name)
{
    struct plot_series *series = APPEND(plot->series, plot->series_count);

    series->name = text_printable(name);
    series->colour = plot->series_count - 1;
    return series;
}

void plot_add_point(struct plot_series *series, double x, struct interval y)
{
    if (isfinite(x) && isfinite(y.value))
        *APPEND(series->points, series->point_count) = (struct plot_point){x, y};
}

static void part_free(struct part *part)
{
    table_clear(&part->table);
    for (size_t i = 0; i < part->plot.series_count; i++) {
        free(part->plot.series[i].name);
        free(part->plot.series[i].points);
    }
    free(part->plot.series);
    free(part->plot.x_title);
    free(part->plot.y_title);
    strlist_clear(&part->plot.x.names);
    free(part->text);
    free(part);
}

void document_move_parts(struct document *document, struct document *from)
{
    for (size_t i = 0; i < from->part_count; i++)
        *(struct part **)memory_append(&document->parts, &document->part_count, sizeof(void *)) =
            from->parts[i];
    from->part_count = 0;
}

void document_drop_empty_table(struct document *document)
{
    const struct part *last = document->parts[document->part_count - 1];

    if (last->kind == PART_TABLE && !last->table.entry_count)
        part_free(document->parts[--document->part_count]);
}

void document_clear(struct document *document)
{
    for (size_t i = 0; i < document->part_count; i++)
        part_free(document->parts[i]);
    free(document->parts);
    free(document->title);
    free(document->basis);
    free(document->finding);
    free(document->gate);
    strlist_clear(&document->byline);
    *document = (struct document){0};
}
