/* One run of the workload in one cell, from its --prepare hooks to its record. */
#pragma once

#include "runner/visit.h"

/*
 * Runs the next samples back to back, for sampling_take to find. Between very short samples, the
 * trips to the agent and back would otherwise take a quarter of the time. At most MOST_AHEAD.
 */
bool sampling_run_ahead(struct visit *visit, const size_t *cells, size_t count, struct error *err);
/* A warm-up is checked like any sample, but not recorded. Errors name the cell. */
bool sampling_take(struct visit *visit, size_t cell, bool warmup, struct error *err);
