/* What the fields and the columns of a table hold. */
#include <stdlib.h>

#include "base/text.h"
#include "import/names.h"
#include "import/table/table.h"

#define ROWS_JUDGED 1000

const char *field_at(const struct records *row, size_t column)
{
    return column < row->fields.count ? row->fields.items[column] : "";
}

bool field_is_missing(const char *text)
{
    return !isdigit((unsigned char)*text) && text_index(LIST("", "-", "–", "—", "NA", "N/A", "n/a",
                                                             "#N/A", "NaN", "nan", "null", "NULL"),
                                                        text) >= 0;
}

double field_multiple(const char *unit)
{
    return text_equal(unit, "k") || text_equal(unit, "K") ? 1e3 : text_equal(unit, "M") ? 1e6 : 1;
}

static bool is_unit(const char *text)
{
    return unit_is_known(text) || (!strchr(text, ' ') && name_has_word(text, "tps qps rps iops"));
}

char *field_split(const char *text, struct printed_unit *unit)
{
    bool is_plain = !*text || isdigit((unsigned char)text[strlen(text) - 1]);
    size_t length = is_plain ? 0 : unit_split(text, unit);

    if (length && (is_unit(unit->text) || field_multiple(unit->text) > 1))
        return xmemdup(text, length);
    *unit->text = '\0';
    return xstrdup(text);
}

bool field_is_quantity(const char *text)
{
    OWNED_MEMORY char *digits = field_split(text, &(struct printed_unit){""});

    return number_marks(digits) != 0;
}

static char *without_brackets(const char *text)
{
    size_t length = strlen(text);

    return length > 1 && strchr("([", *text) && strchr(")]", text[length - 1])
               ? xmemdup(text + 1, length - 2)
               : xstrdup(text);
}

/* A sample without a value may have a unit too, but that is in a column of units. */
static bool is_row_of_units(const struct records *header, const struct records *row)
{
    /* A column of levels has no unit, and a sample would have a level. */
    bool has_unit = header->fields.count > 1 && field_is_missing(field_at(row, 0));

    for (size_t i = 0; i < row->fields.count; i++) {
        const char *text = row->fields.items[i];
        OWNED_MEMORY char *unit = without_brackets(text);

        if (field_is_quantity(text) || (field_is_missing(text) && isalpha((unsigned char)*text)))
            return false;
        has_unit |= (is_unit(unit) || !text_equal(unit, text)) &&
                    !name_has_word(field_at(header, i), "unit units");
    }
    return has_unit && !row->has_open_quote;
}

static void find_units(struct records *header, struct survey *survey)
{
    SCOPED(records) row = records_after(header);
    bool has_row = header->line && records_next(&row) && is_row_of_units(header, &row);

    for (size_t i = 0; i < survey->count; i++) {
        struct contents *column = &survey->columns[i];

        free(name_split_unit(header->fields.items[i], &column->unit));
        if (has_row && !field_is_missing(field_at(&row, i)))
            memory_replace(&column->unit, without_brackets(field_at(&row, i)));
        column->is_directed = name_direction(column->unit, &(enum better){0});
    }
    if (has_row) {
        header->at = row.at;
        header->next_line = row.next_line;
    }
}

/* Returns 1 for a number, -1 for other text and 0 for neither. */
static int judge_field(const char *text, struct contents *column)
{
    struct printed_unit unit;

    if (field_is_missing(text))
        return 0;

    OWNED_MEMORY char *digits = field_split(text, &unit);
    if (number_marks(digits)) {
        column->is_directed |= *unit.text && name_direction(unit.text, &(enum better){0});
        return 1;
    }
    column->is_relative |=
        unit_split(text, &unit) && text_index(LIST("%", "x", "×"), unit.text) >= 0;
    return -1;
}

void survey_table(struct records *header, struct survey *survey)
{
    survey->count = header->fields.count;
    survey->columns = xcalloc(survey->count, sizeof(*survey->columns));
    find_units(header, survey);

    SCOPED(records) row = records_after(header);
    OWNED_MEMORY int *votes = xcalloc(survey->count, sizeof(int));
    size_t unfilled = survey->count;
    for (size_t count = 0; (count < ROWS_JUDGED || unfilled) && records_next(&row); count++) {
        for (size_t i = 0; i < survey->count && i < row.fields.count; i++) {
            const char *text = row.fields.items[i];
            struct contents *column = &survey->columns[i];

            /* Files that were joined repeat the header. */
            if (!*text || (text_equal(text, header->fields.items[i]) &&
                           text_equal(row.fields.items[0], header->fields.items[0]) && count))
                continue;
            unfilled -= !column->is_filled;
            column->is_filled = true;
            votes[i] += count < ROWS_JUDGED ? judge_field(text, column) : 0;
            column->is_numeric = votes[i] > 0;
        }
    }
}

void survey_clear(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        free(survey->columns[i].unit);
    free(survey->columns);
}
