#include "cli/inspect/commands.h"

const struct command *const inspect_commands[] = {
    &status_command,
    &explain_command,
    &read_command,
    NULL,
};
