/* Starts a job's process, with its speculation controls set and read back in the child itself. */
#pragma once

#include <sys/types.h>

#include "agent/protocol.h"

struct launched {
    pid_t pid; /* 0: nothing runs, and the outcome says why */
    int64_t start_ns;
};

/* `outputs` become stdout and stderr; -1 leaves the agent's own. Fails only when fork does. */
bool launch(const struct context *context, const struct job *job, const int outputs[STREAMS],
            struct launched *launched, struct outcome *outcome);

/* Lets a traced process that has stopped go on, and notes its allocator. */
void launch_continue(pid_t pid, bool is_first, struct outcome *outcome);
