#include "plan/expand.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

char *expand_variable_name(const char *name)
{
    char *variable = xformat("SPECTAX_%s", name);

    for (char *at = variable; *at; at++)
        *at = (char)(is_word_byte(*at) ? toupper((unsigned char)*at) : '_');
    return variable;
}

/* The name in the braces that open at `at`, or NULL. ${X} is the shell's. */
static char *placeholder_at(const char *text, const char *at)
{
    if (*at != '{' || (at > text && at[-1] == '$'))
        return NULL;

    size_t length = strcspn(at + 1, "{}");
    return length && at[1 + length] == '}' ? xmemdup(at + 1, length) : NULL;
}

void expand_list_placeholders(const char *text, struct strlist *names)
{
    for (const char *at = text; *at; at++) {
        char *name = placeholder_at(text, at);

        if (name)
            strlist_adopt(names, name);
    }
}

bool expand_names_variable(const char *text, const char *name)
{
    if (!strstr(text, "SPECTAX_"))
        return false;

    OWNED_MEMORY char *variable = expand_variable_name(name);
    for (const char *at = text; (at = strstr(at, variable)); at++)
        if (!is_word_byte(at[strlen(variable)]))
            return true;
    return false;
}

bool expand_uses(const char *text, const char *name)
{
    SCOPED(strlist) names = {0};

    expand_list_placeholders(text, &names);
    return strlist_has(&names, name) || expand_names_variable(text, name);
}

bool expand_any_uses(const struct strlist *texts, const char *name)
{
    for (size_t i = 0; i < texts->count; i++)
        if (expand_uses(texts->items[i], name))
            return true;
    return false;
}

bool expand_hook_uses(const struct plan *plan, const char *script, const char *name)
{
    for (size_t i = 0; i < plan->template_count; i++)
        if (strstr(script, plan->templates[i].name) && expand_uses(plan->templates[i].text, name))
            return true;
    return expand_uses(script, name);
}

static bool any_hook_uses(const struct plan *plan, const struct strlist *hooks, const char *name)
{
    for (size_t i = 0; i < hooks->count; i++)
        if (expand_hook_uses(plan, hooks->items[i], name))
            return true;
    return false;
}

unsigned expand_users(const struct plan *plan, const char *name)
{
    const struct service_plan *service = &plan->service;
    unsigned users = 0;

    if (expand_any_uses(&plan->command, name) || expand_any_uses(&plan->prepare, name) ||
        expand_uses(plan->input ?: "", name) || strlist_has(&plan->deciding_names, name))
        users |= USED_BY_SAMPLE;
    if (expand_uses(service->script ?: "", name) || expand_uses(service->ready ?: "", name))
        users |= USED_BY_SERVICE;
    if (any_hook_uses(plan, &plan->setup, name) || any_hook_uses(plan, &plan->cleanup, name))
        users |= USED_AT_ENDS;
    for (size_t i = 0; i < plan->template_count; i++)
        if (text_equal(name, "dir") || expand_uses(plan->templates[i].text, name))
            users |= service->script ? USED_BY_SERVICE : USED_BY_SAMPLE;
    return users;
}

/* What the name in the braces that open at `at` stands for, or NULL. */
static const char *value_at(const struct plan *plan, size_t cell, const char *text, const char *at,
                            char **name)
{
    *name = placeholder_at(text, at);
    if (!*name)
        return NULL;

    size_t axis = plan_find_axis(plan, *name);
    return axis == NOT_FOUND ? plan_constant(plan, *name) : plan_value(plan, cell, axis);
}

char *expand_word(const struct plan *plan, size_t cell, const char *word)
{
    struct buffer expanded = {0};

    for (const char *at = word; *at; at++) {
        OWNED_MEMORY char *name = NULL;
        const char *value = value_at(plan, cell, word, at, &name);

        if (!value) {
            buffer_add(&expanded, at, 1);
            continue;
        }
        buffer_add_text(&expanded, value);
        at += strlen(name) + 1;
    }
    return buffer_take(&expanded);
}

static char innermost(const struct buffer *open)
{
    return open->length ? open->data[open->length - 1] : (char)'(';
}

/* Keeps the stack of open quotes and parentheses. Returns how many bytes it has taken. */
static size_t follow_quoting(const char *at, struct buffer *open)
{
    char inside = innermost(open);

    if (*at == (inside == '(' ? ')' : inside))
        buffer_truncate(open, open->length - (open->length > 0));
    else if (inside == '\'')
        return 1;
    else if (*at == '\\' && at[1])
        return 2;
    else if (*at == '`' || (inside != '"' && strchr("'\"(", *at)))
        buffer_add(open, at, 1);
    else if (text_after(at, "$(")) {
        buffer_add_text(open, "(");
        return 2;
    }
    return 1;
}

/* The shell reads a variable's value as text, so a misjudged quote can split it but not run it. */
static void add_reference(struct buffer *script, const char *name, char inside)
{
    OWNED_MEMORY char *variable = expand_variable_name(name);

    if (inside == '"')
        buffer_format(script, "${%s}", variable);
    else if (inside == '\'')
        buffer_format(script, "'\"${%s}\"'", variable);
    else
        buffer_format(script, "\"${%s}\"", variable);
}

char *expand_script(const struct plan *plan, size_t cell, const char *script)
{
    struct buffer expanded = {0};
    SCOPED(buffer) open = {0};

    for (const char *at = script; *at;) {
        OWNED_MEMORY char *name = NULL;
        const char *value = value_at(plan, cell, script, at, &name);

        if (!value) {
            size_t length = follow_quoting(at, &open);

            buffer_add(&expanded, at, length);
            at += length;
            continue;
        }
        /* A plain value goes in as it is, which also works in $(( )) and in here-documents. */
        if (text_is_shell_safe(value))
            buffer_add_text(&expanded, value);
        else
            add_reference(&expanded, name, innermost(&open));
        at += strlen(name) + 2;
    }
    return buffer_take(&expanded);
}
