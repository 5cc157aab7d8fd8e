#include "cli/run/operands.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "catalog/workloads.h"
#include "cli/console.h"
#include "experiment/recipes.h"
#include "plan/build.h"
#include "plan/variables.h"

static bool use_operand(const char *operand, struct draft *draft, struct overrides *overrides,
                        struct error *err)
{
    SCOPED(buffer) text = {0};

    /* No workload has a dot in its name, so that is a file. */
    if (!strpbrk(operand, "/."))
        return experiment_use_workload(operand, draft, overrides, err);
    if (!input_read(operand, DOCUMENT_LARGEST,
                    "an experiment file is short; a command goes after '--'", &text, err))
        return fail_within(err, "%s", operand);
    if (experiment_apply(operand, buffer_text(&text), text.length, draft, overrides, err))
        return true;
    if (access(operand, X_OK) == 0 && !strstr(operand, ".y"))
        error_hint(err, "a command goes after '--', as in: spectax run -- %s", operand);
    return false;
}

static bool is_workload(const char *operand)
{
    return catalog_workload(operand) || recipe_find(operand) ||
           (text_is_shell_safe(operand) &&
            (text_ends_with(operand, ".yaml") || text_ends_with(operand, ".yml")));
}

/* Whether it can be a whole command. Only a single word is checked: any other was quoted. */
static bool may_be_command(const char *operand, const struct plan *plan)
{
    /* Alone, these succeed at once, and would be measured as if they had done the work. */
    const char *const *need_arguments = LIST("sh", "bash", "dash", "zsh", "python", "python3",
                                             "perl", "ruby", "node", "php", "env", "nice");
    OWNED_MEMORY char *path = file_find_program(operand, getenv("PATH"));

    if (!text_is_shell_safe(operand) || text_equal(operand, ":"))
        return true;
    if (text_index(need_arguments, file_base_name(operand)) >= 0)
        return false;
    /* A hook may still build it, and --env may add its directory. */
    if (strchr(operand, '/') ? plan->setup.count || plan->prepare.count
                             : variables_find(&plan->environment, "PATH=") != NOT_FOUND)
        return true;
    return path && access(path, X_OK) == 0 && !file_is_directory(path);
}

/* Tells several commands from the words of one that lacks its "--". */
static bool check_commands(const struct strlist *operands, const struct plan *plan,
                           struct error *err)
{
    OWNED_MEMORY char *line = text_shell_line(strlist_view(operands));

    for (const char *const *operand = strlist_view(operands); *operand; operand++) {
        if (!(*operand)[strspn(*operand, " \t\n")])
            return fail(err, ERROR_USAGE, "one of the commands is empty");
        if (is_workload(*operand)) {
            error_hint(err,
                       "a workload's settings go after --param; a command goes after '--', as in: "
                       "spectax run -- %s",
                       line);
            return fail(err, ERROR_USAGE,
                        "unexpected argument '%s': the workload '%s' must be given alone",
                        operands->items[operand == strlist_view(operands)], *operand);
        }
        if (may_be_command(*operand, plan))
            continue;
        error_hint(err,
                   "a command goes after '--', as in: spectax run -- %s; to compare commands, put "
                   "each in quotes",
                   line);
        return fail(err, ERROR_USAGE, "unexpected argument '%s': it is not a command by itself",
                    *operand);
    }
    return true;
}

static bool use_commands(const struct strlist *commands, struct plan *plan, struct error *err)
{
    char name[] = PLAN_COMMAND_FACTOR;
    struct axis axis = {.name = name, .is_factor = true};

    if (plan_find_axis(plan, name) != NOT_FOUND)
        return fail(err, ERROR_USAGE,
                    "the commands are the levels of the factor '%s', so give your own another name",
                    name);
    /* Levels must differ, so a repeated command gets a number, in a comment for the shell. */
    for (size_t i = 0; i < commands->count; i++) {
        const char *command = commands->items[i];

        if (strlist_has(&axis.values, command))
            strlist_format(&axis.values, "%s%c#%zu", command, strchr(command, '\n') ? '\n' : ' ',
                           i + 1);
        else
            strlist_add(&axis.values, command);
    }
    plan->compares_commands = true;
    strlist_add_all(&plan->command, LIST("/bin/sh", "-c", "{" PLAN_COMMAND_FACTOR "}"));

    bool done = plan_adopt_axis(plan, &axis, err);
    strlist_clear(&axis.values);
    return done;
}

bool operands_choose_workload(const struct request *request, struct draft *draft,
                              struct overrides *overrides, struct error *err)
{
    const struct strlist *operands = &request->operands;

    if (request->has_command && operands->count)
        return fail(err, ERROR_USAGE, "give a workload or a command after '--', not both: '%s'",
                    operands->items[0]);
    if (operands->count > 1)
        return check_commands(operands, draft->plan, err) &&
               use_commands(operands, draft->plan, err);
    if (operands->count)
        return use_operand(operands->items[0], draft, overrides, err);
    strlist_add_all(&draft->plan->command, strlist_view(&request->command));
    if (request->command.count && *request->command.items[0])
        return true;
    error_hint(err, "name one of 'spectax workloads', or put a command after '--'");
    return fail(err, ERROR_USAGE, "there is nothing to run");
}
