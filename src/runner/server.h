/* A server's life in a venue: started under a cell's levels, proved, and stopped. */
#pragma once

#include "plan/starts.h"
#include "runner/visit.h"

/* Where the levels are not reached, the start's cells are skipped and no server is left. */
bool server_start(struct visit *visit, const struct start *start, bool *running, struct error *err);
/* Fails when the server ended during the job. */
bool server_check(const struct outcome *outcome, struct error *err);
/* After a failure it need not be called: leaving the venue ends the server. */
bool server_stop(struct visit *visit, struct error *err);
