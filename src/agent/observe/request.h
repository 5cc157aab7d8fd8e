/* What a job asks the agent to observe. The answer is one JSON object. */
#pragma once

#include <stdint.h>

#include "agent/protocol.h"

enum observe_task {
    TASK_HARDWARE = 1 << 0, /* the CPU's own counters, where there are any */
    TASK_USAGE = 1 << 1,    /* CPU time and faults of everything below the agent */
    TASK_COUNT = 1 << 2,    /* system calls, which slows them */
    TASK_KERNEL = 1 << 3,   /* samples, by kernel symbol */
    TASK_STACKS = 1 << 4,   /* samples, with call chains and user symbols */
    TASK_PRIMITIVES = 1 << 5,
    TASK_RETURNS = 1 << 6, /* the kernel's return instructions, where the CPU can count them */
    TASK_OPT_IN = 1 << 7,  /* which speculation controls the processes turn on for themselves */
};

struct observe_request {
    int64_t tasks;
    int64_t samples_per_s;
    int64_t timeout_is_end; /* a job that runs out of time has not failed */
};

/* Writes JSON with libc alone. A key is NULL inside an array and for the outermost object. */

/* `bracket` is one of "{", "[" and, to close, "}", "]". */
void answer_open(struct buffer *answer, const char *key, const char *bracket);
void answer_close(struct buffer *answer, const char *bracket);
/* null unless the value is finite. */
void answer_number(struct buffer *answer, const char *key, double value);
/* Bytes outside printable ASCII become '?'. */
void answer_text(struct buffer *answer, const char *key, const char *text);

/* Observes a job, and every other process below the agent, as the job's request asks. */

struct observation;

/* Just before the job starts. NULL when there is nothing to observe. */
struct observation *observation_begin(const struct job *job);
/* Once the job's process is reaped. Takes NULL. What the kernel refused is part of the answer. */
void observation_end(struct observation *observation, struct outcome *outcome);
void observation_free(struct observation *observation);
DEFINE_OWNED(observation)
