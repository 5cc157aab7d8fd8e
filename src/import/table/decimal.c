#include "import/table/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static enum mark mark_in(const char *text)
{
    return strchr(text, ',') ? MARK_COMMA : MARK_POINT;
}

static void keep_first(struct decimal *decimal, const char *text)
{
    char **kept = mark_in(text) == MARK_POINT ? &decimal->with_point : &decimal->with_comma;

    if (!*kept)
        *kept = xformat("'%s'", text);
}

static void note_value(struct decimal *decimal, struct magnitudes *column, const char *text)
{
    struct number number;

    if (!number_parse_marked(text, mark_in(text), &number))
        return;

    double size = fabs(number.value);
    if (strpbrk(text, ".,")) {
        keep_first(decimal, text);
        column->largest_marked = fmax(column->largest_marked, size);
    } else if (size >= 100 && size < 1000) {
        column->largest_hundreds = fmax(column->largest_hundreds, size);
    }
}

bool decimal_add_value(struct decimal *decimal, size_t column, const char *name, const char *text,
                       struct error *err)
{
    unsigned marks = number_marks(text);

    if (!marks) {
        error_hint(err, "only a unit of time, size or rate may follow a number. If the value looks "
                        "like a date, the spreadsheet has misread a number");
        return fail(err, ERROR_USAGE, "'%s' under %s is not a number", text, name);
    }
    if (!(marks & decimal->marks)) {
        error_hint(err, "use a decimal point or a decimal comma throughout");
        return fail(err, ERROR_USAGE, "'%s' under %s has a different decimal mark from %s", text,
                    name, decimal->example);
    }
    if (decimal->marks == MARK_EITHER)
        note_value(decimal, &decimal->columns[column], text);
    if (decimal->marks == MARK_EITHER &&
        (marks != MARK_EITHER || (!decimal->example && strpbrk(text, ".,"))))
        memory_replace(&decimal->example, xformat("'%s'", text));
    decimal->marks &= marks;
    return true;
}

void decimal_add_other(struct decimal *decimal, const char *text)
{
    if (decimal->marks == MARK_EITHER && strpbrk(text, ".,") && number_marks(text) == mark_in(text))
        keep_first(decimal, text);
}

/* Where every value reads both ways, the separator decides, unless some number speaks against it.
 */
bool decimal_settle(struct decimal *decimal, char separator, struct warnings *warnings,
                    struct error *err)
{
    if (decimal->marks != MARK_EITHER)
        return true;
    decimal->marks = separator == ';' ? MARK_COMMA : MARK_POINT;
    if (!decimal->example)
        return true;

    bool has_comma = strchr(decimal->example, ',');
    bool has_hundreds = false;
    char **against = has_comma ? &decimal->with_point : &decimal->with_comma;
    for (size_t i = 0; i < decimal->column_count; i++) {
        const struct magnitudes *column = &decimal->columns[i];

        has_hundreds |= column->largest_hundreds > 0;
        /* 987 is nearer to 1012 than to 1.012. */
        if (!*against && column->largest_marked > 0 &&
            column->largest_hundreds > sqrt(1000) * column->largest_marked)
            *against = xformat("'%g'", column->largest_hundreds);
    }
    if (*against || mark_in(decimal->example) != decimal->marks) {
        error_hint(err, "give --decimal point or --decimal comma");
        return fail(err, ERROR_USAGE,
                    "%s is ambiguous%s%s: its %s may be a decimal mark or separate thousands",
                    decimal->example, *against ? " beside " : "", *against ?: "",
                    has_comma ? "comma" : "point");
    }
    /* Between commas a point is a decimal one to every program, but 987 leaves a doubt. */
    if (separator != ',' || has_hundreds)
        warnings_add(warnings, "decimal-assumed",
                     "%s is read as having a decimal %s; if that separates thousands, give "
                     "--decimal %s",
                     decimal->example, has_comma ? "comma" : "point",
                     has_comma ? "point" : "comma");
    return true;
}

void decimal_clear(struct decimal *decimal)
{
    free(decimal->example);
    free(decimal->with_point);
    free(decimal->with_comma);
    free(decimal->columns);
}
