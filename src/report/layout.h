/* Tables and paragraphs that fit the terminal. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

struct style {
    size_t width; /* 0: unlimited */
    bool colour;
};

enum tone {
    TONE_PLAIN,
    TONE_STRONG,
    TONE_FAINT,
    TONE_BAD,
    TONE_GOOD,
    TONE_NOTICE,
};

struct column {
    char *title;
    bool right;    /* aligned so */
    bool optional; /* the first to go when the table is too wide */
};

struct entry {
    char *text;
    enum tone tone;
};

/* Zero-initialise it, add the columns, then the entries row by row. */
struct table {
    struct column *columns;
    size_t column_count;
    struct entry *entries;
    size_t entry_count;
};

enum column_flags {
    COLUMN_LEFT = 0,
    COLUMN_RIGHT = 1 << 0,
    COLUMN_OPTIONAL = 1 << 1,
};

void table_add_column(struct table *table, const char *title, unsigned flags);
void table_add(struct table *table, enum tone tone, const char *text);
/* Takes over `text`. */
void table_adopt(struct table *table, enum tone tone, char *text);
/* A table that cannot be made to fit becomes a paragraph for each row. */
void table_render(const struct table *table, const struct style *style, struct buffer *out);
void table_clear(struct table *table);

/* Wraps at the style's width, indents the lines after the first, and ends the line. */
void layout_paragraph(struct buffer *out, const struct style *style, enum tone tone, size_t indent,
                      const char *format, ...) PRINTF(5, 6);
