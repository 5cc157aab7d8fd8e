/* A document as one page that loads nothing and runs nothing. */
#include "base/text.h"
#include "base/units.h"
#include "render/canvas.h"
#include "render/format.h"
#include "render/markup.h"

/* In pixels. A plot is drawn twice, since one that shrank to a phone could not be read. */
#define WIDE_PLOT 840.0
#define NARROW_PLOT 340.0
/* In bytes of prose. */
#define LONG_SUMMARY 2500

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

/* Tables of one kind, such as a matrix for each parameter value, may stand side by side. */
static bool are_panes(const struct part *one, const struct part *other)
{
    bool alike = one->kind == PART_TABLE && other->kind == PART_TABLE && *one->text &&
                 *other->text && one->table.column_count == other->table.column_count;

    for (size_t i = 0; alike && i < one->table.column_count; i++)
        alike = !(one->table.columns[i].flags & COLUMN_BARS) &&
                text_equal(one->table.columns[i].title, other->table.columns[i].title);
    return alike;
}

static void add_figure(struct buffer *out, const struct document *document, size_t at)
{
    const struct part *part = document->parts[at];
    bool is_pane = (at && are_panes(part, document->parts[at - 1])) ||
                   (at + 1 < document->part_count && are_panes(part, document->parts[at + 1]));

    buffer_add_text(out, is_pane ? "<figure class=\"pane\">" : "<figure>");
    if (*part->text)
        markup_add(out, "<figcaption>", part->text, "</figcaption>");
    if (part->kind == PART_TABLE) {
        html_add_table(out, &part->table);
    } else {
        add_plot(out, part, "wide", WIDE_PLOT);
        add_plot(out, part, "narrow", NARROW_PLOT);
    }
    buffer_add_text(out, "</figure>\n");
}

static void add_code(struct buffer *out, const char *text)
{
    SCOPED(strlist) lines = {0};

    strlist_split(&lines, text, "\n");
    buffer_add_text(out, "<pre>");
    for (size_t i = 0; i < lines.count; i++)
        markup_add(out, i ? "\n" : "", lines.items[i], "");
    buffer_add_text(out, "</pre>\n");
}

static void add_parts(struct buffer *out, const struct document *document)
{
    for (size_t i = 0; i < document->part_count; i++) {
        const struct part *part = document->parts[i];

        if (i && i == document->first_page_parts)
            buffer_add_text(out, "</section>\n<section class=\"after-summary\">");
        if (part->kind == PART_PARAGRAPH) {
            buffer_format(out, "<p class=\"text%s\">", page_style_tone_class(part->tone));
            markup_add(out, "", part->text, "</p>\n");
        } else if (part->kind == PART_CODE) {
            add_code(out, part->text);
        } else if (part->kind != PART_SECTION) {
            add_figure(out, document, i);
        } else if (i + 1 < document->part_count && document->parts[i + 1]->kind != PART_SECTION) {
            buffer_format(out, "</section>\n<section%s>",
                          part->section == SECTION_NOTES ? " class=\"notes\"" : "");
            markup_add(out, "<h2>", part->text, "</h2>\n");
        }
    }
}

/* The first sentence is the headline, and the rest qualifies it. */
static void add_finding(struct buffer *out, const char *finding)
{
    const char *rest = strstr(finding, ". ");
    OWNED_MEMORY char *news =
        xmemdup(finding, rest ? (size_t)(rest - finding) + 2 : strlen(finding));

    markup_add(out, "<h1>", news, "");
    if (rest)
        markup_add(out, "<span>", rest + 2, "</span>");
    buffer_add_text(out, "</h1>\n");
}

/* They stand far down the page, so its head tells of them. */
static void add_note_count(struct buffer *out, const struct document *document)
{
    size_t count = 0;

    for (size_t i = 0; i < document->part_count; i++)
        count += document->parts[i]->section == SECTION_NOTES &&
                 document->parts[i]->kind == PART_PARAGRAPH;
    if (count)
        buffer_format(out, "<p class=\"notice\">%zu warning%s below</p>\n", count,
                      units_plural(count));
}

/* One that fits its sheet only in smaller print. */
static bool has_long_summary(const struct document *document)
{
    size_t length = strlen(document->title) + strlen(document->finding);

    for (size_t i = 0; i < document->first_page_parts; i++)
        length += strlen(document->parts[i]->text);
    return document->first_page_parts && length > LONG_SUMMARY;
}

static void render(const struct document *document, const struct style *style, struct buffer *out)
{
    (void)style;
    buffer_add_text(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                         "'none';style-src 'unsafe-inline';img-src data:\">\n"
                         "<link rel=\"icon\" href=\"data:,\">\n");
    markup_add(out, "<title>spectax: ", document->title, "</title>\n<style>\n");
    page_style_add(out, document->first_page_parts);
    buffer_format(out, "</style>\n</head>\n<body%s>\n",
                  has_long_summary(document) ? " class=\"dense\"" : "");
    markup_add(out, "<header>\n<p>spectax<span class=\"basis ", document->basis, "\">");
    markup_add(out, "", document->basis, "</span></p>\n");
    if (*document->finding)
        add_finding(out, document->finding);
    if (document->gate)
        markup_add(out, "<p><strong>", document->gate, "</strong></p>\n");
    markup_add(out, "<pre>", document->title, "</pre>\n");
    for (size_t i = 0; i < document->byline.count; i++)
        markup_add(out, "<p>", document->byline.items[i], "</p>\n");
    add_note_count(out, document);
    buffer_add_text(out, "</header>\n<main>\n<section>\n");
    add_parts(out, document);
    buffer_add_text(out, "</section>\n</main>\n</body>\n</html>\n");
}

const struct format html_format = {"html", LIST("htm"), .render = render};
