/* Commands that price a workload without switching anything. */
#pragma once

#include "cli/commands.h"

extern const struct command calibrate_command;
extern const struct command estimate_command;
