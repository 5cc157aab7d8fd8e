/* A table's contents, whatever the format. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "render/figures.h"
#include "render/layout.h"

/* Keeps the scale finite. */
#define LONGEST_BAR 1e9

void table_add_column(struct table *table, const char *title, unsigned flags)
{
    *APPEND(table->columns, table->column_count) = (struct column){text_printable(title), flags};
}

void table_add_columns(struct table *table, const char *const *titles, unsigned flags)
{
    for (; *titles; titles++)
        table_add_column(table, *titles, flags);
}

void table_adopt_heat(struct table *table, enum tone tone, char *text, char *detail, double heat)
{
    text_make_printable(text, strlen(text), false);
    if (detail)
        text_make_printable(detail, strlen(detail), false);
    *APPEND(table->entries, table->entry_count) = (struct entry){
        .text = text,
        .detail = detail,
        .tone = tone,
        .bar = {NAN, NAN, NAN},
        .heat = isnan(heat) ? 0 : fmax(-1, fmin(1, heat)),
    };
}

void table_adopt(struct table *table, enum tone tone, char *text)
{
    table_adopt_heat(table, tone, text, NULL, 0);
}

void table_add(struct table *table, enum tone tone, const char *text)
{
    table_adopt(table, tone, xstrdup(text));
}

void table_add_percent(struct table *table, enum tone tone, struct interval fraction,
                       bool with_sign)
{
    table_adopt_heat(table, tone, figures_percent(fraction.value, with_sign),
                     isnan(fraction.low) ? NULL : figures_percent_range(fraction, with_sign), 0);
}

void table_add_bar(struct table *table, enum tone tone, struct interval fraction)
{
    table_add(table, tone, "");
    table->entries[table->entry_count - 1].bar = fraction;
}

size_t table_row_count(const struct table *table)
{
    return table->column_count ? table->entry_count / table->column_count : 0;
}

const struct entry *table_entry(const struct table *table, size_t row, size_t column)
{
    return &table->entries[row * table->column_count + column];
}

bool table_shows_column(const struct table *table, size_t column)
{
    bool shown = !(table->columns[column].flags & COLUMN_IF_FILLED);

    for (size_t row = 0; row < table_row_count(table) && !shown; row++)
        shown = *table_entry(table, row, column)->text != '\0';
    return shown;
}

char *table_entry_text(const struct entry *entry)
{
    return entry->detail ? xformat("%s (%s)", entry->text, entry->detail) : xstrdup(entry->text);
}

struct interval table_bar_scale(const struct table *table, size_t column)
{
    struct interval scale = {0};

    for (size_t row = 0; row < table_row_count(table); row++) {
        struct interval bar = table_entry(table, row, column)->bar;

        if (!isfinite(bar.value))
            continue;
        scale.low = fmin(scale.low, fmin(bar.value, bar.low));
        scale.high = fmax(scale.high, fmax(bar.value, bar.high));
    }
    scale.low = fmax(scale.low, -LONGEST_BAR);
    scale.high = fmax(fmin(scale.high, LONGEST_BAR), scale.low + 0.01);
    return scale;
}

void table_clear(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        free(table->columns[i].title);
    for (size_t i = 0; i < table->entry_count; i++) {
        free(table->entries[i].text);
        free(table->entries[i].detail);
    }
    free(table->columns);
    free(table->entries);
    *table = (struct table){0};
}
