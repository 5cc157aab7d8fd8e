#include "reader/pattern.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "reader/regex_program.h"

static const struct shorthand {
    char letter;
    const char *alone;
    const char *in_brackets;
} shorthands[] = {
    {'d', "[0-9]", "0-9"},
    {'D', "[^0-9]", NULL},
    {'s', "[[:space:]]", "[:space:]"},
    {'S', "[^[:space:]]", NULL},
    {'w', "[[:alnum:]_]", "[:alnum:]_"},
    {'t', "\t", "\t"},
    {'n', "\n", "\n"},
};

static const char *spell_out(const char *at, bool in_brackets)
{
    for (size_t i = 0; at[0] == '\\' && i < COUNT(shorthands); i++)
        if (shorthands[i].letter == at[1])
            return in_brackets ? shorthands[i].in_brackets : shorthands[i].alone;
    return NULL;
}

/* How many bytes form the next piece, and whether brackets are open after it. */
static size_t next_piece(const char *at, bool *in_brackets)
{
    if (!*in_brackets && at[0] == '\\' && at[1])
        return 2;
    if (!*in_brackets && at[0] == '[') {
        size_t length = at[1] == '^' ? 2 : 1;

        *in_brackets = true;
        return length + (at[length] == ']');
    }
    if (*in_brackets && at[0] != ']')
        return regex_bracket_piece(at);
    *in_brackets = false;
    return 1;
}

/* POSIX has no \d, and would quietly take it for a 'd'. */
static bool translate(const char *regex, struct buffer *posix, struct error *err)
{
    bool in_brackets = false;

    for (const char *at = regex; *at;) {
        const char *spelling = spell_out(at, in_brackets);
        size_t length = spelling ? 2 : next_piece(at, &in_brackets);

        /* POSIX would take ".*?" as greedy, and catch the number's last digit alone. */
        if (!in_brackets && length == 1 && strchr("(*+", *at) && at[1] == '?') {
            error_hint(err, "for \".*?\" before a number, write \"[^0-9]*\"");
            return fail(err, ERROR_USAGE, "'%.2s' is Perl's syntax, not an extended regex", at);
        }
        if (spelling)
            buffer_add_text(posix, spelling);
        else
            buffer_add(posix, at, length);
        at += length;
    }
    return true;
}

struct pattern *pattern_new(const char *regex, struct error *err)
{
    SCOPED(buffer) posix = {0};
    OWNED(pattern) *pattern = xcalloc(1, sizeof(*pattern));

    if (strlen(regex) > REGEX_MOST_INSTRUCTIONS) {
        error_set(err, ERROR_USAGE, "the regex is longer than the limit of %d bytes",
                  REGEX_MOST_INSTRUCTIONS);
        return NULL;
    }
    if (!translate(regex, &posix, err))
        return NULL;
    if (!regex_program_compile(buffer_text(&posix), pattern, err)) {
        error_prefix(err, "bad regex '%.300s'", regex);
        return NULL;
    }
    if (pattern->group_count)
        return TAKE(pattern);
    error_hint(err, "put parentheses around the number, as in 'tps = ([0-9.]+)'");
    error_set(err, ERROR_USAGE, "the regex '%s' has no group", regex);
    return NULL;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    free(pattern->code);
    free(pattern->sets);
    free(pattern);
}
