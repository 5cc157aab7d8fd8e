/* Estimating a workload by running it, and the stack files of `run --profile`. */
#pragma once

#include "estimate/summary.h"
#include "system/site.h"

/* Before the plan is settled: makes it one that counts and times, and switches nothing. */
bool workload_prepare(struct plan *plan, bool has_warmup, struct error *err);
/* Runs a settled plan. `host` is the site's machine as it will be recorded. */
struct cost_estimate *workload_estimate(const struct plan *plan, const struct site *site,
                                        json_t *host, const struct question *question,
                                        struct error *err);
/* For the tour: a built-in workload on this machine, with the cached calibrations. */
struct cost_estimate *workload_estimate_builtin(struct site *site, const char *name,
                                                const char *param, struct error *err);

/* Writes a file for each cell beside the result, for flame graph tools. A failure is a warning. */
void folded_write(const struct result *result, const char *result_path);
