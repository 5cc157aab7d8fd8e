/* A document as one page. */
#include <math.h>

#include "base/text.h"
#include "report/document/canvas.h"
#include "report/document/document.h"
#include "report/document/markup.h"
#include "report/document/page_style.h"

/* In pixels. A plot is drawn twice, since one that shrank to a phone could not be read. */
#define WIDE_PLOT 840.0
#define NARROW_PLOT 340.0
#define TABLE_FONT 14.0
#define CELL_PADDING 12.0
#define NARROWEST_BARS 120.0
#define NARROWEST_PROSE 170.0

#define PAGE_BUDGET ((size_t)1200 << 10)
#define ENTRY_BYTES 100

static const char *const tone_classes[] = {
    [TONE_PLAIN] = "",   [TONE_STRONG] = " strong", [TONE_FAINT] = " faint",
    [TONE_BAD] = " bad", [TONE_GOOD] = " good",     [TONE_NOTICE] = " notice",
};

static double entry_width(const struct entry *entry, unsigned flags)
{
    double width = flags & COLUMN_CODE ? 8 * (double)text_width(entry->text)
                                       : canvas_text_width(entry->text) * TABLE_FONT / CANVAS_FONT;

    return fmax(flags & COLUMN_KEY ? 1.12 * width : width, canvas_text_width(entry->detail ?: ""));
}

static bool is_prose(const struct entry *entry, unsigned flags)
{
    return !(flags & COLUMN_RIGHT) && entry_width(entry, flags) > NARROWEST_PROSE;
}

static double column_width(const struct table *table, size_t column)
{
    unsigned flags = table->columns[column].flags;
    SCOPED(strlist) words = {0};
    double width = flags & COLUMN_BARS ? NARROWEST_BARS : 0;

    strlist_split(&words, table->columns[column].title, " ");
    for (size_t i = 0; i < words.count; i++)
        width = fmax(width, 1.2 * canvas_text_width(words.items[i]));
    for (size_t row = 0; row < table_row_count(table); row++) {
        const struct entry *entry = table_entry(table, row, column);

        width = fmax(width, is_prose(entry, flags) ? NARROWEST_PROSE : entry_width(entry, flags));
    }
    return width;
}

static double percent_along(struct interval scale, double value)
{
    return 100 * (fmin(fmax(value, scale.low), scale.high) - scale.low) / (scale.high - scale.low);
}

static void add_span(struct buffer *out, char tag, struct interval scale, double from, double to)
{
    double left = percent_along(scale, fmin(from, to));

    buffer_format(out, "<%c style=\"left:%.1f%%;width:%.1f%%\"></%c>", tag, left,
                  percent_along(scale, fmax(from, to)) - left, tag);
}

static void add_bar(struct buffer *out, const struct entry *entry, struct interval scale)
{
    buffer_format(out, "<td class=\"bars%s\">", tone_classes[entry->tone]);
    if (isfinite(entry->bar.value)) {
        buffer_add_text(out, "<div>");
        add_span(out, 'b', scale, 0, entry->bar.value);
        add_span(out, 'u', scale, 0, 0);
        if (entry->bar.low <= entry->bar.high)
            add_span(out, 'i', scale, entry->bar.low, entry->bar.high);
        buffer_add_text(out, "</div>");
    }
    buffer_add_text(out, "</td>");
}

static void add_entry(struct buffer *out, const struct column *column, const struct entry *entry)
{
    unsigned flags = column->flags;

    buffer_format(out, "<td class=\"%s%s%s%s%s\"",
                  flags & COLUMN_RIGHT     ? "right"
                  : is_prose(entry, flags) ? "prose long"
                                           : "short",
                  flags & COLUMN_KEY ? " key" : "", flags & COLUMN_CODE ? " code" : "",
                  entry->heat != 0 ? " heat" : "", tone_classes[entry->tone]);
    if (entry->heat != 0)
        buffer_format(out, " style=\"background:rgba(%s,%.2f)\"",
                      entry->heat > 0 ? "236,107,54" : "26,158,119", 0.55 * fabs(entry->heat));
    if (*column->title && *entry->text)
        markup_add(out, " data-title=\"", column->title, "\"");
    markup_add(out, ">", entry->text, "");
    if (entry->detail)
        markup_add(out, "<small>", entry->detail, "</small>");
    buffer_add_text(out, "</td>");
}

static void add_titles(struct buffer *out, const struct table *table, const bool *shown)
{
    SCOPED(buffer) row = {0};
    bool any = false;

    for (size_t i = 0; i < table->column_count; i++) {
        if (!shown[i])
            continue;
        markup_add(&row, table->columns[i].flags & COLUMN_RIGHT ? "<th class=\"right\">" : "<th>",
                   table->columns[i].title, "</th>");
        any |= *table->columns[i].title != '\0';
    }
    if (any)
        buffer_format(out, "<thead><tr>%s</tr></thead>", row.data);
}

/* A page stays one that a browser opens and a mail carries. */
static size_t rows_to_show(const struct buffer *out, const struct table *table)
{
    size_t room = out->length < PAGE_BUDGET ? (PAGE_BUDGET - out->length) / 3 : 0;
    size_t most = 4 + room / ENTRY_BYTES / (table->column_count + 1);

    return table_row_count(table) < most ? table_row_count(table) : most;
}

static void add_table(struct buffer *out, const struct table *table)
{
    size_t rows = rows_to_show(out, table);
    OWNED_MEMORY struct interval *scales = xcalloc(table->column_count, sizeof(*scales));
    OWNED_MEMORY bool *shown = xcalloc(table->column_count, sizeof(bool));
    double width = 0;
    bool has_bars = false;

    for (size_t column = 0; column < table->column_count; column++) {
        shown[column] = table_shows_column(table, column);
 width += shown[column] ? column_width(table, column) + CELL_PADDING : 0;
        scales[column] = table_bar_scale(table, column);
        has_bars |= (table->columns[column].flags & COLUMN_BARS) != 0;
    }
    /* Beyond a phone's width, cells have more padding. */
    width += width > 480 ? 8 * (double)table->column_count : 0;
    buffer_format(out, "<table class=\"%s%s\">", page_style_table_class(width),
                  has_bars ? " full" : "");
    add_titles(out, table, shown);
    buffer_add_text(out, "<tbody>\n");
    for (size_t row = 0; row < rows; row++) {
        buffer_add_text(out, "<tr>");
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].flags & COLUMN_BARS)
                add_bar(out, table_entry(table, row, column), scales[column]);
            else if (shown[column])
                add_entry(out, &table->columns[column], table_entry(table, row, column));
        buffer_add_text(out, "</tr>\n");
    }
    buffer_add_text(out, "</tbody></table>");
    if (rows < table_row_count(table))
        buffer_format(out, "<p class=\"faint\">%zu more rows are left out; the other formats have them.</p>",
                      table_row_count(table) - rows);
}

static void add_plot(struct buffer *out, const struct part *part, const char *class, double width)
{
    SCOPED(canvas) canvas = {.width = width};

    canvas_draw_plot(&canvas, &part->plot);
    buffer_format(out,
                  "<svg class=\"%s\" viewBox=\"0 0 %.0f %.0f\" font-size=\"%.0f\" role=\"img\"",
                  class, width, canvas.y, CANVAS_FONT);
    markup_add(out, " aria-label=\"", part->text, "\">\n");
    buffer_format(out, "%s</svg>", buffer_text(&canvas.body));
}

static void add_figure(struct buffer *out, const struct part *part)
{
    buffer_add_text(out, "<figure>");
    if (*part->text)
        markup_add(out, "<figcaption>", part->text, "</figcaption>");
    if (part->kind == PART_TABLE) {
        add_table(out, &part->table);
    } else {
        add_plot(out, part, "wide", WIDE_PLOT);
        add_plot(out, part, "narrow", NARROW_PLOT);
    }
    buffer_add_text(out, "</figure>\n");
}

static void add_parts(struct buffer *out, const struct document *document)
{
    for (size_t i = 0; i < document->part_count; i++) {
        const struct part *part = document->parts[i];

        if (part->kind == PART_PARAGRAPH) {
            buffer_format(out, "<p class=\"text%s\">", tone_classes[part->tone]);
            markup_add(out, "", part->text, "</p>\n");
        } else if (part->kind == PART_CODE) {
            markup_add(out, "<pre>", part->text, "</pre>\n");
        } else if (part->kind != PART_SECTION) {
            add_figure(out, part);
        } else if (i + 1 < document->part_count && document->parts[i + 1]->kind != PART_SECTION) {
            buffer_format(out, "</section>\n<section%s>",
                          part->section == SECTION_NOTES ? " class=\"notes\"" : "");
            markup_add(out, "<h2>", part->text, "</h2>\n");
        }
    }
}

void document_to_html(const struct document *document, struct buffer *out)
{
    buffer_add_text(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                         "'none';style-src 'unsafe-inline';img-src data:\">\n"
                         "<link rel=\"icon\" href=\"data:,\">\n");
    markup_add(out, "<title>spectax: ", document->title, "</title>\n<style>\n");
    page_style_add(out);
    markup_add(out, "</style>\n</head>\n<body>\n<header>\n<p>spectax<span class=\"basis ",
               document->basis, "\">");
    markup_add(out, "", document->basis, "</span></p>\n");
    markup_add(out, "<h1>", document->finding, "</h1>\n");
    markup_add(out, "<pre>", document->title, "</pre>\n");
    for (size_t i = 0; i < document->byline.count; i++)
        markup_add(out, "<p>", document->byline.items[i], "</p>\n");
    buffer_add_text(out, "</header>\n<main>\n<section>\n");
    add_parts(out, document);
    buffer_add_text(out, "</section>\n</main>\n</body>\n</html>\n");
}
