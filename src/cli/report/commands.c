#include "cli/report/commands.h"

const struct command *const report_commands[] = {
    &report_command,
    NULL,
};
