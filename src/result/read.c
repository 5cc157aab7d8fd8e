#include "result/read.h"

#include <errno.h>

#include "base/lines.h"
#include "base/text.h"

/* No long record that spectax writes takes this much memory for each byte of its line. */
#define MOST_MEMORY_PER_BYTE 32
/* What the parser needs for even the shortest line. */
#define MEMORY_PER_LINE 1024

static bool add_record(struct result **result, const json_t *record, struct error *err)
{
    if (*result && !json_is_object(record))
        return fail(err, ERROR_USAGE,
                    "this line is not a record; a mail program may have wrapped it");
    if (*result)
        return result_apply(*result, record, err);
    *result = result_new(record, err);
    return *result != NULL;
}

struct result *result_read(FILE *stream, const char *name, struct file_end *end, struct error *err)
{
    OWNED(lines) *lines = lines_new(stream);
    OWNED(result) *result = NULL;
    struct line line;
    size_t excess = 0;

    *end = (struct file_end){.is_utf16 = lines_are_utf16(lines)};
    while (lines_next(lines, &line)) {
        /* A result may come back out of a mail or a ticket. */
        const char *start = text_unquoted(line.text);
        if (!*start && !memchr(line.text, 0, line.length))
            continue;

        struct json_parsing parsing;
        OWNED_JSON json_t *record =
            json_parse(start, line.length - (size_t)(start - line.text), 0, &parsing);
        /* Some records stay in memory, so many lines below the parser's limit could exhaust it. */
        if (parsing.memory > MEMORY_PER_LINE + MOST_MEMORY_PER_BYTE * line.length)
            excess += parsing.memory;
        if (parsing.is_too_large || excess > JSON_MOST_MEMORY) {
            json_refuse_size(err);
            error_prefix(err, "%s%s%zu", name ?: "line", name ? ":" : " ", line.number);
            return NULL;
        }
        if (result && !record && !line.terminated) {
            result->is_cut = true;
            break;
        }
        if (!record && !line.terminated && *start == '{' && strstr(line.text, "\"record\"")) {
            error_set(err, ERROR_USAGE, "%s is cut off within its first line, and holds no sample",
                      name ?: "the file");
            return NULL;
        }
        if (!add_record(&result, record, err)) {
            error_prefix(err, "%s%s%zu", name ?: "line", name ? ":" : " ", line.number);
            return NULL;
        }
        end->whole_bytes = line.end_offset;
        end->needs_newline = !line.terminated;
    }
    if (!lines_check(lines, err) || (!result && !fail(err, ERROR_USAGE, "the file is empty"))) {
        if (name)
            error_prefix(err, "%s", name);
        return NULL;
    }
    return TAKE(result);
}

struct result *result_open(const char *path, struct error *err)
{
    struct file_end end;

    if (text_equal(path, "-"))
        return result_read(stdin, "standard input", &end, err);

    FILE *stream = fopen(path, "re");
    if (!stream) {
        error_set(err, ERROR_USAGE, "cannot open %s: %s", path, strerror(errno));
        return NULL;
    }
    struct result *result = result_read(stream, path, &end, err);
    fclose(stream);
    return result;
}

bool result_is_in(const char *path)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;

    OWNED(lines) *lines = lines_new(stream);
    const char *first = "";
    for (struct line line; !*first && lines_next(lines, &line);)
        first = text_unquoted(line.text);
    fclose(stream);
    return *first == '{' && strstr(first, "\"record\"");
}
