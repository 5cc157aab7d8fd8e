/* Commands that change the machine, or put it back. */
#pragma once

#include "cli/commands.h"

extern const struct command restore_command;
extern const struct command campaign_command;
