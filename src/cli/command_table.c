#include "cli/command_table.h"

#include "base/text.h"
#include "cli/commands.h"

static const struct command *const *const command_lists[] = {
    run_commands, system_commands, estimate_commands, report_commands, inspect_commands,
};

const struct command *command_table_at(size_t place)
{
    for (size_t i = 0; i < COUNT(command_lists); i++)
        for (const struct command *const *command = command_lists[i]; *command; command++)
            if (!place--)
                return *command;
    return NULL;
}

const struct command *command_table_find(const char *name, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; command_table_at(i); i++) {
        if (text_equal(command_table_at(i)->name, name))
            return command_table_at(i);
        strlist_add(&names, command_table_at(i)->name);
    }

    const char *closest = text_closest(strlist_view(&names), name);
    if (closest && *closest)
        error_hint(err, "did you mean 'spectax %s'?", closest);
    else
        error_hint(err, "'spectax --help' lists the commands");
    error_set(err, ERROR_USAGE, "unknown command '%s'", name);
    return NULL;
}
