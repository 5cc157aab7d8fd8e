#include "render/format.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

static bool is_plain_number(const char *text)
{
    const char *digits = text + (*text == '-');

    return *digits && !digits[strspn(digits, "0123456789.")];
}

static bool is_formula(const char *text)
{
    char first = text[strspn(text, " \"")];

    return first && strchr("=+-@", first) && !is_plain_number(text);
}

void csv_add_text(struct buffer *out, const char *text)
{
    OWNED_MEMORY char *field = text_printable(text ?: "");
    bool quoted = strpbrk(field, "\",;") || *field == ' ' || text_ends_with(field, " ");

    buffer_add_text(out, quoted ? "\"" : "");
    for (const char *at = field; *at; at++) {
        /* A spreadsheet that splits at semicolons ignores the quotes here. */
        if ((at == field || at[-1] == ';') && is_formula(at))
            buffer_add_text(out, "'");
        buffer_add_repeated(out, *at, *at == '"' ? 2 : 1);
    }
    buffer_add_text(out, quoted ? "\"," : ",");
}

void csv_add_texts(struct buffer *out, const char *const *texts)
{
    for (; *texts; texts++)
        csv_add_text(out, *texts);
}

void csv_add_number(struct buffer *out, double value)
{
    OWNED_MEMORY char *shorter = xformat("%.15g", value);

    if (!isfinite(value))
        buffer_add_text(out, ",");
    else if (strtod(shorter, NULL) == value)
        buffer_format(out, "%s,", shorter);
    else
        buffer_format(out, "%.17g,", value);
}

void csv_add_interval(struct buffer *out, struct interval interval)
{
    csv_add_number(out, interval.value);
    csv_add_number(out, interval.low);
    csv_add_number(out, interval.high);
}

void csv_end_row(struct buffer *out)
{
    /* Every field ends with a comma, and the last one's makes way. */
    buffer_truncate(out, out->length - 1);
    buffer_add_text(out, "\n");
}
