/* Observes a job, and every other process below the agent, as the job's request asks. */
#pragma once

#include "agent/protocol.h"

struct observation;

/* Just before the job starts. NULL when there is nothing to observe. */
struct observation *observation_begin(const struct job *job);
/* Once the job's process is reaped. Takes NULL. What the kernel refused is part of the answer. */
void observation_end(struct observation *observation, struct outcome *outcome);
void observation_free(struct observation *observation);
DEFINE_OWNED(observation)
