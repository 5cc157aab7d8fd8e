/* Commands that take samples, or say what can be sampled. */
#pragma once

#include "cli/commands.h"

extern const struct command tour_command;
extern const struct command factors_command;
extern const struct command workloads_command;
extern const struct command run_command;
extern const struct command resume_command;
