/* Tables and paragraphs that fit the terminal. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "stats/estimate.h"

struct style {
    size_t width; /* 0: unlimited */
    bool colour;
    bool ascii;
    bool in_full; /* show the sections of detail too */
};

enum tone {
    TONE_PLAIN,
    TONE_STRONG,
    TONE_FAINT,
    TONE_BAD,
    TONE_GOOD,
    TONE_NOTICE,
};

enum column_flags {
    COLUMN_LEFT = 0,
    COLUMN_RIGHT = 1 << 0,
    COLUMN_OPTIONAL = 1 << 1, /* the first to go when the table is too wide */
    COLUMN_KEY = 1 << 2,      /* names its row: a wide table is cut up, and each piece repeats it */
    COLUMN_BARS = 1 << 3,     /* holds table_add_bar's entries; in text it gets the room left */
    COLUMN_CODE = 1 << 4,     /* words to be typed, or a machine's own */
    COLUMN_IF_FILLED = 1 << 5, /* left out when all its entries are empty */
};

struct column {
    char *title;
    unsigned flags;
};

struct entry {
    char *text;
    char *detail; /* or NULL: a second, smaller line in a page; in brackets in text */
    enum tone tone;
    struct interval bar;
    double heat; /* the colour of its background: 1 is the highest cost, -1 the greatest gain */
};

/* Zero-initialise it, add the columns, then the entries row by row. */
struct table {
    struct column *columns;
    size_t column_count;
    struct entry *entries;
    size_t entry_count;
};

void table_add_column(struct table *table, const char *title, unsigned flags);
/* Several with the same flags. `titles` ends with NULL. */
void table_add_columns(struct table *table, const char *const *titles, unsigned flags);
void table_add(struct table *table, enum tone tone, const char *text);
/* Takes over `text`. */
void table_adopt(struct table *table, enum tone tone, char *text);
/* A fraction as a percentage, with its interval, if it has one, as the detail. */
void table_add_percent(struct table *table, enum tone tone, struct interval fraction,
                       bool with_sign);
/* A bar from zero to a fraction, with its interval. A column has one scale. NaN draws nothing. */
void table_add_bar(struct table *table, enum tone tone, struct interval fraction);
/* A cell of a heat map. Takes over `text` and `detail`, which may be NULL. */
void table_adopt_heat(struct table *table, enum tone tone, char *text, char *detail, double heat);
size_t table_row_count(const struct table *table);
const struct entry *table_entry(const struct table *table, size_t row, size_t column);
bool table_shows_column(const struct table *table, size_t column);
/* "text (detail)". */
char *table_entry_text(const struct entry *entry);
/* The ends of a column of bars. Zero lies between them, and they differ. */
struct interval table_bar_scale(const struct table *table, size_t column);
/* A table that cannot be made to fit becomes a paragraph for each row. */
void table_render(const struct table *table, const struct style *style, struct buffer *out);
void table_clear(struct table *table);

/* Wraps at the style's width, indents the lines after the first, and ends the line. */
void layout_paragraph(struct buffer *out, const struct style *style, enum tone tone, size_t indent,
                      const char *format, ...) PRINTF(5, 6);
/* An indented line that is meant to be pasted, and so is never wrapped. */
void layout_command(struct buffer *out, const struct style *style, const char *text);
/* As layout_paragraph, for printable text that starts at `column`. Does not end the line. */
void layout_wrapped(struct buffer *out, const struct style *style, enum tone tone, const char *text,
                    size_t column, size_t indent);
