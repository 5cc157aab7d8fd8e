/* One run of the workload in one cell, from its --prepare hooks to its record. */
#pragma once

#include "runner/visit.h"

/* A warm-up is checked like any sample, but not recorded. Errors name the cell. */
bool sampling_take(struct visit *visit, size_t cell, bool warmup, struct error *err);
