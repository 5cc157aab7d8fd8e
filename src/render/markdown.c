/* A document for a ticket or a blog, in GitHub's Markdown. */
#include <ctype.h>

#include "base/text.h"
#include "render/format.h"

static bool is_inside_word(const char *start, const char *at)
{
    return at > start && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
}

/* Whether the letter would open a list, a rule or a heading, were the text to start a line. */
static bool opens_block(const char *start, const char *at)
{
    if (at == start)
        return strchr("+-=", *at) && !isdigit((unsigned char)at[1]);
    return strchr(".)", *at) && at == start + strspn(start, "0123456789") &&
           (at[1] == ' ' || !at[1]);
}

static bool opens_link(const char *start, const char *at)
{
    return text_after(at, "://") || (*at == '.' && at - start >= 3 && text_after(at - 3, "www"));
}

/* `before` and `after` are Markdown, and `text` is escaped. */
static void add_line(struct buffer *out, const char *before, const char *text, const char *after)
{
    OWNED_MEMORY char *printable = text_printable(text);
    const char *start = text_trim(printable);

    buffer_add_text(out, before);
    for (const char *at = start; *at; at++) {
        if (strchr("<>&", *at)) {
            buffer_add_text(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*[]|#~$@", *at) || (*at == '_' && !is_inside_word(start, at)) ||
            opens_block(start, at) || opens_link(start, at))
            buffer_add_text(out, "\\");
        buffer_add(out, at, 1);
    }
    buffer_add_text(out, after);
}

static void add_code(struct buffer *out, const char *text)
{
    size_t fence = 3;

    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        if (strspn(at, "`") >= fence)
            fence = strspn(at, "`") + 1;
    buffer_add_repeated(out, '`', fence);
    buffer_format(out, "\n%s\n", text);
    buffer_add_repeated(out, '`', fence);
    buffer_add_text(out, "\n");
}

static void add_table(struct buffer *out, const struct table *table)
{
    OWNED_MEMORY size_t *shown = NULL;
    size_t count = 0;

    for (size_t column = 0; column < table->column_count; column++)
        if (table_shows_column(table, column) && !(table->columns[column].flags & COLUMN_BARS))
            *APPEND(shown, count) = column;
    for (size_t i = 0; i < count; i++)
        add_line(out, "| ", table->columns[shown[i]].title, " ");
    buffer_add_text(out, "|\n");
    for (size_t i = 0; i < count; i++)
        buffer_add_text(out, table->columns[shown[i]].flags & COLUMN_RIGHT ? "| ---: " : "| --- ");
    buffer_add_text(out, "|\n");
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t i = 0; i < count; i++) {
            OWNED_MEMORY char *text = table_entry_text(table_entry(table, row, shown[i]));

            add_line(out, "| ", text, " ");
        }
        buffer_add_text(out, "|\n");
    }
}

static void add_part(struct buffer *out, const struct part *part)
{
    buffer_add_text(out, "\n");
    if (part->kind == PART_PARAGRAPH) {
        add_line(out, part->is_item || part->section == SECTION_NOTES ? "- " : "", part->text,
                 "\n");
    } else if (part->kind == PART_CODE) {
        add_code(out, part->text);
    } else {
        if (*part->text)
            add_line(out, "", part->text, ":\n\n");
        add_table(out, &part->table);
    }
}

static void render(const struct document *document, const struct style *style, struct buffer *out)
{
    const char *heading = NULL; /* waits for something to stand over */

    (void)style;
    add_line(out, "# ", document->title, "\n");
    if (*document->finding)
        add_line(out, "\n**", document->finding, "**\n");
    if (document->gate)
        add_line(out, "\n**", document->gate, "**\n");
    for (size_t i = 0; i < document->byline.count; i++)
        add_line(out, i ? "- " : "\n- ", document->byline.items[i], "\n");
    for (size_t i = 0; i < document->part_count; i++) {
        const struct part *part = document->parts[i];

        if (part->kind == PART_SECTION)
            heading = part->text;
        if (part->kind == PART_SECTION || part->kind == PART_PLOT)
            continue;
        if (heading)
            add_line(out, "\n## ", heading, "\n");
        heading = NULL;
        add_part(out, part);
    }
}

const struct format markdown_format = {"markdown", LIST("md"), .render = render};
