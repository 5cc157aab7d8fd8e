/* Continues a run from wherever its records end. A new run is a result with only a plan. */
#pragma once

#include "base/warnings.h"
#include "result/result.h"
#include "result/writer.h"
#include "runner/workspace.h"
#include "venue/venue.h"

/* Hooks included. On failure the result holds every complete block, and can be resumed. */
bool runner_resume(struct writer *writer, const struct site *site, const struct venue_ops *ops,
                   const struct progress *progress, struct error *err);
/* Enters every boot once and skips the cells that cannot be reached. No hook or sample runs. */
bool runner_survey(struct writer *writer, const struct site *site, const struct venue_ops *ops,
                   const struct progress *progress, struct error *err);

/* The same work in steps, for a campaign, where every boot is another process. */

/* What the boots of the open block have taken so far. */
struct open_block {
    double seconds;
    double round_s; /* the longest round */
};

bool runner_start(struct writer *writer, const struct site *site, struct error *err);
/* Closes a block that is full. `boot` is an index into boots_list, or NOT_FOUND at the end. */
bool runner_next_boot(struct writer *writer, struct open_block *block, size_t *boot,
                      struct error *err);
/* Proves and samples the boot's cells on this machine, which has been booted for them. */
bool runner_sample_boot(struct writer *writer, struct workspace *workspace,
                        struct open_block *block, size_t boot, const struct progress *progress,
                        struct error *err);

/* Warnings that follow from the plan and the machine alone, before anything runs. */

void advice_list(const struct plan *plan, const struct site *site, struct warnings *warnings);
/* After the samples: warns when a per-task switch was tried on a command that mostly waits. */
void advice_on_waiting(const struct result *result, struct warnings *warnings);
/* Warns if a study's guests have run other mitigations than their host does. */
void advice_on_guest(const struct result *result, const struct machine *host,
                     struct warnings *warnings);
