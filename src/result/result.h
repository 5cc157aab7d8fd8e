/*
 * A result in memory: the sum of its records. Reading a file and running an experiment both go
 * through result_apply, so what a run reports is what its file holds.
 */
#pragma once

#include "plan/comparisons.h"

#define RESULT_FORMAT 1

/* One metric of one cell. */
struct series {
    double *values; /* for each complete block, the mean of its samples; NaN if one had none */
    double open_sum;
    double coarsest_step; /* the largest that a printed last digit was worth */
};

struct cell_result {
    char *skipped; /* why, or NULL */
    json_t *evidence;
    bool doubted; /* some sample's levels did not hold */
    size_t samples;
    size_t open_samples;
    struct series *series;
};

struct result {
    struct plan *plan;
    json_t *machine;
    struct cell_result *cells;
    size_t blocks; /* complete ones */
    double elapsed_s;
    double first_round_s; /* the longest that one round of a boot took in the first block */
    enum stop stop;
    char *failure; /* why the last attempt ended early, or NULL */
    bool is_cut;   /* the file ends in the middle of a record */
    struct strlist warnings;
    json_t *observations; /* the records of that kind, as they are */
    json_t *estimate;     /* that record, or NULL */
};

/* From the first record. */
struct result *result_new(const json_t *header, struct error *err);
void result_free(struct result *result);
DEFINE_OWNED(result)

/* Records and keys that it does not know change nothing. */
bool result_apply(struct result *result, const json_t *record, struct error *err);

bool result_is_verified(const struct result *result, size_t cell);
/* Whether every sample of the cell has a value. Only the headline is sure to. */
bool result_has_metric(const struct result *result, size_t cell, size_t metric);
/* Whether the last digit that the command printed is worth more than 1% of the value. */
bool result_is_coarse(const struct result *result, size_t cell, size_t metric);
void result_comparisons(const struct result *result, struct comparisons *list);
/* The caller frees `terms`. It holds until the next block is applied. */
struct contrast result_contrast(const struct result *result, const struct weighted_cell *cells,
                                size_t count, size_t metric);
struct estimate result_estimate(const struct result *result, const struct weighted_cell *cells,
                                size_t count, size_t metric);
