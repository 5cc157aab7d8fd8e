#include "cli/estimate/commands.h"

const struct command *const estimate_commands[] = {
    &estimate_command,
    &calibrate_command,
    NULL,
};
