#include "report/layout.h"

#include <stdlib.h>

#include "base/text.h"

#define GAP 2
/* A last column of prose wraps, as long as it keeps this much room. */
#define NARROWEST_PROSE 30

static void add_toned(struct buffer *out, const struct style *style, enum tone tone,
                      const char *text, size_t length)
{
    static const char *const codes[] = {
        [TONE_STRONG] = "1", [TONE_FAINT] = "2",   [TONE_BAD] = "31",
        [TONE_GOOD] = "32",  [TONE_NOTICE] = "33",
    };
    bool coloured = style->colour && tone != TONE_PLAIN && length;

    if (coloured)
        buffer_format(out, "\033[%sm", codes[tone]);
    buffer_add(out, text, length);
    if (coloured)
        buffer_add_text(out, "\033[0m");
}

/* How many bytes go on a line of `room` columns: whole words, unless one is longer than that. */
static size_t fit(const char *text, size_t room)
{
    size_t last_space = 0;
    size_t at = 0;

    for (size_t used = 0; text[at];) {
        char letter[5] = {text[at]};
        size_t size = 1;

        for (; size < 4 && (text[at + size] & 0xc0) == 0x80; size++)
            letter[size] = text[at + size];
        if (text[at] == ' ')
            last_space = at;
        used += text_width(letter);
        if (used > room && at)
            return last_space ? last_space : at;
        at += size;
    }
    return at;
}

static void add_wrapped(struct buffer *out, const struct style *style, enum tone tone,
                        const char *text, size_t column, size_t indent)
{
    for (;; column = indent) {
        size_t length = style->width > column ? fit(text, style->width - column) : strlen(text);

        add_toned(out, style, tone, text, length);
        text += length + strspn(text + length, " ");
        if (!*text)
            return;
        buffer_add_text(out, "\n");
        buffer_add_repeated(out, ' ', indent);
    }
}

void layout_paragraph(struct buffer *out, const struct style *style, enum tone tone, size_t indent,
                      const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    text_make_printable(text, strlen(text), false);
    add_wrapped(out, style, tone, text, 0, indent);
    buffer_add_text(out, "\n");
}

void table_add_column(struct table *table, const char *title, unsigned flags)
{
    *APPEND(table->columns, table->column_count) =
        (struct column){text_printable(title), flags & COLUMN_RIGHT, flags & COLUMN_OPTIONAL};
}

void table_adopt(struct table *table, enum tone tone, char *text)
{
    text_make_printable(text, strlen(text), false);
    *APPEND(table->entries, table->entry_count) = (struct entry){text, tone};
}

void table_add(struct table *table, enum tone tone, const char *text)
{
    table_adopt(table, tone, xstrdup(text));
}

/* Row 0 is the titles. */
static struct entry entry_at(const struct table *table, size_t row, size_t column)
{
    if (!row)
        return (struct entry){table->columns[column].title, TONE_STRONG};
    return table->entries[(row - 1) * table->column_count + column];
}

static size_t row_count(const struct table *table)
{
    return 1 + table->entry_count / table->column_count;
}

/* Gives a column that is left out the width 0. Returns whether the rest fits. */
static bool choose_widths(const struct table *table, size_t limit, size_t *widths)
{
    size_t last = table->column_count - 1;
    size_t total = 0;

    for (size_t column = 0; column <= last; column++) {
        for (size_t row = 0; row < row_count(table); row++) {
            size_t width = text_width(entry_at(table, row, column).text);

            widths[column] = width > widths[column] ? width : widths[column];
        }
        total += widths[column] + (column ? GAP : 0);
    }
    for (size_t column = last; limit && total > limit && column; column--) {
        if (!table->columns[column].optional)
            continue;
        total -= widths[column] + GAP;
        widths[column] = 0;
    }
    return !limit || total <= limit ||
           (!table->columns[last].right && total - widths[last] + NARROWEST_PROSE <= limit);
}

static void render_row(const struct table *table, size_t row, const size_t *widths,
                       const struct style *style, struct buffer *out)
{
    size_t start = 0;
    size_t written = 0;

    for (size_t column = 0; column < table->column_count; column++) {
        struct entry entry = entry_at(table, row, column);
        size_t width = text_width(entry.text);

        if (!widths[column])
            continue;
        if (width) {
            size_t at = start + (table->columns[column].right ? widths[column] - width : 0);

            buffer_add_repeated(out, ' ', at - written);
            add_wrapped(out, style, entry.tone, entry.text, at, at);
            written = at + width;
        }
        start += widths[column] + GAP;
    }
    buffer_add_text(out, "\n");
}

static void render_stacked(const struct table *table, size_t row, const struct style *style,
                           struct buffer *out)
{
    for (size_t column = 0; column < table->column_count; column++) {
        struct entry entry = entry_at(table, row, column);
        const char *title = table->columns[column].title;

        if (*entry.text && !table->columns[column].optional)
            layout_paragraph(out, style, entry.tone, 4, "%s%s%s%s", column ? "  " : "", title,
                             *title ? ": " : "", entry.text);
    }
}

void table_render(const struct table *table, const struct style *style, struct buffer *out)
{
    OWNED_MEMORY size_t *widths = xcalloc(table->column_count, sizeof(size_t));
    bool fits = choose_widths(table, style->width, widths);

    for (size_t row = 0; row < row_count(table); row++) {
        if (fits)
            render_row(table, row, widths, style, out);
        else if (row)
            render_stacked(table, row, style, out);
    }
}

void table_clear(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        free(table->columns[i].title);
    for (size_t i = 0; i < table->entry_count; i++)
        free(table->entries[i].text);
    free(table->columns);
    free(table->entries);
    *table = (struct table){0};
}
