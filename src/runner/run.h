/* The state of a run, which the files that take its blocks share. */
#pragma once

#include "runner/visit.h"

#define MOST_ROUNDS_PER_BOOT 5

struct run {
    struct writer *writer;
    const struct result *result;
    const struct plan *plan;
    const struct progress *progress;
    struct boots boots;
    struct visit visit;
    struct comparisons comparisons;
    json_t *stamps; /* for fingerprint_record; NULL once that has been called */
    int64_t block_start_ns;
    double longest_round_s;
    char estimate[96]; /* on the progress line; "" while there is none */
    int64_t estimate_due_ns;
};

/* Whether any of these cells is not skipped. */
bool run_has_cell(const struct run *run, const struct cell_group *group);
size_t run_warmup_rounds(const struct plan *plan);
size_t run_rounds_per_boot(const struct run *run);
/* Does nothing for a cell that is skipped. */
bool run_take_sample(const struct run *run, struct visit *visit, size_t cell, bool warmup,
                     struct error *err);

/* How far the run has come. */

void run_show_progress(const struct run *run, const char *doing, const char *what);
/* Whether it has enough blocks. Call it before each block. */
enum stop run_decide(struct run *run);
