/*
 * `resume --more` in replay: false alarms when a run is extended until its verdict is clear, and
 * the forecast of how long that takes. With the argument "full" it takes every scenario, and a
 * second argument is the first seed. tests/slow/simulations.bats runs that.
 */
#include "base/text.h"
#include "stats/shape.h"
#include "support/check.h"
#include "support/replay.h"

#define MOST_EXTENSIONS 10
#define PRECISION 0.01

struct named_scenario {
    const char *name;
    struct scenario scenario;
    bool is_quick;
};

static const struct named_scenario lengths[] = {
    {"--runs 3", {.runs = 3}, true},
    {"--runs 10", {.runs = 10}, true},
    {"--runs 30", {.runs = 30}, false},
    {"a budget for 10 rounds", {.sample_s = 3}, false},
    {"a budget for 90 rounds", {.sample_s = 0.4}, false},
    {"the default rule", {.budget_s = 60}, false},
    {"3 boots", {.boot_spread = 0.03, .runs = 3}, true},
    {"5 boots, 20% noise", {.boot_spread = 0.2, .runs = 5}, false},
    {"boots for 2 minutes", {.boot_spread = 0.03, .budget_s = 120}, false},
};

static const struct named_scenario noises[] = {
    {"2% stall 500 times", {.stall_share = 0.02, .stall_factor = 500}, false},
    {"5% stall 10 times", {.stall_share = 0.05, .stall_factor = 10}, false},
    {"two even clusters", {.slow_share = 0.5, .is_quiet = true}, false},
    {"two clusters, 4 to 1", {.slow_share = 0.2, .is_quiet = true}, false},
    {"Pareto, index 1.5", {.pareto = 1.5}, false},
    {"log-normal, deviation 1", {.lognormal = 1}, false},
};

static bool is_full;
static uint64_t first_seed;
static struct replayed run;

/* Prints the share of false alarms up to 0, 1, 3 and 10 extensions, and returns the last. */
static double count_alarms(const struct trace *trace, struct scenario scenario, const char *noise,
                           const char *length)
{
    unsigned replays = test_rounds(is_full ? 2 * REPLAYS : REPLAYS);
    double alarms[MOST_EXTENSIONS + 1] = {0};

    for (uint64_t seed = first_seed; seed < first_seed + replays; seed++) {
        struct replay replay = replay_for(trace, scenario, seed);

        replay_run(&replay, &run);

        /* Each extension is as long as the first run. */
        struct extension more = {scenario.runs, scenario.runs ? 0 : replay.elapsed_s};
        enum verdict verdict = replay_judge(&run).judgement.verdict;
        while (verdict == VERDICT_UNCLEAR && run.extensions < MOST_EXTENSIONS &&
               run.blocks < REPLAY_MOST_BLOCKS) {
            replay_extend(&replay, &run, more);
            verdict = replay_judge(&run).judgement.verdict;
        }
        for (size_t i = run.extensions; i <= MOST_EXTENSIONS && stats_is_sure(verdict); i++)
            alarms[i] += 100.0 / replays;
    }
    print_message("# %-24s %-24s %5.2f %5.2f %5.2f %5.2f\n", noise, length, alarms[0], alarms[1],
                  alarms[3], alarms[MOST_EXTENSIONS]);
    return alarms[MOST_EXTENSIONS] / 100;
}

TEST(false_alarms_stay_at_five_percent_in_recorded_noise)
{
    double worst = 0;

    for (size_t i = 0; i < (is_full ? TRACE_COUNT : 1); i++) {
        SCOPED(trace) trace = {0};

        trace_load(trace_names[i], &trace);
        for (const struct named_scenario *one = lengths; one < lengths + COUNT(lengths); one++) {
            struct scenario scenario = one->scenario;

            scenario.is_extendable = true;
            if (is_full || one->is_quick)
                worst = fmax(worst, count_alarms(&trace, scenario, trace_names[i], one->name));
        }
    }
    assert_true(worst <= 0.05);
}

TEST(false_alarms_stay_at_five_percent_with_stalls_clusters_and_heavy_tails)
{
    SCOPED(trace) trace = {0};
    double worst = 0;

    trace_load(trace_names[0], &trace);
    for (size_t i = 0; i < (is_full ? COUNT(noises) : 1); i++) {
        for (size_t length = 0; length < (is_full ? 3 : 1); length++) {
            struct scenario scenario = noises[i].scenario;

            scenario.is_extendable = scenario.is_shuffled = true;
            scenario.runs = lengths[length].scenario.runs;
            worst =
                fmax(worst, count_alarms(&trace, scenario, noises[i].name, lengths[length].name));
        }
    }
    assert_true(worst <= 0.05);
}

/* Its first interval has used the whole 5%, and must not change. */
TEST(a_short_run_of_the_first_release_stays_below_six_percent)
{
    SCOPED(trace) trace = {0};

    trace_load(trace_names[0], &trace);
    assert_true(count_alarms(&trace, (struct scenario){.boot_spread = 0.03, .runs = 3},
                             "release 0.1.0", "3 boots") <= 0.06);
}

static int by_value(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* The median half-width after the forecast time, over the one that was promised. */
static double replay_forecast(const char *name, struct scenario scenario, double precision)
{
    OWNED_MEMORY double *reached = NULL;
    SCOPED(trace) trace = {0};
    size_t count = 0;

    trace_load(name, &trace);
    scenario.is_extendable = true;
    for (uint64_t seed = first_seed; seed < first_seed + (is_full ? REPLAYS : 100); seed++) {
        struct replay replay = replay_for(&trace, scenario, seed);

        replay_run(&replay, &run);

        struct judgement first = replay_judge(&run).judgement;
        double blocks = stats_blocks_needed(&first, run.blocks, precision, 1);
        if (first.verdict != VERDICT_UNCLEAR ||
            log(first.ratio.high / first.ratio.value) <= precision)
            continue;
        replay_extend(&replay, &run,
                      (struct extension){0, blocks * replay.elapsed_s / (double)run.blocks});

        struct interval ratio = replay_judge(&run).judgement.ratio;
        *APPEND(reached, count) = log(ratio.high / ratio.low) / 2 / precision;
    }
    assert_that(count >= 20, "only %zu runs were unclear", count);
    qsort(reached, count, sizeof(double), by_value);
    print_message("# %-14s %-8s %2zu %s: reached / promised: %.2f, median %.2f, %.2f\n", name,
                  scenario.is_shuffled ? "shuffled" : "recorded", scenario.runs,
                  scenario.boot_spread ? "boots" : "rounds", reached[count / 10],
                  reached[count / 2], reached[count * 9 / 10]);
    return reached[count / 2];
}

static void check_forecast(const char *name, struct scenario scenario, double precision)
{
    double recorded = replay_forecast(name, scenario, precision);

    /* Its few unclear rounds fall in a burst of other load, which no forecast can know to end. */
    if (text_equal(name, "cpu-busy") && !scenario.boot_spread)
        assert_true(recorded <= 1.5);
    else
        assert_near(recorded, 1, 0.5);
    scenario.is_shuffled = true;
    assert_near(replay_forecast(name, scenario, precision), 1, 0.5);
}

TEST(the_forecast_time_reaches_about_the_promised_width)
{
    for (size_t i = 0; i < (is_full ? TRACE_COUNT : 1); i++) {
        /* A replay has room for the rounds that 1% needs only in the quiet traces. */
        double precision = strstr(trace_names[i], "busy") ? 4 * PRECISION : PRECISION;

        check_forecast(trace_names[i], (struct scenario){.runs = 10}, precision);
        check_forecast(trace_names[i], (struct scenario){.runs = 30}, precision);
        check_forecast(trace_names[i], (struct scenario){.runs = 4, .boot_spread = 0.03},
                       2 * precision);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_stay_at_five_percent_in_recorded_noise),
        cmocka_unit_test(false_alarms_stay_at_five_percent_with_stalls_clusters_and_heavy_tails),
        cmocka_unit_test(a_short_run_of_the_first_release_stays_below_six_percent),
        cmocka_unit_test(the_forecast_time_reaches_about_the_promised_width),
    };

    is_full = argc > 1 && text_equal(argv[1], "full");
    first_seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
