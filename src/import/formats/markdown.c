/* One Markdown table, with any text around it. */
#include "base/text.h"
#include "import/format.h"
#include "import/table/table.h"

/* The line below the column names, such as "|:---|---:|". */
static bool is_rule(const char *line)
{
    const char *start = text_unquoted(line);
    size_t length = strspn(start, "|:-+= \t");

    return (!start[length] || start[length] == '\n') && memchr(start, '|', length) &&
           memchr(start, '-', length);
}

static bool recognises(const struct import_input *input)
{
    if (input->is_json || !strchr(input->text, '|'))
        return false;
    for (const char *line = input->text, *end; (end = strchr(line, '\n')); line = end + 1)
        if (memchr(line, '|', (size_t)(end - line)) && is_rule(end + 1))
            return true;
    return false;
}

/* Quoted, and without the marks of emphasis and code around it. */
static void add_field(struct buffer *out, struct buffer *field)
{
    char *text = field->length ? text_trim(field->data) : "";
    size_t length = strlen(text);

    for (; length > 1 && strchr("*_`", *text) && text[length - 1] == *text; length -= 2)
        text++;
    buffer_add_text(out, "\"");
    for (size_t i = 0; i < length; i++)
        buffer_add_repeated(out, text[i], text[i] == '"' ? 2 : 1);
    buffer_add_text(out, "\"\t");
    buffer_truncate(field, 0);
}

static void add_row(struct buffer *out, const char *line)
{
    SCOPED(buffer) field = {0};

    for (const char *at = line + (*line == '|'); *at; at++) {
        if (*at == '|') {
            add_field(out, &field);
            continue;
        }
        at += *at == '\\' && ispunct((unsigned char)at[1]);
        buffer_add(&field, at, 1);
    }
    add_field(out, &field);
}

static bool read_table(struct dataset *dataset, const struct import_input *input, struct error *err)
{
    OWNED_MEMORY char *copy = xstrdup(input->text);
    SCOPED(buffer) rows = {0};
    bool has_begun = false;
    bool has_ended = false;
    size_t number = 1;

    /* Other lines stay as empty ones, so that errors name the right line. */
    for (char *rest = copy; rest; number++) {
        const char *line = text_unquoted(strsep(&rest, "\n"));
        bool is_row = strchr(line, '|') && !is_rule(line);
        bool is_header = is_row && rest && is_rule(rest);

        if (has_ended && (is_header || (is_row && *line == '|'))) {
            error_hint(err, "put each table in a file of its own, with no empty line in it");
            return fail(err, ERROR_USAGE, "line %zu: a second table starts here", number);
        }
        has_ended |= has_begun && !strchr(line, '|');
        has_begun |= is_header;
        if (has_begun && !has_ended && is_row)
            add_row(&rows, line);
        buffer_add_text(&rows, "\n");
    }

    SCOPED(records) header = {.at = rows.data, .separator = '\t', .next_line = 1};
    if (!records_next(&header))
        return fail(err, ERROR_USAGE, "the table has no row of column names");
    return table_read(dataset, input->options, &header, err);
}

const struct import_format markdown_import = {recognises, read_table, "a Markdown table",
                                              .is_table = true};
