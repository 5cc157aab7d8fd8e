/* Commands that work on results. */
#pragma once

#include "cli/commands.h"

extern const struct command report_command;
extern const struct command compare_command;
extern const struct command import_command;
