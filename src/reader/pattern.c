#include "reader/pattern.h"

#include <regex.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"

struct pattern {
    regex_t compiled;
};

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
    const char *class_end = *in_brackets && text_after(at, "[:") ? strstr(at, ":]") : NULL;
    if (class_end)
        return (size_t)(class_end - at) + 2;
    *in_brackets &= at[0] != ']';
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
    regex_t compiled;

    if (!translate(regex, &posix, err))
        return NULL;
    int code = regcomp(&compiled, buffer_text(&posix), REG_EXTENDED | REG_NEWLINE);
    if (code) {
        char cause[128];

        regerror(code, &compiled, cause, sizeof(cause));
        error_set(err, ERROR_USAGE, "bad regex '%s': %s", regex, cause);
        return NULL;
    }

    OWNED(pattern) *pattern = xcalloc(1, sizeof(*pattern));
    pattern->compiled = compiled;
    if (compiled.re_nsub)
        return TAKE(pattern);
    error_hint(err, "put parentheses around the number, as in 'tps = ([0-9.]+)'");
    error_set(err, ERROR_USAGE, "the regex '%s' has no group", regex);
    return NULL;
}

void pattern_free(struct pattern *pattern)
{
    if (pattern)
        regfree(&pattern->compiled);
    free(pattern);
}

bool pattern_find_last(const struct pattern *pattern, const char *text, struct match *match)
{
    regoff_t end = (regoff_t)strlen(text);
    bool found = false;

    for (regoff_t from = 0; from < end;) {
        regmatch_t groups[2] = {{from, end}};

        if (regexec(&pattern->compiled, text, 2, groups, REG_STARTEND) != 0)
            break;
        if (groups[1].rm_eo > groups[1].rm_so) {
            *match =
                (struct match){text + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so)};
            found = true;
        }
        from = groups[0].rm_eo > from ? groups[0].rm_eo : from + 1;
    }
    return found;
}
