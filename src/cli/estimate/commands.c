#include "cli/estimate/commands.h"

const struct command *const estimate_commands[] = {
    NULL,
};
