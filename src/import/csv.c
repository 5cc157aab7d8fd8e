/* CSV with a row for each sample. It is read twice: for the decimal mark, then for the values. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "import/decimal.h"
#include "import/steps.h"
#include "reader/unit.h"

enum role {
    ROLE_NAMELESS,
    ROLE_IGNORED,
    ROLE_BLOCK,
    ROLE_AXIS,
    ROLE_METRIC,
    ROLE_UNIT,
};

struct column {
    enum role role;
    size_t index;       /* of its axis or metric */
    double finest_step; /* a spreadsheet drops trailing zeros, so the longest value tells */
    size_t unit_column; /* of a metric, or NOT_FOUND */
};

struct sheet {
    struct dataset *dataset;
    struct records header;
    struct column *columns;
    size_t headline; /* the metric that every row must have */
    struct decimal decimal;
};

static void sheet_clear(struct sheet *sheet)
{
    records_clear(&sheet->header);
    free(sheet->columns);
    decimal_clear(&sheet->decimal);
}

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
    const struct strlist *names = &sheet->header.fields;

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

static void assign_units(struct sheet *sheet, const struct import_options *options)
{
    const struct strlist *names = &sheet->header.fields;
    OWNED_MEMORY bool *is_axis = xcalloc(names->count, sizeof(bool));

    for (size_t i = 0; i < names->count; i++)
        is_axis[i] = sheet->columns[i].role != ROLE_METRIC &&
                     strlist_find_any_case(&options->ignored, names->items[i]) == NOT_FOUND;
    for (size_t i = 0; i < names->count; i++) {
        if (sheet->columns[i].role != ROLE_METRIC)
            continue;

        size_t unit = unit_column_find(&sheet->header, is_axis, i, options->metrics.count == 1);
        if (unit != NOT_FOUND &&
            strlist_find_any_case(&options->params, names->items[unit]) != NOT_FOUND)
            unit = NOT_FOUND;
        sheet->columns[i].unit_column = unit;
        if (unit != NOT_FOUND)
            sheet->columns[unit].role = ROLE_UNIT;
    }
}

static bool assign_roles(struct sheet *sheet, const struct import_options *options,
                         struct error *err)
{
    const struct strlist *names = &sheet->header.fields;

    sheet->columns = xcalloc(names->count, sizeof(*sheet->columns));
    sheet->decimal.columns = xcalloc(names->count, sizeof(struct magnitudes));
    sheet->decimal.column_count = names->count;
    if (!assign_metrics(sheet, options, err))
        return false;
    assign_units(sheet, options);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        struct column *column = &sheet->columns[i];

        if (!*name || column->role == ROLE_METRIC || column->role == ROLE_UNIT)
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
    }
    return true;
}

static const char *field_at(const struct records *row, size_t column)
{
    return column < row->fields.count ? row->fields.items[column] : "";
}

/* Files that were joined repeat it. */
static bool is_header_again(const struct sheet *sheet, const struct records *row)
{
    bool same = row->fields.count == sheet->header.fields.count;

    for (size_t i = 0; same && i < row->fields.count; i++)
        same = text_equal(row->fields.items[i], sheet->header.fields.items[i]);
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
    size_t count = sheet->header.fields.count;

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
    if (row->separator == ',' && row->width > sheet->header.width && has_split_number(row))
        return fail(err, ERROR_USAGE,
                    "this row has more commas than the header row: is one a decimal comma?");
    return true;
}

static bool is_missing(const char *text)
{
    return text_index(LIST("", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null"), text) >= 0;
}

static bool check_row(struct sheet *sheet, const struct records *row, struct error *err)
{
    if (!check_shape(sheet, row, err))
        return false;
    for (size_t i = 0; i < sheet->header.fields.count; i++) {
        struct column *column = &sheet->columns[i];
        const char *name = sheet->header.fields.items[i];
        const char *text = field_at(row, i);

        if (column->role != ROLE_METRIC)
            decimal_add_other(&sheet->decimal, text);
        if (column->role == ROLE_NAMELESS || column->role == ROLE_IGNORED ||
            column->role == ROLE_UNIT ||
            (column->role == ROLE_METRIC && column->index != sheet->headline && is_missing(text)))
            continue;
        if (!*text) {
            error_hint(err,
                       "fill in merged cells, delete rows of totals and notes, or --ignore the "
                       "column");
            return fail(err, ERROR_USAGE, "this row has no value under %s", name);
        }
        if (column->role == ROLE_METRIC && !decimal_add_value(&sheet->decimal, i, name, text, err))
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

static void convert(struct dataset *dataset, size_t metric, const char *unit, struct number *number)
{
    if (!dataset->units[metric])
        dataset->units[metric] = xstrdup(unit);

    double factor = unit_factor(unit, dataset->units[metric]);
    if (!isnan(factor))
        *number = number_scaled(*number, factor);
    else if (!dataset->other_units[metric])
        dataset->other_units[metric] = xstrdup(unit);
}

static bool take_row(struct sheet *sheet, const struct records *row, struct error *err)
{
    const char *block = NULL;

    for (size_t i = 0; i < sheet->header.fields.count; i++) {
        struct column *column = &sheet->columns[i];
        const char *text = field_at(row, i);
        struct number number;

        if (column->role == ROLE_BLOCK)
            block = text;
        if (column->role == ROLE_AXIS && !set_level(sheet, column->index, text, err))
            return false;
        if (column->role == ROLE_METRIC &&
            number_parse_marked(text, sheet->decimal.marks, &number)) {
            if (column->unit_column != NOT_FOUND)
                convert(sheet->dataset, column->index, field_at(row, column->unit_column), &number);
            sheet->dataset->values[column->index] = number.value;
            column->finest_step = fmin(column->finest_step, number.step);
        }
    }
    return dataset_add_row(sheet->dataset, block, err);
}

static bool for_each_row(struct sheet *sheet,
                         bool (*visit)(struct sheet *, const struct records *, struct error *),
                         struct error *err)
{
    SCOPED(records) row = records_after(&sheet->header);
    size_t count = 0;

    while (records_next(&row)) {
        if (is_header_again(sheet, &row))
            continue;
        if (++count > DATASET_MOST_ROWS)
            return fail(err, ERROR_USAGE, "the file has more rows than the limit of 2,000,000");
        if (!visit(sheet, &row, err))
            return fail_within(err, "line %zu", row.line);
    }
    return count || fail(err, ERROR_USAGE, "the file has no row below its column names");
}

bool import_csv(struct dataset *dataset, const struct import_options *options, const char *raw,
                struct error *err)
{
    OWNED_MEMORY char *text = records_decode(raw);
    SCOPED(sheet)
    sheet = {
        .dataset = dataset,
        .decimal.marks = options->decimal ?: MARK_EITHER,
        .decimal.example = options->decimal ? xstrdup("--decimal says") : NULL,
    };

    if (!header_find(text, options, &sheet.header, err) || !assign_roles(&sheet, options, err) ||
        !for_each_row(&sheet, check_row, err) ||
        !decimal_settle(&sheet.decimal, sheet.header.separator, &dataset->warnings, err) ||
        !for_each_row(&sheet, take_row, err))
        return false;
    for (const struct column *column = sheet.columns;
         column < sheet.columns + sheet.header.fields.count; column++)
        if (column->role == ROLE_METRIC)
            dataset->steps[column->index] =
                fmax(dataset->steps[column->index], column->finest_step);
    return true;
}
