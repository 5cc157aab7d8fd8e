/* How far a run has come: its progress line, and whether it may stop. */
#include "runner/run.h"

#include <math.h>
#include <stdlib.h>

#include "base/interrupt.h"

void run_show_progress(const struct run *run, const char *doing, const char *what)
{
    const struct stopping_rule *rule = &run->plan->rule;
    double blocks = (double)run->result->blocks;
    double block_s = blocks > 0 ? run->result->elapsed_s / blocks : NAN;
    double left_s = rule->runs ? block_s * ((double)rule->runs - blocks)
                               : fmax(rule->budget_s - run->result->elapsed_s,
                                      block_s * (LEAST_BLOCKS - blocks));
    OWNED_MEMORY char *total = rule->runs ? xformat(" of %zu", rule->runs) : NULL;
    OWNED_MEMORY char *text =
        xformat("round %zu%s: %s %s", run->result->blocks + 1, total ?: "", doing, what);

    run->progress->update(text, left_s - interrupt_awake_seconds_since(run->block_start_ns),
                          !rule->runs);
}

/* With nothing to compare, it is each cell's own mean that must become precise. */
static size_t list_headlines(const struct run *run, struct contrast *headlines)
{
    size_t metric = run->plan->headline;
    size_t count = 0;

    for (size_t i = 0; i < run->comparisons.count; i++) {
        const struct comparison *one = &run->comparisons.items[i];

        if (one->decides)
            headlines[count++] = result_contrast(run->result, one->terms, one->term_count, metric);
    }
    for (size_t cell = 0; !run->comparisons.count && cell < run->plan->cell_count; cell++)
        if (!run->result->cells[cell].skipped)
            headlines[count++] =
                result_contrast(run->result, &(struct weighted_cell){cell, 1}, 1, metric);
    return count;
}

enum stop run_decide(struct run *run)
{
    const struct result *result = run->result;

    if (!result->blocks)
        return STOP_NOT_YET;
    /* Which cells are skipped is final after the first block. */
    if (!run->comparisons.count)
        result_comparisons(result, &run->comparisons);

    OWNED_MEMORY struct contrast *headlines =
        xcalloc(run->comparisons.count + run->plan->cell_count, sizeof(*headlines));
    size_t count = list_headlines(run, headlines);
    enum stop stop =
        stats_stop(&run->plan->rule, headlines, count, result->blocks, result->elapsed_s);
    while (count)
        free(headlines[--count].terms);
    return stop;
}
