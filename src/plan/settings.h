/* What a cell's levels turn into: jobs for the agent. */
#pragma once

#include "agent/protocol.h"
#include "plan/boots.h"

/* Returns false when the cell makes no prctl, and so has nothing to probe. */
bool settings_probe_job(const struct plan *plan, size_t cell, struct job *job);
void settings_sample_job(const struct plan *plan, size_t cell, struct job *job);
void settings_hook_job(const struct plan *plan, size_t cell, const char *script, struct job *job);
/* With a server, it has the cell's task levels, and the sample has none. */
void settings_service_job(const struct plan *plan, size_t cell, struct job *job);
void settings_template_job(const struct plan *plan, size_t cell, const struct template *template,
                           struct job *job);
