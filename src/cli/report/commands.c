#include "cli/report/commands.h"

const struct command *const report_commands[] = {
    &report_command,
    &compare_command,
    &import_command,
    NULL,
};
