/* The state of a run, which the files that take its blocks share. */
#pragma once

#include "runner/visit.h"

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
};

/* How far the run has come. */

void run_show_progress(const struct run *run, const char *doing, const char *what);
/* Whether it has enough blocks. Call it before each block. */
enum stop run_decide(struct run *run);
