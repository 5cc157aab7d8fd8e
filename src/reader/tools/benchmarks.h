/* The raw samples in one output, each with the benchmark that it belongs to. */
#pragma once

#include "base/warnings.h"
#include "reader/number.h"
#include "stats/verdict.h"

#define TOOL_MOST_METRICS 32
#define BENCHMARKS_MOST 10000
#define BENCHMARKS_MOST_SAMPLES 200000
#define BENCHMARKS_MOST_WARNINGS 100

/* No name is also that of a metric that every sample has. Times are in seconds. */
struct tool_metric {
    const char *name;
    const char *unit;
    enum better better;
};

struct benchmark_sample {
    size_t benchmark;                        /* its place in `names` */
    struct number values[TOOL_MOST_METRICS]; /* by the metric's place; NaN when it is lacking */
    json_t *settings;                        /* of the run, or NULL */
};

/* Zero-initialise it. */
struct benchmarks {
    struct strlist names; /* distinct and printable, in the order first seen */
    /* The reader's, and then any that the output defines. A metric may be in no sample. */
    struct tool_metric metrics[TOOL_MOST_METRICS];
    size_t metric_count;
    size_t headline;                  /* the place of the metric that decides */
    struct benchmark_sample *samples; /* in the order of the output */
    size_t sample_count;
    /* Go's GOMAXPROCS, if every name ended in it, as in "-8", and lost that end; otherwise 0. Names
     * then match across files, so say it when two files differ in this. */
    size_t procs;
    char *failure;            /* of the first benchmark that failed, or NULL */
    struct warnings warnings; /* they name all that was left out, failures too */

    json_t *places;       /* of each name */
    struct strlist texts; /* the memory of the metrics that the output defines */
};

void benchmarks_clear(struct benchmarks *set);

/* A new array with each benchmark's mean, which is NaN unless all its samples have the metric. */
struct number *benchmarks_means(const struct benchmarks *set, size_t metric);
/* Of those means. With several benchmarks it is NaN unless all are above zero. */
struct number benchmarks_geometric_mean(const struct benchmarks *set, size_t metric);

/* The rest is for parsers. */

/* Adds a sample and returns its values, all NaN. `settings` is an object of strings that must not
 * change afterwards, or NULL. */
struct number *benchmarks_add(struct benchmarks *set, const char *name, json_t *settings,
                              struct error *err);
/* The place of a metric, which is added if it is new. NOT_FOUND when there is no room. */
size_t benchmarks_find_metric(struct benchmarks *set, struct tool_metric metric);
void benchmarks_leave_out(struct benchmarks *set, const char *what, const char *reason);
void benchmarks_note_failure(struct benchmarks *set, const char *name, const char *message);
/* Splits each benchmark whose samples differ in their settings, and adds those to its names. */
bool benchmarks_finish(struct benchmarks *set, struct error *err);
