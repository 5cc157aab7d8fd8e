#include "cli/run/commands.h"

const struct command *const run_commands[] = {
    &tour_command, &factors_command, &workloads_command, &run_command, &resume_command, NULL,
};
