#include "plan/expand.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "plan/quoting.h"
#include "plan/variables.h"

#define LARGEST_SCRIPT (256 << 10)
/* More than the kernel passes to a command. */
#define LARGEST_EXPANSION ((size_t)8 << 20)

char *expand_variable_name(const char *name)
{
    char *variable = xformat("SPECTAX_%s", name);

    for (char *at = variable; *at; at++)
        *at = (char)(text_is_word_byte(*at) ? toupper((unsigned char)*at) : '_');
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
        if (!text_is_word_byte(at[strlen(variable)]))
            return true;
    return false;
}

bool expand_uses(const char *text, const char *name)
{
    SCOPED(strlist) names = {0};

    expand_list_placeholders(text, &names);
    return strlist_has(&names, name) || expand_names_variable(text, name);
}

/* A script file that the hook runs may read the variable. */
static bool names_file_that_uses(const char *script, const char *name)
{
    SCOPED(strlist) words = {0};

    strlist_split(&words, script, " \t\n;&|()<>'\"");
    for (size_t i = 0; i < words.count; i++) {
        SCOPED(buffer) text = {0};
        struct stat status;

        if (stat(words.items[i], &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
            status.st_size <= LARGEST_SCRIPT && file_read(words.items[i], LARGEST_SCRIPT, &text) &&
            expand_names_variable(buffer_text(&text), name))
            return true;
    }
    return false;
}

static bool any_uses(const char *const *texts, const char *name)
{
    for (; *texts; texts++)
        if (expand_uses(*texts, name))
            return true;
    return false;
}

bool expand_hook_uses(const struct plan *plan, const char *script, const char *name)
{
    for (const char *const *one = strlist_view(&plan->environment); *one; one++) {
        OWNED_MEMORY char *variable = variables_name(*one);

        if (strstr(script, variable) && expand_uses(*one, name))
            return true;
    }
    for (size_t i = 0; i < plan->template_count; i++)
        if (strstr(script, plan->templates[i].name) && expand_uses(plan->templates[i].text, name))
            return true;
    return expand_uses(script, name) || names_file_that_uses(script, name);
}

static bool any_hook_uses(const struct plan *plan, const struct strlist *hooks, const char *name)
{
    for (size_t i = 0; i < hooks->count; i++)
        if (expand_hook_uses(plan, hooks->items[i], name))
            return true;
    return false;
}

bool expand_environment_uses(const struct plan *plan, const char *name)
{
    return any_uses(strlist_view(&plan->environment), name);
}

static bool command_uses(const struct plan *plan, const char *name)
{
    return any_uses(strlist_view(&plan->command), name) || any_uses(plan_commands(plan), name) ||
           expand_uses(plan->input ?: "", name);
}

bool expand_is_passed_by_prepare(const struct plan *plan, const char *name)
{
    return any_hook_uses(plan, &plan->prepare, name) && !command_uses(plan, name) &&
           !expand_environment_uses(plan, name);
}

unsigned expand_users(const struct plan *plan, const char *name)
{
    const struct service_plan *service = &plan->service;
    unsigned users = 0;

    if (expand_environment_uses(plan, name))
        users |= USED_BY_SAMPLE | (service->script ? USED_BY_SERVICE : 0);
    if (command_uses(plan, name) || any_hook_uses(plan, &plan->prepare, name) ||
        strlist_has(&plan->deciding_names, name))
        users |= USED_BY_SAMPLE;
    if (expand_hook_uses(plan, service->script ?: "", name) ||
        expand_hook_uses(plan, service->ready ?: "", name))
        users |= USED_BY_SERVICE;
    if (any_hook_uses(plan, &plan->setup, name) || any_hook_uses(plan, &plan->cleanup, name))
        users |= USED_AT_ENDS;
    for (size_t i = 0; i < plan->template_count; i++)
        if (text_equal(name, "dir") || expand_uses(plan->templates[i].text, name))
            users |= service->script ? USED_BY_SERVICE : USED_BY_SAMPLE;
    return users;
}

/* NULL for a name that the plan does not have. */
static const char *value_of(const struct plan *plan, size_t cell, const char *name)
{
    size_t axis = plan_find_axis(plan, name);

    return axis == NOT_FOUND ? plan_constant(plan, name) : plan_value(plan, cell, axis);
}

/* `quoting` is NULL for a text that no shell will read. The name `kept` stays in its braces. */
static char *expand(const struct plan *plan, size_t cell, const char *text, struct quoting *quoting,
                    const char *kept)
{
    struct buffer expanded = {0};

    for (const char *at = text; *at;) {
        OWNED_MEMORY char *name = placeholder_at(text, at);
        const char *value = name && !text_equal(name, kept) ? value_of(plan, cell, name) : NULL;
        OWNED_MEMORY char *variable = value && quoting ? expand_variable_name(name) : NULL;
        size_t length = value ? strlen(name) + 2 : quoting ? quoting_follow(quoting, at) : 1;

        if (!value)
            buffer_add(&expanded, at, length);
        else if (quoting)
            quoting_add_value(quoting, variable, value, &expanded);
        else
            buffer_add_text(&expanded, value);
        at += length;
    }
    return buffer_take(&expanded);
}

char *expand_word(const struct plan *plan, size_t cell, const char *word)
{
    return expand(plan, cell, word, NULL, "");
}

char *expand_script(const struct plan *plan, size_t cell, const char *script)
{
    SCOPED(quoting) quoting = {.script = script};

    return expand(plan, cell, script, &quoting, "");
}

void expand_command(const struct plan *plan, size_t cell, struct strlist *words)
{
    const char *script = plan->compares_commands ? value_of(plan, cell, PLAN_COMMAND_FACTOR) : NULL;
    SCOPED(quoting) quoting = {.script = script};

    if (script) {
        strlist_add_all(words, LIST("/bin/sh", "-c"));
        strlist_adopt(words, expand(plan, cell, script, &quoting, PLAN_COMMAND_FACTOR));
        return;
    }
    for (size_t i = 0; i < plan->command.count; i++)
        strlist_adopt(words, (plan->is_script ? expand_script
                                              : expand_word)(plan, cell, plan->command.items[i]));
}

/* What the values add to the texts. `lengths` has that of each name's longest value. */
static uint64_t expansion_of(const json_t *lengths, const char *const *texts)
{
    SCOPED(strlist) names = {0};
    uint64_t bytes = 0;

    for (; *texts; texts++)
        expand_list_placeholders(*texts, &names);
    for (size_t i = 0; i < names.count; i++)
        bytes += (uint64_t)json_integer_value(json_object_get(lengths, names.items[i]));
    return bytes;
}

bool expand_check_size(const struct plan *plan, struct error *err)
{
    const struct strlist *lists[] = {&plan->command, &plan->setup, &plan->prepare, &plan->cleanup,
                                     &plan->environment};
    OWNED_JSON json_t *lengths = json_object();

    for (size_t i = 0; i < plan->constant_count; i++)
        json_object_set_new(lengths, plan->constants[i].name,
                            json_count(strlen(plan->constants[i].value) +
                                       strlen(plan->constants[i].emulated ?: "") +
                                       strlen(plan->constants[i].in_bursts ?: "")));
    for (size_t i = 0; i < plan->axis_count; i++) {
        size_t longest = 0;

        for (const char *const *value = strlist_view(&plan->axes[i].values); *value; value++)
            longest = strlen(*value) > longest ? strlen(*value) : longest;
        json_object_set_new(lengths, plan->axes[i].name, json_count(longest));
    }

    uint64_t bytes = expansion_of(
        lengths, LIST(plan->input ?: "", plan->service.script ?: "", plan->service.ready ?: ""));
    bytes += expansion_of(lengths, plan_commands(plan));
    for (size_t i = 0; i < COUNT(lists); i++)
        bytes += expansion_of(lengths, strlist_view(lists[i]));
    for (size_t i = 0; i < plan->template_count; i++)
        bytes += expansion_of(lengths, LIST(plan->templates[i].text));
    return bytes <= LARGEST_EXPANSION ||
           fail(err, ERROR_USAGE,
                "with each {NAME} written out, the command, hooks and files are past the limit of "
                "%zu MiB",
                LARGEST_EXPANSION >> 20);
}
