/* Rows of levels and values from any number of files, before they are cells and blocks. */
#pragma once

#include "base/warnings.h"
#include "reader/tools/tools.h"
#include "result/writer.h"

#define DATASET_MOST_ROWS 2000000

/* What the user says about the files to import. Names of columns match in any case. */
struct import_options {
    struct strlist metrics; /* rates too, in the order given */
    struct strlist rates;
    struct strlist params;
    struct strlist ignored;
    const char *block; /* these three may be NULL */
    const char *headline;
    const struct tool_reader *reader;
    unsigned decimal; /* an enum mark, or 0 */
};

struct import_source {
    const char *name;
    const char *labels; /* "pti=on,ibrs=off" for all its samples, or "" */
    const struct buffer *text;
};

void import_options_clear(struct import_options *options);

struct dataset_axis {
    char *name;
    struct strlist values; /* in the order first seen */
    json_t *places;        /* of each value */
    size_t current;        /* the value of the row to come, or NOT_FOUND */
    bool claimed;          /* by the present file */
};

struct dataset_row {
    uint32_t cell;
    uint32_t block; /* as the files name them */
    uint32_t source;
    uint32_t value_count;
    size_t first_value;
};

struct dataset {
    struct dataset_axis *axes;
    size_t axis_count;
    struct metric *metrics;
    size_t metric_count;
    double values[PLAN_MOST_METRICS];     /* of the row to come; NaN where it has none */
    double steps[PLAN_MOST_METRICS];      /* what a last digit was worth */
    char *units[PLAN_MOST_METRICS];       /* the first that a unit column gave, or NULL */
    char *other_units[PLAN_MOST_METRICS]; /* one that cannot be converted to it, or NULL */

    size_t *cells; /* a value's index on every axis, in the order first seen */
    size_t cell_count;
    json_t *cell_places;
    json_t *block_places;
    struct dataset_row *rows;
    size_t row_count;
    double *row_values;
    size_t row_value_count;
    struct strlist sources;
    bool paired;
    bool is_labelled; /* some file came with levels of its own */
    struct warnings warnings;
};

struct dataset *dataset_new(void);
void dataset_free(struct dataset *dataset);
DEFINE_OWNED(dataset)

void dataset_begin_source(struct dataset *dataset, const char *name);
/* Each file claims each axis once, and all files have the same. */
bool dataset_claim_axis(struct dataset *dataset, const char *name, size_t *axis, struct error *err);
/* It holds for the file's rows from now on. */
bool dataset_set_level(struct dataset *dataset, size_t axis, const char *level, struct error *err);
/* Adds it if it is new. */
bool dataset_find_metric(struct dataset *dataset, const char *name, const char *unit,
                         enum better better, size_t *metric, struct error *err);
/* Takes the levels and `values`. `block` is NULL for an unpaired sample. */
bool dataset_add_row(struct dataset *dataset, const char *block, struct error *err);

/* Once, after the last file. The rows are then those to write. The plan has no command yet. */
struct plan *dataset_plan(struct dataset *dataset, const struct import_options *options,
                          struct error *err);
bool dataset_write(const struct dataset *dataset, struct writer *writer, struct error *err);

/* Adds a file's samples, and tells its kind from its text. Errors do not name the file. */
bool import_add(struct dataset *dataset, const struct import_options *options,
                const struct import_source *source, struct error *err);
