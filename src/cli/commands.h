/* The commands, by the folder that holds them. Each list ends with NULL. */
#pragma once

#include "cli/request.h"

extern const struct command *const inspect_commands[];
extern const struct command *const run_commands[];
extern const struct command *const report_commands[];
extern const struct command *const estimate_commands[];
extern const struct command *const system_commands[];
