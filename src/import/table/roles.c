/* The role of each column of a table. */
#include <math.h>

#include "base/text.h"
#include "import/table/sheet.h"

#define MOST_LEVELS 100

static const char *unit_of(const char *name, enum better better)
{
    OWNED_MEMORY char *lower = text_lower(name);
    const char *const *endings =
        better == BETTER_LOWER
            ? LIST("_s", "(s)", "[s]", "_seconds", " seconds", "_sec", "(seconds)")
            : LIST("/s", "per_second", "per second", "per_sec", "/sec");
    bool known = text_index(better == BETTER_LOWER ? LIST("s", "seconds", "secs", "sec", "wall")
                                                   : LIST("tps", "qps", "rps", "iops"),
                            lower) >= 0;

    for (; *endings; endings++)
        known |= text_ends_with(lower, *endings);
    /* Megabytes a second are a rate, but not of single things. */
    if (strstr(lower, "b/s") || strstr(lower, "byte"))
        return "";
    return !known ? "" : better == BETTER_LOWER ? "s" : "1/s";
}

/* In the order of the options, since the first is the headline. */
static bool assign_metrics(struct sheet *sheet, const struct import_options *options,
                           struct error *err)
{
    const struct strlist *names = &sheet->header->fields;

    for (size_t i = 0; i < options->metrics.count; i++) {
        size_t place = strlist_find_any_case(names, options->metrics.items[i]);
        const char *name = names->items[place];
        struct column *column = &sheet->columns[place];
        enum better better = strlist_find_any_case(&options->rates, name) == NOT_FOUND
                                 ? BETTER_LOWER
                                 : BETTER_HIGHER;

        if (column->role == ROLE_METRIC)
            return fail(err, ERROR_USAGE, "the column '%s' is given twice", name);
        *column = (struct column){.role = ROLE_METRIC, .finest_step = INFINITY};
        if (!dataset_find_metric(sheet->dataset, name, unit_of(name, better), better,
                                 &column->index, err))
            return false;
        if (!i || (options->headline && strcasecmp(options->headline, name) == 0))
            sheet->headline = column->index;
    }
    return true;
}

static bool assign_levels(struct sheet *sheet, const struct strlist *levels, struct error *err)
{
    for (size_t i = 0; i < levels->count; i++) {
        size_t place = strlist_find_any_case(&sheet->header->fields, levels->items[i]);

        if (holds_values(&sheet->columns[place]))
            return fail(err, ERROR_USAGE, "the column '%s' is given twice", levels->items[i]);
        sheet->columns[place].role = ROLE_LEVEL;
    }
    if (levels->count > MOST_LEVELS)
        return fail(err, ERROR_USAGE, "there are more columns of levels than the limit of %d",
                    MOST_LEVELS);
    if (levels->count < 2)
        return true;
    if (!dataset_claim_axis(sheet->dataset, "level", &sheet->level_axis, err))
        return false;
    sheet->dataset->axes[sheet->level_axis].names_levels = true;
    return true;
}

static void assign_units(struct sheet *sheet, const struct import_options *options)
{
    const struct strlist *names = &sheet->header->fields;
    OWNED_MEMORY bool *is_axis = xcalloc(names->count, sizeof(bool));

    for (size_t i = 0; i < names->count; i++)
        is_axis[i] = !holds_values(&sheet->columns[i]) &&
                     strlist_find_any_case(&options->ignored, names->items[i]) == NOT_FOUND;
    for (size_t i = 0; i < names->count; i++) {
        if (!holds_values(&sheet->columns[i]))
            continue;

        size_t unit = unit_column_find(sheet->header, is_axis, i, options->metrics.count <= 1);
        if (unit != NOT_FOUND &&
            strlist_find_any_case(&options->params, names->items[unit]) != NOT_FOUND)
            unit = NOT_FOUND;
        sheet->columns[i].unit_column = unit;
        if (unit != NOT_FOUND)
            sheet->columns[unit].role = ROLE_UNIT;
    }
}

bool roles_assign(struct sheet *sheet, struct error *err)
{
    const struct import_options *options = &sheet->choice.columns;
    const struct strlist *names = &sheet->header->fields;

    sheet->columns = xcalloc(names->count, sizeof(*sheet->columns));
    sheet->decimal.columns = xcalloc(names->count, sizeof(struct magnitudes));
    sheet->decimal.column_count = names->count;
    if (!assign_metrics(sheet, options, err) || !assign_levels(sheet, &options->levels, err))
        return false;
    assign_units(sheet, options);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        struct column *column = &sheet->columns[i];

        if (!*name || holds_values(column) || column->role == ROLE_UNIT)
            continue;
        if (strlist_find_any_case(&options->ignored, name) != NOT_FOUND)
            column->role = ROLE_IGNORED;
        else if (strlist_find_any_case(names, name) != i)
            return fail(err, ERROR_USAGE, "two columns are called '%s'", name);
        else if (strcasecmp(options->block ?: "block", name) == 0 &&
                 strlist_find_any_case(&options->params, name) == NOT_FOUND)
            column->role = ROLE_BLOCK;
        else if (dataset_claim_axis(sheet->dataset, name, &column->index, err))
            column->role = ROLE_AXIS;
        else
            return false;
        if (column->role == ROLE_AXIS && sheet->choice.is_guessed) {
            sheet->dataset->axes[column->index].is_param |= strlist_has(&options->params, name);
            sheet->dataset->axes[column->index].is_guessed = true;
        }
    }
    return true;
}
