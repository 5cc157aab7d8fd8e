/* Commands that only read: a machine, or text about one. */
#pragma once

#include "cli/commands.h"

extern const struct command status_command;
extern const struct command explain_command;
extern const struct command read_command;
