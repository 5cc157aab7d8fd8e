/* A number on each line, as in "0.101" or "980 ms", or after the same words, as in "took 2 s". */
#include "base/text.h"
#include "import/format.h"
#include "import/table/table.h"

#define DIGITS "0123456789"

/* The words before the number, or NULL if the line is not of this format. */
static char *label_of(const char *line)
{
    size_t length = strcspn(line, DIGITS);
    struct printed_unit unit;
    OWNED_MEMORY char *digits = field_split(line + length, &unit);

    if (field_is_quantity(line))
        return xstrdup("");
    return length && line[length - 1] == ' ' && *unit.text && number_marks(digits) &&
                   strcspn(line, ",;|\t") > length
               ? xmemdup(line, length)
               : NULL;
}

/* One line alone could be the title of a table, so the first two must agree. */
static char *find_label(const char *text)
{
    SCOPED(records) line = {.at = text, .separator = '\t'};
    OWNED_MEMORY char *label = NULL;

    while (records_next(&line)) {
        const char *field = field_at(&line, 0);

        if (*field == '#' || (line.fields.count == 1 && field_is_missing(field)))
            continue;

        OWNED_MEMORY char *own = line.fields.count == 1 ? label_of(field) : NULL;
        if (!own || label)
            return own && text_equal(own, label) ? TAKE(own) : NULL;
        label = TAKE(own);
    }
    return TAKE(label);
}

static bool recognises(const struct import_input *input)
{
    OWNED_MEMORY char *label = find_label(input->text);

    return label && !input->options->levels.count;
}

static bool read_numbers(struct dataset *dataset, const struct import_input *input,
                         struct error *err)
{
    OWNED_MEMORY char *label = find_label(input->text);
    OWNED_MEMORY char *copy = xstrdup(input->text);
    SCOPED(buffer) values = {0};
    size_t number = 1;

    for (char *rest = copy; rest; number++) {
        const char *line = text_trim(strsep(&rest, "\n"));
        const char *value = !*line || *line == '#' || *line == '`' ? "" : text_after(line, label);

        if (!value)
            return fail(err, ERROR_USAGE, "line %zu does not start with '%s', as the first does",
                        number, label);

        /* "101 102" may be one number or two, and so may "1,99". */
        const char *gap = value + strspn(value, DIGITS);
        if (*gap == ' ' && isdigit((unsigned char)gap[1]) && !input->options->decimal) {
            error_hint(err, "put one on each line. If a space separates thousands, give --decimal");
            return fail(err, ERROR_USAGE, "line %zu seems to hold several numbers", number);
        }
        if (*gap == ',' && number_marks(value) == MARK_COMMA && !input->options->decimal)
            warnings_add(&dataset->warnings, "decimal-assumed",
                         "the commas are read as decimal marks; if they separate columns, add a "
                         "row of column names");
        buffer_format(&values, "%s\n", value);
    }

    SCOPED(records) header = {.at = values.data, .separator = '\t', .next_line = 1};
    strlist_add(&header.fields, "value");
    return table_read(dataset, input->options, &header, err);
}

const struct import_format numbers_import = {recognises, read_numbers, "a list of numbers",
                                             .is_table = true};
