#include "plan/quoting.h"

#include "base/text.h"

static char innermost(const struct quoting *quoting)
{
    return quoting->open.length ? quoting->open.data[quoting->open.length - 1] : (char)'(';
}

/* `at` is past "<<". With no closing line it is a shift, as in $((1 << n)). */
static void find_body(struct quoting *quoting, const char *at)
{
    at += strspn(at, "- \t");

    size_t quotes = strspn(at, "'\"\\");
    size_t length = strcspn(at + quotes, "'\" \t\n;&|<>()");
    const char *start = strchr(quoting->body_start ? quoting->body_end + 1 : at, '\n');

    for (const char *end = start; length && end; end = strchr(end + 1, '\n')) {
        const char *line = end + 1 + strspn(end + 1, "\t");

        if (strncmp(line, at + quotes, length) != 0 || (line[length] && line[length] != '\n'))
            continue;
        /* Two on one line are taken as one, which is literal only if both are. */
        quoting->body_is_literal = quotes && (!quoting->body_start || quoting->body_is_literal);
        quoting->body_start = quoting->body_start ?: start;
        quoting->body_end = end;
        return;
    }
}

static size_t follow_code(struct quoting *quoting, const char *at)
{
    struct buffer *open = &quoting->open;
    char inside = innermost(quoting);

    if (*at == (inside == '(' ? ')' : inside)) {
        buffer_truncate(open, open->length - (open->length > 0));
    } else if (inside == '\'') {
        return 1;
    } else if (*at == '\\' && at[1]) {
        return 2;
    } else if (*at == '`' || (inside != '"' && strchr("'\"(", *at))) {
        buffer_add(open, at, 1);
    } else if (text_after(at, "$(")) {
        buffer_add_text(open, "(");
        return 2;
    } else if (inside == '(' && *at == '#' &&
               (at == quoting->script || strchr(" \t\n;&|(", at[-1]))) {
        return strcspn(at, "\n");
    } else if (inside == '(' && text_after(at, "<<")) {
        find_body(quoting, at + 2);
        return 2;
    }
    return 1;
}

size_t quoting_follow(struct quoting *quoting, const char *at)
{
    if (quoting->body_start && at >= quoting->body_end)
        quoting->body_start = NULL;
    quoting->in_body = quoting->body_start && at >= quoting->body_start;
    return quoting->in_body ? 1 : follow_code(quoting, at);
}

/* The shell reads a variable's value as text, so a misjudged quote can split it but not run it. */
void quoting_add_value(const struct quoting *quoting, const char *variable, const char *value,
                       struct buffer *script)
{
    char inside = quoting->in_body ? (char)'"' : innermost(quoting);

    /* A plain value also works in $(( )). A line of its own could end a here-document. */
    if (text_is_shell_safe(value) ||
        (quoting->in_body && quoting->body_is_literal && !strchr(value, '\n')))
        buffer_add_text(script, value);
    else if (inside == '"')
        buffer_format(script, "${%s}", variable);
    else if (inside == '\'')
        buffer_format(script, "'\"${%s}\"'", variable);
    else
        buffer_format(script, "\"${%s}\"", variable);
}

void quoting_clear(struct quoting *quoting)
{
    buffer_clear(&quoting->open);
}
