/* Where the agent's own file cannot be unpacked, spectax stands in for it. */
#pragma once

#include <stdbool.h>

/* Whether this program was started as /proc/self/exe, which only spectax and its agent do. */
bool agent_is_called(void);
int agent_main(int argc, char **argv);
