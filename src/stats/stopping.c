#include "stats/stopping.h"

#include <math.h>

/* Three blocks of values in two clusters agree by chance once in 32 runs, and ten hardly ever. */
#define LARGE_EFFECT_BLOCKS 10
/* A run that has taken this long waits for only one more, and one of boots for none. */
#define CHEAP_S 10

const char *const stats_stop_names[] = {
    [STOP_NOT_YET] = "",      [STOP_PRECISION] = "precision", [STOP_LARGE_EFFECT] = "large-effect",
    [STOP_BUDGET] = "budget", [STOP_RUNS] = "runs",           NULL,
};

size_t stats_first_look(enum unit unit)
{
    return unit == UNIT_BOOT ? 6 : TRIM_FROM_BLOCKS;
}

static size_t look_from(enum unit unit, size_t blocks)
{
    size_t look = stats_first_look(unit);

    while (look < blocks)
        look = (look * 11 + 9) / 10;
    return look;
}

size_t stats_blocks_to_go(const struct stopping_rule *rule, size_t blocks, double elapsed_s)
{
    if (rule->runs)
        return rule->runs - blocks;
    if (blocks < TRIM_FROM_BLOCKS)
        return 1;

    double affordable = (rule->budget_s - elapsed_s) / (elapsed_s / (double)blocks);
    return (size_t)fmax(1,
                        fmin(affordable / 2, (double)(look_from(rule->unit, blocks + 1) - blocks)));
}

static bool is_precise(const struct estimate *estimate, double precision)
{
    double total = stats_half_width(&estimate->total, QUANTILE_SEQUENTIAL);

    /* There is no ratio to narrow, and a value that never moves will not start to. */
    if (isnan(estimate->total.value))
        return estimate->difference.error == 0;
    if (isnan(estimate->typical.value))
        return total <= precision;
    return total <= 3 * precision &&
           stats_half_width(&estimate->typical, QUANTILE_SEQUENTIAL) <= precision;
}

static bool is_large(const struct contrast *contrast, const struct estimate *estimate)
{
    double effect = fabs(estimate->total.value);

    /* A lone cell has a size, which is no effect. */
    return contrast->count > 1 && effect > 1e-12 &&
           stats_half_width(&estimate->total, QUANTILE_SEQUENTIAL) <= effect / 10;
}

static enum stop judge_widths(const struct stopping_rule *rule, const struct contrast *headlines,
                              size_t count, size_t blocks, double elapsed_s)
{
    bool look = look_from(rule->unit, blocks) == blocks;
    bool may_be_large =
        blocks >= LARGE_EFFECT_BLOCKS ||
        (elapsed_s >= CHEAP_S && (blocks > LEAST_BLOCKS || rule->unit == UNIT_BOOT));
    bool all_precise = true;
    bool all_large = true;

    /* Judging after every one of many thousand blocks would take longer than the samples. */
    if (!look && (blocks > TRIM_FROM_BLOCKS || !may_be_large))
        return STOP_NOT_YET;
    for (size_t i = 0; i < count; i++) {
        struct estimate estimate = stats_estimate(&headlines[i], blocks);
        bool precise = look && is_precise(&estimate, rule->precision);
        bool large = may_be_large && is_large(&headlines[i], &estimate);

        if (!precise && !large)
            return STOP_NOT_YET;
        all_precise &= precise;
        all_large &= large;
    }
    return all_large && !all_precise ? STOP_LARGE_EFFECT : STOP_PRECISION;
}

enum stop stats_stop(const struct stopping_rule *rule, const struct contrast *headlines,
                     size_t count, size_t blocks, double elapsed_s)
{
    if (rule->runs)
        return blocks >= rule->runs ? STOP_RUNS : STOP_NOT_YET;
    if (blocks < LEAST_BLOCKS || blocks < rule->least_blocks)
        return STOP_NOT_YET;

    enum stop stop =
        rule->least_blocks ? STOP_NOT_YET : judge_widths(rule, headlines, count, blocks, elapsed_s);
    if (stop == STOP_NOT_YET && elapsed_s + elapsed_s / (double)blocks > rule->budget_s)
        return STOP_BUDGET;
    return stop;
}

struct stopping_rule stats_extend(struct stopping_rule rule, struct extension more, size_t blocks,
                                  double elapsed_s)
{
    rule.runs = more.blocks ? blocks + more.blocks : 0;
    rule.budget_s = elapsed_s + more.seconds;
    rule.least_blocks = blocks + 1;
    return rule;
}
