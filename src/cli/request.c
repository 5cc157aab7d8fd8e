#include "cli/request.h"

#include <stdlib.h>

#include "base/text.h"
#include "cli/console.h"
#include "render/format.h"

static const struct option_row common_rows[] = {
    {"--json", NULL, 0, "print one JSON document"},
    {"--help", NULL, 0, "print this help"},
    {0},
};

static const struct option_table common_options = {.rows = common_rows};

struct given_option request_option_at(const struct command *command, size_t place)
{
    for (const struct option_table *const *next = command->options;; next++) {
        const struct option_table *table = next && *next ? *next : &common_options;

        for (const struct option_row *row = table->rows; row->name; row++)
            if (!place--)
                return (struct given_option){table, row, ""};
        if (table == &common_options)
            return (struct given_option){0};
    }
}

struct given_option request_find_option(const struct command *command, const char *name)
{
    for (size_t i = 0;; i++) {
        struct given_option option = request_option_at(command, i);

        if (!option.row || text_equal(option.row->name, name))
            return option;
    }
}

static bool refuse_option(const struct command *command, const char *name, struct error *err)
{
    SCOPED(strlist) names = {0};
    const struct option_row *row;

    for (size_t i = 0; (row = request_option_at(command, i).row); i++)
        strlist_add(&names, row->name);
    error_hint(err, "--help lists the options%s",
               command->takes_command ? "; a command and its own options go after '--'" : "");
    error_suggest(err, strlist_view(&names), name);
    return fail(err, ERROR_USAGE, "unknown option %s", name);
}

/* `*at` is the option's place among the words, and moves on to its value if that is the next. */
static bool parse_option(char **words, size_t *at, const struct command *command,
                         struct request *request, struct error *err)
{
    const char *word = words[*at];
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    OWNED_MEMORY char *name = xmemdup(word, length);
    const char *value = word[length] ? word + length + is_long : NULL;
    struct given_option given =
        request_find_option(command, text_equal(name, "-h") ? "--help" : name);

    if (!given.row)
        return refuse_option(command, name, err);

    const char *argument = given.row->argument;
    if (argument && !value && words[*at + 1] && !text_equal(words[*at + 1], "--"))
        value = words[++*at];
    if (argument && (!value || !*value))
        return fail(err, ERROR_USAGE, "%s needs a value: %s %s", name, name, argument);
    if (!argument && value)
        return fail(err, ERROR_USAGE, "%s takes no value", name);
    given.value = value ?: "";
    *APPEND(request->options, request->option_count) = given;
    if (text_equal(name, "--format") && text_equal(given.value, "json"))
        console_use_json();
    return true;
}

bool request_parse(char **words, const struct command *command, struct request *request,
                   struct error *err)
{
    for (size_t i = 0; words[i]; i++) {
        if (text_equal(words[i], "--")) {
            request->has_command = command->takes_command;
            strlist_add_all(command->takes_command ? &request->command : &request->operands,
                            (const char *const *)words + i + 1);
            return true;
        }
        if (words[i][0] != '-' || !words[i][1])
            strlist_add(&request->operands, words[i]);
        else if (!parse_option(words, &i, command, request, err))
            return false;
    }
    return true;
}

void request_add(struct request *request, const struct command *command, const char *name,
                 const char *value)
{
    struct given_option given = request_find_option(command, name);

    if (!given.row)
        abort();
    given.value = value;
    *APPEND(request->options, request->option_count) = given;
}

const char *request_value(const struct request *request, const char *name)
{
    for (size_t i = request->option_count; i--;)
        if (text_equal(request->options[i].row->name, name))
            return request->options[i].value;
    return NULL;
}

bool request_apply(const struct request *request, const struct option_table *table, void *target,
                   struct error *err)
{
    for (size_t i = 0; i < request->option_count; i++) {
        const struct given_option *given = &request->options[i];

        if (given->table == table && !table->apply(target, given->row->key, given->value, err))
            return fail_within(err, "%s", given->row->name);
    }
    return true;
}

char *request_option_help(const struct command *command, const struct option_row *row)
{
    SCOPED(strlist) names = {0};

    if (!text_equal(row->name, "--format"))
        return xstrdup(row->help);
    format_list_names(command->name, &names);

    OWNED_MEMORY char *list = strlist_join(&names, ", ");
    return xformat("%s: %s (default: %s)", row->help, list, text_format.name);
}

void request_clear(struct request *request)
{
    free(request->options);
    strlist_clear(&request->operands);
    strlist_clear(&request->command);
}
