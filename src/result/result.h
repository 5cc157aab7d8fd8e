/*
 * A result in memory: the sum of its records. Reading a file and running an experiment both go
 * through result_apply, so what a run reports is what its file holds.
 */
#pragma once

#include "base/warnings.h"
#include "plan/comparisons.h"

#define RESULT_FORMAT 1
#define WARNING_SECRET "secret-in-result"
#define WARNING_HOME "home-in-result"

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
    size_t units; /* the values in each series */
    size_t samples;
    size_t open_samples;
    size_t failed_attempts;
    size_t origin; /* in a joined result: the cell of its side that it stands for, or NOT_FOUND */
    struct series *series;
};

enum pairing {
    PAIRING_RUN,    /* spectax ran the blocks, and each has every cell */
    PAIRING_BLOCKS, /* the numbers came with blocks of their own */
    PAIRING_NONE,
};

/* Small, since there may be millions. */
struct sample {
    uint32_t cell;
    uint32_t block;
    uint32_t round;
    uint32_t raw_row; /* UINT32_MAX: it is alone in its block, and the series has its values */
};

struct result {
    struct plan *plan;
    json_t *machine;
    const char *basis; /* "measured", "guest", "emulated", "imported" or "stand-in" */
    char *created;
    char *version;
    enum pairing pairing;
    struct cell_result *cells;
    size_t blocks; /* complete ones; outside a run, the most units that a cell has */
    double elapsed_s;
    double first_round_s;      /* the longest that one round of a boot took in the first block */
    double first_block_s;      /* it includes the warm-up */
    struct stopping_rule rule; /* the plan's, until an extension replaces it */
    size_t extensions;         /* those that came after an interval could be seen */
    size_t extended_at;        /* the blocks before the last of them */
    enum stop stop;
    char *failure;          /* why the last attempt ended early, or NULL */
    bool failure_counts;    /* it was a failure of the workload, and no interruption or refusal */
    size_t failed_cell;     /* where it happened, or NOT_FOUND */
    size_t failed_attempts; /* before the last one */
    char *home;             /* the home directory, where the plan names it; or NULL */
    char *printed_units[PLAN_MOST_METRICS]; /* what each metric was first printed in, or NULL */
    json_t *fingerprint;                    /* the last record of that kind, or NULL */
    bool is_cut;                            /* the file ends in the middle of a record */
    bool is_calibration;                    /* `spectax calibrate` made it */
    struct warnings warnings;
    bool unit_changed[PLAN_MOST_METRICS]; /* the metric was printed in units that differ */
    struct sample *samples; /* in the order taken; those of an open block follow the count */
    size_t sample_count;
    size_t open_count;
    double *raw; /* rows with a value for each metric */
    size_t raw_rows;
    json_t *observations; /* the records of that kind, as they are */
    json_t *import;       /* that record, or NULL */
    json_t *estimate;     /* that record, or NULL */
};

/* The basis of a plan's figures on that host. */
const char *result_basis(const struct plan *plan, const json_t *host);
/* From the first record. */
struct result *result_new(const json_t *header, struct error *err);
/* With no samples yet. Takes over the plan. */
struct result *result_of_plan(struct plan *plan, json_t *machine);
void result_free(struct result *result);
DEFINE_OWNED(result)

/* Records and keys that it does not know change nothing. */
bool result_apply(struct result *result, const json_t *record, struct error *err);

/* Outside a run: a value for each metric, as the cell's next unit or one more round of its last. */
void result_add_unit(struct result *result, size_t cell, const double *values, size_t round);

/* The cell like this one but with `value` on `axis`. NOT_FOUND unless that one ran. */
size_t result_sibling(const struct result *result, size_t cell, size_t axis, size_t value);
bool result_is_imported(const struct result *result);
/* Whether it ran in slices to its end. */
bool result_is_sliced(const struct result *result);
double result_sample_value(const struct result *result, const struct sample *sample, size_t metric);
bool result_is_verified(const struct result *result, size_t cell);
/* Whether every sample of the cell has a value. Only the headline is sure to. */
bool result_has_metric(const struct result *result, size_t cell, size_t metric);
/* Whether the last digit that the command printed is worth more than 1% of the value. */
bool result_is_coarse(const struct result *result, size_t cell, size_t metric);
void result_comparisons(const struct result *result, struct comparisons *list);
/* The caller frees `terms`. It holds until the next block is applied. */
struct contrast result_contrast(const struct result *result, const struct weighted_cell *cells,
                                size_t count, size_t metric);
/* `baseline` is the cell that Typical is taken against, or NOT_FOUND. */
struct estimate result_estimate(const struct result *result, const struct weighted_cell *cells,
                                size_t count, size_t metric, size_t baseline);

/* What the intervals of a metric depend on in the way that the result was run. */
struct judging result_judging(const struct result *result, size_t metric, size_t comparisons);

/* Makes `levels`, such as "pti=on,ibrs=off", the baseline, and renumbers the cells. */
bool result_rebase(struct result *result, const char *levels, struct error *err);
/* Converts the second result's values to the units of the first, for comparing the two. */
void printed_units_match(const struct result *first, struct result *second);

/* Masks passwords and home directories in all of its texts. The plan cannot be run afterwards. */
void result_mask(struct result *result);
/* The same for any document, such as an estimate. */
void result_mask_json(json_t *document);
/* Warns of what a plan, as a file stores it, gives away. Returns whether it spells out $HOME. */
bool result_find_secrets(const json_t *stored, struct warnings *warnings);

/* Refuses a result that can get no more blocks. */
bool extension_check(const struct result *result, struct error *err);
/* An `extension` record, after which the result is unfinished until it has that much more. */
bool extension_apply(struct result *result, const json_t *record, struct error *err);

/* Whether its command failed before the first sample, as a mistyped one does. */
bool result_never_started(const struct result *result);
/* A `failure` record, which says why an attempt at the run ended early. */
void failures_apply(struct result *result, const json_t *record);
/* A new attempt starts, so the last one's failure becomes an earlier one. */
void failures_begin_attempt(struct result *result);
/* Warns when the samples are those that were left after earlier attempts had failed. */
void failures_warn(const struct result *result, struct warnings *warnings);
