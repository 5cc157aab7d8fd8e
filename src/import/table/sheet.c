/* The rows of a table. They are read twice: for the decimal mark, then for the values. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "import/measurement.h"
#include "import/names.h"
#include "import/table/sheet.h"

static void sheet_clear(struct sheet *sheet)
{
    survey_clear(&sheet->survey);
    import_options_clear(&sheet->choice.columns);
    free(sheet->columns);
    decimal_clear(&sheet->decimal);
}

/* Files that were joined repeat it. */
static bool is_header_again(const struct sheet *sheet, const struct records *row)
{
    bool same = row->fields.count == sheet->header->fields.count;

    for (size_t i = 0; same && i < row->fields.count; i++)
        same = text_equal(row->fields.items[i], sheet->header->fields.items[i]);
    return same;
}

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static bool has_split_number(const struct records *row)
{
    size_t count = row->fields.count;

    return count > 1 && is_digits(row->fields.items[count - 1]) &&
           is_digits(row->fields.items[count - 2]);
}

static bool check_shape(const struct sheet *sheet, const struct records *row, struct error *err)
{
    size_t count = sheet->header->fields.count;

    if (row->has_open_quote)
        return fail(err, ERROR_USAGE, "a quotation mark is not closed");
    for (size_t i = 0; i < row->fields.count; i++) {
        if (!*row->fields.items[i] || (i < count && sheet->columns[i].role != ROLE_NAMELESS))
            continue;
        if (i >= count && row->separator == ',')
            error_hint(err, "a decimal comma needs quotes, or semicolons between the columns");
        else
            error_hint(err, "name that column, or delete it");
        return fail(err, ERROR_USAGE, "'%s' is in column %zu, which has no name",
                    row->fields.items[i], i + 1);
    }
    /* A decimal comma can also push a row's values along into columns that were empty. */
    if (row->separator == ',' && row->width > sheet->header->width && has_split_number(row))
        return fail(err, ERROR_USAGE,
                    "this row has more commas than the header row: is one a decimal comma?");
    return true;
}

static bool check_row(struct sheet *sheet, const struct records *row, struct error *err)
{
    if (!check_shape(sheet, row, err))
        return false;
    for (size_t i = 0; i < sheet->header->fields.count; i++) {
        struct column *column = &sheet->columns[i];
        const char *name = sheet->header->fields.items[i];
        const char *text = field_at(row, i);

        if (!holds_values(column))
            decimal_add_other(&sheet->decimal, text);
        if (column->role == ROLE_NAMELESS || column->role == ROLE_IGNORED ||
            column->role == ROLE_UNIT)
            continue;
        /* An empty headline is more likely a merged cell or a note than a failed run. */
        if (holds_values(column) && field_is_missing(text) &&
            (*text || column->role == ROLE_LEVEL || column->index != sheet->headline))
            continue;
        if (!*text) {
            error_hint(err,
                       "fill in merged cells, delete rows of totals and notes, or --ignore the "
                       "column");
            return fail(err, ERROR_USAGE, "this row has no value under %s", name);
        }
        if (!holds_values(column))
            continue;

        OWNED_MEMORY char *digits = field_split(text, &(struct printed_unit){""});
        if (!decimal_add_value(&sheet->decimal, i, name, digits, err))
            return false;
    }
    return true;
}

/* A spreadsheet that writes the value 0.5 as 0,5 does the same to a level. */
static bool set_level(struct sheet *sheet, size_t axis, const char *text, struct error *err)
{
    OWNED_MEMORY char *level = xstrdup(text);
    char *comma = strchr(level, ',');

    if (sheet->decimal.marks == MARK_COMMA && comma && !strchr(level, '.') &&
        number_marks(level) & MARK_COMMA)
        *comma = '.';
    return dataset_set_level(sheet->dataset, axis, level, err);
}

/* Returns the unit, or NULL if the field has no value. `suffix` may hold its memory. */
static const char *read_value(const struct sheet *sheet, const struct records *row, size_t column,
                              struct number *number, struct printed_unit *suffix)
{
    OWNED_MEMORY char *digits = field_split(field_at(row, column), suffix);
    size_t unit_column = sheet->columns[column].unit_column;
    double multiple = field_multiple(suffix->text);

    if (!number_parse_marked(digits, sheet->decimal.marks, number))
        return NULL;
    *number = number_scaled(*number, multiple);
    if (*suffix->text && multiple == 1)
        return suffix->text;
    return unit_column != NOT_FOUND ? field_at(row, unit_column)
                                    : sheet->survey.columns[column].unit;
}

/* To the unit that the metric's name implies, or else to the first one. */
static void convert(struct dataset *dataset, size_t metric, const char *unit, struct number *number)
{
    const char *named = dataset->metrics[metric].unit;
    double factor = 1;

    if (!*unit || text_equal(unit, named) ||
        (text_equal(named, "1/s") && name_has_word(unit, "tps qps rps iops")) ||
        (*named && text_equal(unit_base(unit, &factor) ?: "", named)))
        unit = named;
    else
        factor = 1;
    if (!dataset->units[metric])
        dataset->units[metric] = xstrdup(unit);
    factor *= unit_factor(unit, dataset->units[metric]);
    if (!isnan(factor))
        *number = number_scaled(*number, factor);
    else if (!dataset->other_units[metric])
        dataset->other_units[metric] = xstrdup(unit);
}

/* A unit says most about the direction, then the user, and then the names around the value. */
static void describe_value(struct sheet *sheet, const struct records *row, const char *column_name,
                           struct measurement *value)
{
    const struct choice *choice = &sheet->choice;
    bool is_known = name_direction(value->unit, &value->better);

    if (choice->is_directed && (!is_known || value->better == choice->better)) {
        value->better = choice->better;
        value->name = choice->name;
        return;
    }
    is_known = is_known || name_direction(column_name, &value->better);
    for (size_t i = 0; !is_known && i < sheet->header->fields.count; i++)
        is_known =
            sheet->columns[i].role == ROLE_AXIS && name_direction(field_at(row, i), &value->better);
    if (is_known)
        return;
    value->better = BETTER_LOWER;
    warnings_add(&sheet->dataset->warnings, "direction-assumed",
                 "values without a unit of time or rate are taken as better when lower; if higher "
                 "is better, give --rate NAME");
}

/* The unit in a row's name, as in "latency (ms)". */
static char *unit_of_row(const struct sheet *sheet, const struct records *row)
{
    char *unit = xstrdup("");

    for (size_t i = 0; !*unit && i < sheet->header->fields.count; i++) {
        if (sheet->columns[i].role != ROLE_AXIS)
            continue;
        free(unit);
        free(name_split_unit(field_at(row, i), &unit));
    }
    return unit;
}

/* Also for a row without a value, or a gap in the first row would change the baseline. */
static bool set_levels(struct sheet *sheet, const struct records *row, const char **block,
                       struct error *err)
{
    for (size_t i = 0; i < sheet->header->fields.count; i++) {
        const struct column *column = &sheet->columns[i];

        if (column->role == ROLE_BLOCK)
            *block = field_at(row, i);
        if (column->role == ROLE_AXIS && !set_level(sheet, column->index, field_at(row, i), err))
            return false;
    }
    return true;
}

static bool leave_out(struct sheet *sheet, const struct records *row, size_t column)
{
    dataset_leave_out(sheet->dataset, "missing-values", "line %zu has no value under %s", row->line,
                      sheet->header->fields.items[column]);
    return true;
}

static bool take_level(struct sheet *sheet, const struct records *row, const char *name,
                       struct error *err)
{
    size_t column = strlist_find_any_case(&sheet->header->fields, name);
    struct printed_unit suffix;
    struct measurement value = {0};
    OWNED_MEMORY char *header_unit = NULL;
    OWNED_MEMORY char *level = name_split_unit(sheet->header->fields.items[column], &header_unit);
    OWNED_MEMORY char *row_unit = unit_of_row(sheet, row);
    const char *unit = read_value(sheet, row, column, &value.number, &suffix);

    if (!set_levels(sheet, row, &value.block, err) ||
        (sheet->level_axis != NOT_FOUND &&
         !dataset_set_level(sheet->dataset, sheet->level_axis, level, err)))
        return false;
    if (!unit)
        return leave_out(sheet, row, column);
    value.unit = *unit ? unit : row_unit;
    describe_value(sheet, row, name, &value);
    return measurement_add(sheet->dataset, value, err);
}

static bool take_levels(struct sheet *sheet, const struct records *row, struct error *err)
{
    for (const char *const *name = strlist_view(&sheet->choice.columns.levels); *name; name++)
        if (!take_level(sheet, row, *name, err))
            return false;
    return true;
}

static bool take_row(struct sheet *sheet, const struct records *row, struct error *err)
{
    const char *block = NULL;

    if (!set_levels(sheet, row, &block, err))
        return false;
    for (size_t i = 0; i < sheet->header->fields.count; i++)
        if (sheet->columns[i].role == ROLE_METRIC && sheet->columns[i].index == sheet->headline &&
            field_is_missing(field_at(row, i)))
            return leave_out(sheet, row, i);
    for (size_t i = 0; i < sheet->header->fields.count; i++) {
        struct column *column = &sheet->columns[i];
        struct printed_unit suffix;
        struct number number;
        const char *unit =
            column->role == ROLE_METRIC ? read_value(sheet, row, i, &number, &suffix) : NULL;

        if (!unit)
            continue;
        convert(sheet->dataset, column->index, unit, &number);
        sheet->dataset->values[column->index] = number.value;
        column->finest_step = fmin(column->finest_step, number.step);
    }
    return dataset_add_row(sheet->dataset, block, err);
}

static bool for_each_row(struct sheet *sheet,
                         bool (*visit)(struct sheet *, const struct records *, struct error *),
                         struct error *err)
{
    SCOPED(records) row = records_after(sheet->header);
    size_t count = 0;

    while (records_next(&row)) {
        if (is_header_again(sheet, &row))
            continue;
        if (count && sheet->choice.is_guessed && name_is_summary(field_at(&row, 0))) {
            dataset_leave_out(sheet->dataset, "summary-row", "line %zu, which sums up other rows",
                              row.line);
            continue;
        }
        if (++count > DATASET_MOST_ROWS)
            return fail(err, ERROR_USAGE, "the file has more rows than the limit of 2,000,000");
        if (!visit(sheet, &row, err))
            return fail_within(err, "line %zu", row.line);
    }
    return count || fail(err, ERROR_USAGE, "the file has no row below its column names");
}

bool table_read(struct dataset *dataset, const struct import_options *options,
                struct records *header, struct error *err)
{
    SCOPED(sheet)
    sheet = {
        .dataset = dataset,
        .header = header,
        .level_axis = NOT_FOUND,
        .decimal.marks = options->decimal ?: MARK_EITHER,
        .decimal.example = options->decimal ? xstrdup("--decimal says") : NULL,
    };
    const struct import_options *columns = &sheet.choice.columns;

    survey_table(header, &sheet.survey);
    if (!columns_choose(header, &sheet.survey, options, dataset, &sheet.choice, err) ||
        !roles_assign(&sheet, err) || !for_each_row(&sheet, check_row, err) ||
        !decimal_settle(&sheet.decimal, header->separator, &dataset->warnings, err) ||
        !for_each_row(&sheet, columns->levels.count ? take_levels : take_row, err))
        return false;
    for (const struct column *column = sheet.columns; column < sheet.columns + header->fields.count;
         column++)
        if (column->role == ROLE_METRIC && isfinite(column->finest_step))
            dataset->steps[column->index] =
                fmax(dataset->steps[column->index], column->finest_step);
    return true;
}
