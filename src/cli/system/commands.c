#include "cli/system/commands.h"

const struct command *const system_commands[] = {
    &restore_command,
    &campaign_command,
    NULL,
};
