/* Every command, for dispatch, help, the man pages and completion. */
#pragma once

#include "cli/request.h"

/* NULL after the last. The tour's name is "". */
const struct command *command_table_at(size_t place);
/* Suggests a name when there is no such command. */
const struct command *command_table_find(const char *name, struct error *err);
