/* What a job asks the agent to observe. The answer is one JSON object. */
#pragma once

#include <stdint.h>

enum observe_task {
    TASK_HARDWARE = 1 << 0, /* the CPU's own counters, where there are any */
    TASK_USAGE = 1 << 1,    /* CPU time and faults of everything below the agent */
    TASK_COUNT = 1 << 2,    /* system calls, which slows them */
    TASK_KERNEL = 1 << 3,   /* samples, by kernel symbol */
    TASK_STACKS = 1 << 4,   /* samples, with call chains and user symbols */
    TASK_PRIMITIVES = 1 << 5,
};

struct observe_request {
    int64_t tasks;
    int64_t samples_per_s;
    int64_t timeout_is_end; /* a job that runs out of time has not failed */
};
