/* How far a run has come: its progress line, and whether it may stop. */
#include "runner/run.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "render/figures.h"

/* The estimate is renewed no sooner than this, and takes at most one part in so many of the time.
 */
#define ESTIMATE_EVERY_NS (250 * NS_PER_MS)
#define ESTIMATE_ONE_IN 200

void run_show_progress(const struct run *run, const char *doing, const char *what)
{
    if (!run->progress->is_shown())
        return;

    const struct stopping_rule *rule = &run->result->rule;
    double blocks = (double)run->result->blocks;
    double block_s = blocks > 0 ? run->result->elapsed_s / blocks : NAN;
    double left_s = rule->runs ? block_s * ((double)rule->runs - blocks)
                               : fmax(rule->budget_s - run->result->elapsed_s,
                                      block_s * (LEAST_BLOCKS - blocks));
    OWNED_MEMORY char *total = rule->runs ? xformat(" of %zu", rule->runs) : NULL;
    /* The line is cut at the terminal's edge, so what matters least comes last. */
    OWNED_MEMORY char *text = xformat("round %zu%s: %s%s %s", run->result->blocks + 1, total ?: "",
                                      run->estimate, doing, what);

    run->progress->update(text, left_s - interrupt_awake_seconds_since(run->block_start_ns),
                          !rule->runs && !rule->least_blocks);
}

/* The highest of the costs that decide. NULL while it has no interval. */
static char *say_cost(const struct run *run)
{
    size_t metric = run->plan->headline;
    struct judging judging = result_judging(run->result, metric, 0);
    struct interval highest = {-INFINITY, NAN, NAN};

    for (size_t i = 0; i < run->comparisons.count; i++)
        judging.comparisons += run->comparisons.items[i].decides;
    for (size_t i = 0; i < run->comparisons.count; i++) {
        const struct comparison *one = &run->comparisons.items[i];

        if (!one->decides)
            continue;

        struct estimate estimate =
            result_estimate(run->result, one->terms, one->term_count, metric, one->terms[1].cell);
        struct interval cost = stats_cost(stats_judge(&estimate, &judging).ratio, judging.better);
        highest = cost.value > highest.value ? cost : highest;
    }
    if (!isfinite(highest.low) || !figures_is_useful(highest))
        return NULL;

    /* As in the report's table: "+5%" of throughput lost would read as a gain. */
    bool with_sign = judging.better == BETTER_LOWER;
    OWNED_MEMORY char *value = figures_percent(highest.value, with_sign);
    OWNED_MEMORY char *range = figures_percent_range(highest, with_sign);
    return xformat("%scost %s (%s)", judging.comparisons > 1 ? "top " : "", value, range);
}

/* NULL unless there is only one cell. */
static char *say_mean(const struct run *run)
{
    size_t metric = run->plan->headline;
    struct judging judging = result_judging(run->result, metric, 1);

    if (run->plan->cell_count > 1 || run->result->cells[0].skipped)
        return NULL;

    struct estimate estimate =
        result_estimate(run->result, &(struct weighted_cell){0, 1}, 1, metric, NOT_FOUND);
    struct interval mean = stats_judge(&estimate, &judging).difference;
    OWNED_MEMORY char *value = units_value(mean.value, run->plan->metrics[metric].unit);
    OWNED_MEMORY char *range = figures_value_range(mean, run->plan->metrics[metric].unit);
    return mean.low > 0 ? xformat("%s (%s)", value, range) : NULL;
}

static void renew_estimate(struct run *run)
{
    if (!run->progress->is_shown() || run->result->blocks < LEAST_BLOCKS ||
        run->plan->observe == OBSERVE_ESTIMATE || clock_now_ns() < run->estimate_due_ns)
        return;

    int64_t start_ns = clock_now_ns();
    OWNED_MEMORY char *figure = run->result->unit_changed[run->plan->headline] ? NULL
                                : run->comparisons.count                       ? say_cost(run)
                                                                               : say_mean(run);

    *run->estimate = '\0';
    if (figure)
        snprintf(run->estimate, sizeof(run->estimate), "%s%s, ",
                 plan_is_emulated(run->plan) ? "emulated " : "", figure);

    int64_t pause_ns = ESTIMATE_ONE_IN * (clock_now_ns() - start_ns);
    run->estimate_due_ns = start_ns + (pause_ns > ESTIMATE_EVERY_NS ? pause_ns : ESTIMATE_EVERY_NS);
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
    renew_estimate(run);

    OWNED_MEMORY struct contrast *headlines =
        xcalloc(run->comparisons.count + run->plan->cell_count, sizeof(*headlines));
    size_t count = list_headlines(run, headlines);
    enum stop stop = stats_stop(&result->rule, headlines, count, result->blocks, result->elapsed_s);
    while (count)
        free(headlines[--count].terms);
    return stop;
}
