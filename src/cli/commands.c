#include "cli/commands.h"

#include "base/text.h"

const struct command *const commands[] = {
    &tour_command,
    &assess_command,
    &factors_command,
    &workloads_command,
    &run_command,
    &resume_command,
    &restore_command,
    &campaign_command,
    &estimate_command,
    &top_command,
    &calibrate_command,
    &list_command,
    &report_command,
    &compare_command,
    &import_command,
    &status_command,
    &explain_command,
    &read_command,
    NULL,
};

const struct command *commands_find(const char *name, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; commands[i]; i++) {
        if (text_equal(commands[i]->name, name))
            return commands[i];
        strlist_add(&names, commands[i]->name);
    }

    error_hint(err, "'spectax --help' lists the commands");
    error_suggest(err, strlist_view(&names), name);
    error_set(err, ERROR_USAGE, "unknown command '%s'", name);
    return NULL;
}
