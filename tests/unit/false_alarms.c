/*
 * False alarms where the noise is far from normal. With the argument "full" it takes every
 * scenario and short samples, and so minutes; tests/slow/simulations.bats does that.
 */
#include "base/text.h"
#include "support/check.h"
#include "support/replay.h"

enum design {
    PAIRED,
    UNPAIRED,
    COMPARED_CELL,
    COMPARED_SHIFT,
    INTERACTION,
    DESIGNS,
};

static const struct {
    const char *name;
    struct scenario scenario;
    bool is_quick;
} noises[] = {
    {"1% stall 10 times", {.stall_share = 0.01, .stall_factor = 10}, true},
    {"1% stall 100 times", {.stall_share = 0.01, .stall_factor = 100}, false},
    {"1% stall 1000 times", {.stall_share = 0.01, .stall_factor = 1000}, false},
    {"2% stall 10 times", {.stall_share = 0.02, .stall_factor = 10}, false},
    {"2% stall 500 times", {.stall_share = 0.02, .stall_factor = 500}, true},
    {"2% stall 500 times, quiet",
     {.stall_share = 0.02, .stall_factor = 500, .is_quiet = true},
     false},
    {"5% stall 10 times", {.stall_share = 0.05, .stall_factor = 10}, false},
    {"5% stall 100 times", {.stall_share = 0.05, .stall_factor = 100}, false},
    {"5% stall 1000 times", {.stall_share = 0.05, .stall_factor = 1000}, true},
    {"two even clusters", {.slow_share = 0.5, .is_quiet = true}, true},
    {"two clusters, 4 to 1", {.slow_share = 0.2, .is_quiet = true}, false},
    {"Pareto, index 1.5", {.pareto = 1.5}, true},
    {"Pareto, index 3", {.pareto = 3}, false},
    {"log-normal, deviation 1", {.lognormal = 1}, false},
};

static bool is_full;

static enum verdict unpaired(const struct replayed *one, size_t cell, const struct replayed *other)
{
    struct contrast contrast = {(struct term[]){{one->values[cell], 1}, {other->values[0], -1}}, 2};
    struct estimate estimate =
        stats_estimate_unpaired(&contrast, (size_t[]){one->blocks, other->blocks});

    return stats_judge(&estimate, &(struct judging){.stop = STOP_RUNS}).verdict;
}

/* The two runs stand for the two levels of a second factor. */
static enum verdict interaction(const struct replayed *one, const struct replayed *other)
{
    struct term terms[] = {
        {one->values[0], 1}, {one->values[1], -1}, {other->values[0], -1}, {other->values[1], 1}};
    struct estimate estimate = stats_estimate_against(
        &(struct contrast){terms, COUNT(terms)},
        one->blocks < other->blocks ? one->blocks : other->blocks, one->values[0]);

    return stats_judge(&estimate, &(struct judging){.stop = one->stop}).verdict;
}

static void count_alarms(const struct trace *trace, struct scenario scenario, double *alarms)
{
    static struct replayed before;
    static struct replayed after;

    for (uint64_t seed = 0; seed < REPLAYS; seed++) {
        struct replay replay = replay_for(trace, scenario, seed);

        replay_run(&replay, &before);
        replay_run(&replay, &after);

        struct finding first = replay_judge(&before);
        struct finding second = replay_judge(&after);
        alarms[PAIRED] += stats_is_sure(first.judgement.verdict);
        alarms[UNPAIRED] += stats_is_sure(unpaired(&before, 1, &before));
        alarms[COMPARED_CELL] += stats_is_sure(unpaired(&after, 0, &before));
        alarms[COMPARED_SHIFT] +=
            stats_is_sure(stats_direction(stats_shift(&first, &second, 1), 1, BETTER_LOWER));
        alarms[INTERACTION] += stats_is_sure(interaction(&before, &after));
    }
}

/* Returns the highest share of false alarms. */
static double try_noises(size_t runs, double sample_s)
{
    SCOPED(trace) trace = {0};
    double worst = 0;

    trace_load(trace_names[0], &trace);
    print_message("# %-28s paired unpaired cells shifts interactions\n", "false alarms, %");
    for (size_t i = 0; i < COUNT(noises); i++) {
        struct scenario scenario = noises[i].scenario;
        double alarms[DESIGNS] = {0};

        if (!is_full && !noises[i].is_quick)
            continue;
        /* No unpaired interval holds against drift, and `compare` warns of that. */
        scenario.is_shuffled = true;
        scenario.runs = runs;
        scenario.sample_s = sample_s;
        count_alarms(&trace, scenario, alarms);
        print_message("# %-28s", noises[i].name);
        for (size_t design = 0; design < DESIGNS; design++) {
            print_message(" %6.2f", 100 * alarms[design] / REPLAYS);
            worst = fmax(worst, alarms[design] / REPLAYS);
        }
        print_message("\n");
    }
    return worst;
}

TEST(false_alarms_at_ten_blocks)
{
    assert_true(try_noises(10, 0) <= 0.05);
}

TEST(false_alarms_when_the_rule_stops_the_run)
{
    /* The default budget then pays for about 100, 30, 300 and over 1,000 blocks. */
    static const double sample_s[] = {0.3, 1, 0.1, 0};
    double worst = 0;

    for (size_t i = 0; i < (is_full ? COUNT(sample_s) : 1); i++)
        worst = fmax(worst, try_noises(0, sample_s[i]));
    assert_true(worst <= 0.05);
}

TEST(false_alarms_when_the_budget_pays_for_few_blocks)
{
    assert_true(try_noises(0, 3) <= 0.05);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_at_ten_blocks),
        cmocka_unit_test(false_alarms_when_the_rule_stops_the_run),
        cmocka_unit_test(false_alarms_when_the_budget_pays_for_few_blocks),
    };

    is_full = argc > 1 && text_equal(argv[1], "full");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
