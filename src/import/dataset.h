/* Rows of levels and values from any number of files, before they are cells and blocks. */
#pragma once

#include "base/warnings.h"
#include "reader/tools/tools.h"
#include "result/writer.h"

#define DATASET_MOST_ROWS 2000000

/* What several files are to each other. */
enum files {
    FILES_UNSAID,
    FILES_COMPARED,
    FILES_POOLED,
};

/* What the user says about the files to import. Names of columns match in any case. */
struct import_options {
    struct strlist metrics; /* rates too, in the order given */
    struct strlist rates;
    struct strlist levels; /* columns that each hold the values of one level */
    struct strlist params;
    struct strlist ignored;
    const char *block; /* these three may be NULL */
    const char *headline;
    const struct tool_reader *reader;
    unsigned decimal; /* an enum mark, or 0 */
    enum files files;
};

struct import_source {
    const char *name;
    const char *labels; /* "pti=on,ibrs=off" for all its samples, or "" */
    const struct buffer *text;
};

void import_options_clear(struct import_options *options);

static inline bool import_names_columns(const struct import_options *options)
{
    return options->metrics.count || options->levels.count || options->block;
}

struct dataset_axis {
    char *name;
    struct strlist values; /* in the order first seen */
    json_t *places;        /* of each value */
    size_t current;        /* the value of the row to come, or NOT_FOUND */
    bool claimed;          /* by the present file */
    bool is_param;         /* without --param */
    bool is_guessed;       /* it is a factor only for want of a reason to be something else */
    bool names_levels;     /* its values are the sides to compare, and may be NAME=VALUE */
};

struct dataset_scale {
    char *unit;
    size_t metric;
};

struct dataset_row {
    uint32_t cell;
    uint32_t block; /* as the files name them */
    uint32_t source;
    uint32_t value_count;
    size_t first_value;
    uint32_t machine; /* in `machines`, from 1; 0: unknown */
    uint32_t scale;   /* in `scales`, from 1; 0: the row is no `struct measurement` */
    double step;      /* what the last digit of that, or else of the first metric, was worth */
    bool is_repeat;   /* it comes from the same process as the row before it */
};

struct dataset {
    struct dataset_axis *axes;
    size_t axis_count;
    struct metric *metrics;
    size_t metric_count;
    double values[PLAN_MOST_METRICS];     /* of the row to come; NaN where it has none */
    double steps[PLAN_MOST_METRICS];      /* what a last digit was worth */
    char *units[PLAN_MOST_METRICS];       /* the first that a table gave, or NULL */
    char *other_units[PLAN_MOST_METRICS]; /* one that cannot be converted to it, or NULL */
    size_t headline;                      /* unless the user names one */
    bool is_combined;                     /* it is made of the benchmarks' own metrics */
    struct dataset_scale *scales;
    size_t scale_count;
    struct dataset_row next; /* the last four members of the row to come */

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
    bool is_labelled;    /* some file came with levels of its own */
    bool has_benchmarks; /* a parameter's values are different pieces of work */
    json_t *machines;    /* that the files describe */
    json_t *conditions;  /* see dataset_note_condition */
    struct strlist formats;
    struct strlist assumptions;
    struct warnings warnings;
    size_t left_out; /* the calls of dataset_leave_out */
};

struct dataset *dataset_new(void);
void dataset_free(struct dataset *dataset);
DEFINE_OWNED(dataset)

void dataset_begin_source(struct dataset *dataset, const char *name);
/* Each file claims each axis once, and all files have the same. */
bool dataset_claim_axis(struct dataset *dataset, const char *name, size_t *axis, struct error *err);
/* It holds for the file's rows from now on. */
bool dataset_set_level(struct dataset *dataset, size_t axis, const char *level, struct error *err);
/* The same for the parameter `benchmark`, which it claims. */
bool dataset_set_benchmark(struct dataset *dataset, const char *name, struct error *err);
/* Warns if another file gave this benchmark's condition, such as a version, another value. */
void dataset_note_condition(struct dataset *dataset, const char *benchmark, const char *name,
                            const char *value);
/* Warns that something in the present file is not imported. */
void dataset_leave_out(struct dataset *dataset, const char *code, const char *format, ...)
    PRINTF(3, 4);
/* Adds it if it is new. */
bool dataset_find_metric(struct dataset *dataset, const char *name, const char *unit,
                         enum better better, size_t *metric, struct error *err);
/* Takes the levels and `values`. `block` is NULL for an unpaired sample. */
bool dataset_add_row(struct dataset *dataset, const char *block, struct error *err);
/* The cell of the present levels, which is added if it is new. */
bool dataset_find_cell(struct dataset *dataset, uint32_t *cell, struct error *err);
/* NaN where the row has none. */
double dataset_value(const struct dataset *dataset, const struct dataset_row *row, size_t metric);
bool dataset_is_param(const struct dataset_axis *axis, const struct import_options *options);

/* Once, after the last file. The rows are then those to write. The plan has no command yet. */
struct plan *dataset_plan(struct dataset *dataset, const struct import_options *options,
                          struct error *err);
bool dataset_write(const struct dataset *dataset, struct writer *writer, struct error *err);

/* Adds a file's samples, and tells its kind from its text. Errors do not name the file. */
bool import_add(struct dataset *dataset, const struct import_options *options,
                const struct import_source *source, struct error *err);
