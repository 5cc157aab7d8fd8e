/* The one server that an agent may have running beside its jobs. */
#pragma once

#include "agent/protocol.h"
#include "base/error.h"

/* Does a JOB_SERVICE_ job. `link` is the connection to spectax, which the server must not hold. */
bool service_do(int link, const struct context *context, const struct job *job,
                struct outcome *outcome, struct error *err);

bool service_is_started(void);
/* Becomes readable when the server ends; -1 when there is none. */
int service_end_fd(void);
/* What all its processes have used, living and ended. `coarse_ns` is the part counted in ticks. */
int64_t service_cpu_ns(int64_t *coarse_ns);
/* Notes the levels that its processes show now, as far as its own job asked for them. */
void service_note_levels(struct outcome *outcome);
/* Adds its state and the end of its log, after waiting up to `wait_ms` for it to end. */
void service_note_state(struct outcome *outcome, int wait_ms);
