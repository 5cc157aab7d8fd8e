/* Runs one job to its end, and leaves nothing of it running. */
#pragma once

#include "agent/protocol.h"
#include "base/error.h"

/* Call once, before the first job. */
void sample_prepare_signals(void);
/* `link` is the connection to spectax. ERROR_INTERRUPTED means that the agent is to end. */
bool sample_take(int link, const struct context *context, const struct job *job,
                 struct outcome *outcome, struct error *err);
