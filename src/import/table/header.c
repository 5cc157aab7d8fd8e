/* Finds the layout of a CSV file: its separator, its row of column names, and any unit columns. */
#include "base/text.h"
#include "import/table/table.h"
#include "reader/unit.h"

#define ROWS_SEARCHED 100
#define ROWS_SEARCHED_FOR_UNITS 10000

struct candidate {
    char separator;
    size_t line;
    size_t named;  /* how many of the user's columns it has */
    size_t filled; /* its fields that are text */
};

static struct candidate score_row(const struct records *records,
                                  const struct import_options *options)
{
    const struct strlist *named = options->levels.count ? &options->levels : &options->metrics;
    struct candidate candidate = {.separator = records->separator, .line = records->line};

    for (size_t i = 0; i < named->count; i++)
        candidate.named += strlist_find_any_case(&records->fields, named->items[i]) != NOT_FOUND;
    for (const char *const *field = strlist_view(&records->fields); *field; field++)
        candidate.filled += !field_is_missing(*field) && !field_is_quantity(*field);
    return candidate;
}

/* A single column is split at none of them, and then a comma in it is a decimal one. */
static struct candidate find_best(const char *text, const struct import_options *options)
{
    struct candidate best = {0};

    for (const char *separator = "\t;,|"; *separator; separator++) {
        SCOPED(records) records = {.at = text, .separator = *separator, .next_line = 1};

        for (size_t row = 0; row < ROWS_SEARCHED && records_next(&records); row++) {
            struct candidate candidate = score_row(&records, options);

            if (!records.has_open_quote &&
                (candidate.named > best.named ||
                 (candidate.named == best.named && candidate.filled > best.filled)))
                best = candidate;
        }
    }
    return best;
}

bool header_find(const char *text, const struct import_options *options, struct records *records,
                 struct error *err)
{
    struct candidate best = find_best(text, options);

    if (!best.line)
        return fail(err, ERROR_USAGE, "the file has no row of column names");
    *records = (struct records){.at = text, .separator = best.separator, .next_line = 1};
    while (records->line < best.line && records_next(records))
        continue;
    return true;
}

static bool is_unit_word(const char *name)
{
    return strcasecmp("unit", name) == 0 || strcasecmp("units", name) == 0;
}

/* "latency_unit" names its metric. A plain "unit" is that of the only one, or of its neighbour. */
static bool is_named_for(const struct strlist *names, size_t column, size_t metric,
                         bool is_only_metric)
{
    const char *name = names->items[column];
    size_t length = strlen(names->items[metric]);

    if (strncasecmp(name, names->items[metric], length) == 0 &&
        is_unit_word(name + length + strspn(name + length, " _-.")))
        return true;
    return is_unit_word(name) && (is_only_metric || column == metric + 1);
}

/* A column "unit" may also name systemd units that are compared, with the other levels equal. */
static bool holds_units(const struct records *header, const bool *is_axis, size_t column)
{
    SCOPED(records) row = records_after(header);
    OWNED_JSON json_t *units = json_object();
    bool is_compared = false;

    for (size_t count = 0; count < ROWS_SEARCHED_FOR_UNITS && records_next(&row); count++) {
        SCOPED(buffer) others = {0};

        if (column >= row.fields.count)
            continue;

        const char *text = row.fields.items[column];
        if (unit_is_known(text))
            return true;
        for (size_t i = 0; i < row.fields.count && i < header->fields.count; i++)
            if (is_axis[i] && i != column)
                buffer_format(&others, "%s\n", row.fields.items[i]);
        is_compared |= !text_equal(json_text_at(units, buffer_text(&others), text), text);
        json_object_set_new_nocheck(units, buffer_text(&others), json_string_nocheck(text));
    }
    return !is_compared;
}

size_t unit_column_find(const struct records *header, const bool *is_axis, size_t metric,
                        bool is_only_metric)
{
    for (size_t column = 0; column < header->fields.count; column++)
        if (is_axis[column] && is_named_for(&header->fields, column, metric, is_only_metric))
            return holds_units(header, is_axis, column) ? column : NOT_FOUND;
    return NOT_FOUND;
}
