#include "cli/system/commands.h"

const struct command *const system_commands[] = {
    NULL,
};
