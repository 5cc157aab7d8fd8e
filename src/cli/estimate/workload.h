/* Estimating a workload by running it. */
#pragma once

#include "estimate/summary.h"
#include "system/site.h"

#define USUAL_DURATION_S 10

/* The value of --duration. */
bool workload_parse_duration(const char *text, double *seconds, struct error *err);
/* Before the plan is settled: makes it one that counts and times, and switches nothing. */
bool workload_prepare(struct plan *plan, bool has_warmup, struct error *err);
/* Runs a settled plan. `host` is the site's machine as it will be recorded. */
bool workload_observe(const struct plan *plan, const struct site *site, json_t *host,
                      struct observations *observations, struct error *err);
/* For the tour: a built-in workload on this machine, with the cached calibrations. */
struct cost_estimate *workload_estimate_builtin(struct site *site, const char *name,
                                                const char *param, struct error *err);
