/* A table in columns of text. */
#include <math.h>
#include <stdint.h>

#include "base/text.h"
#include "render/layout.h"

#define GAP 2
/* A last column of prose wraps, as long as it keeps this much room. */
#define NARROWEST_PROSE 30
#define NARROWEST_BARS 6
#define WIDEST_BARS 20

/* A table on its way out. A column that is left out has the width 0. */
struct grid {
    const struct table *table;
    const struct style *style;
    size_t *widths;
    struct interval *scales;
    bool details_below; /* on a line of their own, for want of room beside */
    bool is_piece;
};

static bool has_flag(const struct grid *grid, size_t column, unsigned flag)
{
    return grid->table->columns[column].flags & flag;
}

/* Solid as far as is sure, and shaded over the interval. */
static char *draw_bar(struct interval bar, struct interval scale, size_t width)
{
    double step = (scale.high - scale.low) / (double)(width - 1);
    long zero = lround(-scale.low / step);
    long from = lround(fmax(fmin(bar.low, bar.value), scale.low) / step);
    long to = lround(fmin(fmax(bar.high, bar.value), scale.high) / step);
    struct buffer text = {0};

    for (long at = -zero; at < (long)width - zero && (at <= to || at <= 0); at++) {
        bool sure = at > 0 ? at <= from : at >= to;
        bool reached = at > 0 || at >= from;

        buffer_add_text(&text, !at ? "│" : sure ? "█" : reached ? "░" : " ");
    }
    return buffer_take(&text);
}

/* Row 0 is the titles. */
static char *text_at(const struct grid *grid, size_t row, size_t column)
{
    const struct entry *entry = row ? table_entry(grid->table, row - 1, column) : NULL;

    if (entry && entry->detail && grid->details_below)
        return xstrdup(entry->text);
    if (!has_flag(grid, column, COLUMN_BARS))
        return entry ? table_entry_text(entry) : xstrdup(grid->table->columns[column].title);
    if (!entry || !grid->widths[column] || !isfinite(entry->bar.value))
        return xstrdup("");
    return draw_bar(entry->bar, grid->scales[column], grid->widths[column]);
}

static const char *detail_at(const struct grid *grid, size_t row, size_t column)
{
    return row && grid->details_below ? table_entry(grid->table, row - 1, column)->detail ?: ""
                                      : "";
}

static size_t total_width(const struct grid *grid)
{
    size_t total = 0;

    for (size_t column = 0; column < grid->table->column_count; column++)
        if (grid->widths[column])
            total += grid->widths[column] + (total ? GAP : 0);
    return total;
}

static void measure(struct grid *grid)
{
    for (size_t column = 0; column < grid->table->column_count; column++) {
        grid->widths[column] = 0;
        if (!table_shows_column(grid->table, column))
            continue;
        for (size_t row = 0; row <= table_row_count(grid->table); row++) {
            OWNED_MEMORY char *text = text_at(grid, row, column);
            size_t detail = text_width(detail_at(grid, row, column));
            size_t width = text_width(text) > detail ? text_width(text) : detail;

            grid->widths[column] = width > grid->widths[column] ? width : grid->widths[column];
        }
    }
}

/* Returns whether what it keeps fits. */
static bool choose_columns(struct grid *grid)
{
    size_t limit = grid->style->width ?: SIZE_MAX;
    size_t last = grid->table->column_count - 1;

    for (size_t column = last; total_width(grid) > limit && column; column--)
        if (has_flag(grid, column, COLUMN_OPTIONAL))
            grid->widths[column] = 0;
    for (size_t column = 0; column <= last; column++) {
        size_t used = total_width(grid) + GAP;

        if (!has_flag(grid, column, COLUMN_BARS) || used + NARROWEST_BARS > limit)
            continue;
        grid->widths[column] = limit - used < WIDEST_BARS ? limit - used : WIDEST_BARS;
        grid->scales[column] = table_bar_scale(grid->table, column);
    }
    return total_width(grid) <= limit ||
           (!has_flag(grid, last, COLUMN_RIGHT) && grid->widths[last] &&
            total_width(grid) - grid->widths[last] + NARROWEST_PROSE <= limit);
}

static void render_row(const struct grid *grid, size_t row, bool details, struct buffer *out)
{
    size_t start = 0;
    size_t written = 0;

    for (size_t column = 0; column < grid->table->column_count; column++) {
        if (!grid->widths[column])
            continue;

        OWNED_MEMORY char *text =
            details ? xstrdup(detail_at(grid, row, column)) : text_at(grid, row, column);
        size_t width = text_width(text);
        if (width) {
            size_t at =
                start + (has_flag(grid, column, COLUMN_RIGHT) ? grid->widths[column] - width : 0);
            enum tone tone = row ? table_entry(grid->table, row - 1, column)->tone : TONE_STRONG;

            buffer_add_repeated(out, ' ', at - written);
            layout_wrapped(out, grid->style, details ? TONE_FAINT : tone, text, at, at);
            written = at + width;
        }
        start += grid->widths[column] + GAP;
    }
    if (written)
        buffer_add_text(out, "\n");
}

/* A piece of a table may have nothing but the keys for some rows. */
static bool has_more_than_keys(const struct grid *grid, size_t row)
{
    for (size_t column = 0; column < grid->table->column_count; column++)
        if (grid->widths[column] && !has_flag(grid, column, COLUMN_KEY) &&
            *table_entry(grid->table, row, column)->text)
            return true;
    return false;
}

static void render_rows(const struct grid *grid, struct buffer *out)
{
    for (size_t row = 0; row <= table_row_count(grid->table); row++) {
        if (row && grid->is_piece && !has_more_than_keys(grid, row - 1))
            continue;
        render_row(grid, row, false, out);
        render_row(grid, row, true, out);
    }
}

/* As several tables, each with the key columns and as many others as fit. */
static bool render_in_pieces(const struct grid *whole, struct buffer *out)
{
    size_t count = whole->table->column_count;
    OWNED_MEMORY size_t *widths = xcalloc(count, sizeof(size_t));
    struct grid piece = *whole;
    size_t keys = 0;

    piece.widths = widths;
    piece.is_piece = true;
    for (; keys < count && has_flag(whole, keys, COLUMN_KEY); keys++)
        widths[keys] = whole->widths[keys];
    for (size_t column = keys; column < count; column++)
        if (total_width(&piece) + GAP + whole->widths[column] > whole->style->width)
            return false;
    if (!keys || keys == count)
        return false;
    for (size_t next = keys; next < count;) {
        if (next > keys)
            buffer_add_text(out, "\n");
        memset(widths + keys, 0, (count - keys) * sizeof(size_t));
        for (size_t used = total_width(&piece);
             next < count && used + GAP + whole->widths[next] <= whole->style->width; next++) {
            widths[next] = whole->widths[next];
            used += widths[next] ? GAP + widths[next] : 0;
        }
        render_rows(&piece, out);
    }
    return true;
}

static void render_stacked(const struct grid *grid, size_t row, struct buffer *out)
{
    for (size_t column = 0; column < grid->table->column_count; column++) {
        const struct entry *entry = table_entry(grid->table, row, column);
        const char *title = grid->table->columns[column].title;
        OWNED_MEMORY char *text = table_entry_text(entry);

        if (*text && !has_flag(grid, column, COLUMN_OPTIONAL))
            layout_paragraph(out, grid->style, entry->tone, 4, "%s%s%s%s", column ? "  " : "",
                             title, *title ? ": " : "", text);
    }
}

void table_render(const struct table *table, const struct style *style, struct buffer *out)
{
    OWNED_MEMORY size_t *widths = xcalloc(table->column_count, sizeof(size_t));
    OWNED_MEMORY struct interval *scales = xcalloc(table->column_count, sizeof(*scales));
    struct grid grid = {table, style, widths, scales, false, false};

    if (!table->column_count)
        return;
    measure(&grid);
    if (style->width && total_width(&grid) > style->width) {
        grid.details_below = true;
        measure(&grid);
    }
    if (choose_columns(&grid))
        render_rows(&grid, out);
    else if (!render_in_pieces(&grid, out))
        for (size_t row = 0; row < table_row_count(table); row++)
            render_stacked(&grid, row, out);
}
