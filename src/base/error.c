#include "base/error.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum {
    OUTPUT_LINES = 10,
    OUTPUT_BYTES = 1000,
    QUOTE_BYTES = 200,
};

static void store(char *field, size_t size, const char *text)
{
    snprintf(field, size, "%s", text);
    text_make_printable(field, strlen(field), false);
}

const char *error_kind_name(enum error_kind kind)
{
    static const char *const kinds[] = {
        [ERROR_NONE] = "failed",         [ERROR_FAILED] = "failed",
        [ERROR_USAGE] = "usage",         [ERROR_UNAVAILABLE] = "unavailable",
        [ERROR_THRESHOLD] = "threshold", [ERROR_INTERRUPTED] = "interrupted",
    };

    return kinds[kind];
}

void error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *message = xvformat(format, arguments);
    va_end(arguments);
    err->kind = kind;
    err->code = NULL;
    store(err->message, sizeof(err->message), message);
}

void error_prefix(struct error *err, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *place = xvformat(format, arguments);
    va_end(arguments);
    error_set(err, err->kind, "%.400s: %s", place, err->message);
}

void error_hint(struct error *err, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *hint = xvformat(format, arguments);
    va_end(arguments);
    store(err->hint, sizeof(err->hint), hint);
}

void error_suggest(struct error *err, const char *const *candidates, const char *text)
{
    const char *closest = *text ? text_closest(candidates, text) : NULL;

    if (closest && *closest)
        error_hint(err, "did you mean '%s'?", closest);
}

void error_add_output(struct error *err, const char *bytes, size_t length)
{
    while (length && (bytes[length - 1] == '\n' || bytes[length - 1] == '\r'))
        length--;
    if (!length)
        return;

    size_t start = length;
    for (int lines = 0; start && length - start < OUTPUT_BYTES; start--)
        if (bytes[start - 1] == '\n' && ++lines == OUTPUT_LINES)
            break;

    OWNED_MEMORY char *end = text_plain(bytes + start, length - start);
    size_t used = strlen(err->output);
    snprintf(err->output + used, sizeof(err->output) - used, "%s%s", used ? "\n" : "", end);
    text_make_printable(err->output, strlen(err->output), true);
}

const char *error_quote(struct error *err, const char *text, size_t length)
{
    OWNED_MEMORY char *quote =
        xformat("'%.*s'", (int)(length < QUOTE_BYTES ? length : QUOTE_BYTES), text);

    store(err->quote, sizeof(err->quote), quote);
    return err->quote;
}

char *error_public_message(const struct error *err)
{
    const char *last = NULL;

    for (const char *at = err->message; *err->quote && (at = strstr(at, err->quote)); at++)
        last = at;
    if (last)
        return xformat("%.*s'...'%s", (int)(last - err->message), err->message,
                       last + strlen(err->quote));
    /* A message that was cut short may end inside the quote. */
    bool may_be_cut = *err->quote && strlen(err->message) == sizeof(err->message) - 1;
    return xmemdup(err->message, strlen(err->message) - (may_be_cut ? strlen(err->quote) : 0));
}
