/* The steps that take a sample during a visit. Each group is a file of its own. */
#pragma once

#include "runner/visit.h"

/* What is done in the venue before a sample, outside its time. */

/* Whether the plan has any, so that samples cannot run back to back. */
bool prepare_is_needed(const struct plan *plan);
bool prepare_write_files(struct visit *visit, size_t cell, struct error *err);
/* The files unless a server has them, then --prepare, then --drop-caches. */
bool prepare_sample(struct visit *visit, size_t cell, const struct job *sample, struct error *err);

/* A server's life in a venue: started under a cell's levels, proved, and stopped. */

/* Where the levels are not reached, the group's cells are skipped and no server is left. */
bool server_start(struct visit *visit, const struct cell_group *group, bool *running,
                  struct error *err);
/* After a failure it need not be called: leaving the venue ends the server. */
bool server_stop(struct visit *visit, struct error *err);

/* What the agent is asked to observe during a sample, and the record of its answer. */

enum pass {
    PASS_WARMUP,
    PASS_COUNTED, /* an estimate's extra run, which counting slows */
    PASS_TIMED,
};

void observing_ask(const struct visit *visit, enum pass pass, struct job *job);
/* Writes nothing when the agent had nothing to say. */
bool observing_record(struct visit *visit, size_t cell, enum pass pass,
                      const struct outcome *outcome, struct error *err);

/* From a sample's outcome to the value of each of the plan's metrics. */

/* `steps` gets what the last digit was worth, for numbers that were printed or counted in ticks. */
bool values_read(struct visit *visit, size_t cell, const struct outcome *outcome, json_t *values,
                 json_t *steps, struct error *err);

/* One run of the workload in one cell, from its --prepare hooks to its record. */

/*
 * Runs the next samples back to back, for sampling_take to find. Between very short samples, the
 * trips to the agent and back would otherwise take a quarter of the time. At most MOST_AHEAD.
 */
bool sampling_run_ahead(struct visit *visit, const size_t *cells, size_t count, struct error *err);
/* A warm-up is checked like any sample, but not recorded. Errors name the cell. */
bool sampling_take(struct visit *visit, size_t cell, bool warmup, struct error *err);
