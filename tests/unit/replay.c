/* The statistical claims, by seeded replay of recorded timings through the product's own rule. */
#include "support/replay.h"

#include "stats/shape.h"
#include "support/check.h"
#include "support/fake_venue.h"

static struct replayed run;

/* Shares of all experiments. */
struct shares {
    double found; /* ended `worse`, or with no planted cost, `worse` or `better` */
    double carry_over;
    double stall;
    double clusters;
};

static struct shares shares_of(const char *name, struct scenario scenario, bool with_shapes)
{
    SCOPED(trace) trace = {0};
    struct shares counts = {0};

    trace_load(name, &trace);
    for (uint64_t seed = 0; seed < REPLAYS; seed++) {
        struct replay replay = replay_for(&trace, scenario, seed);
        struct shape shapes[2] = {0};

        replay_run(&replay, &run);

        enum verdict verdict = replay_judge(&run).judgement.verdict;
        bool carries_over = replay_carry_over(&run).size != 0;
        for (size_t cell = 0; cell < 2 && with_shapes; cell++)
            shapes[cell] = stats_shape(run.values[cell], run.blocks);
        /* To err on the safe side, a carry-over warning loses a find but excuses no false alarm. */
        counts.found += scenario.cost || scenario.tail_share
                            ? verdict == VERDICT_WORSE && !carries_over
                            : stats_is_sure(verdict);
        counts.carry_over += carries_over;
        counts.stall += shapes[0].high_stalls || shapes[1].high_stalls;
        counts.clusters += shapes[0].has_two_clusters || shapes[1].has_two_clusters;
    }
    return (struct shares){counts.found / REPLAYS, counts.carry_over / REPLAYS,
                           counts.stall / REPLAYS, counts.clusters / REPLAYS};
}

static double shown(const char *what, const char *name, double share)
{
    print_message("# %s, %s: %.2f%%\n", what, name, 100 * share);
    return share;
}

static double share_found(const char *what, const char *name, struct scenario scenario)
{
    return shown(what, name, shares_of(name, scenario, false).found);
}

TEST(false_alarms_and_false_warnings_are_rare)
{
    for (size_t i = 0; i < COUNT(trace_names); i++) {
        const char *name = trace_names[i];
        struct shares adaptive = shares_of(name, (struct scenario){0}, true);
        struct shares ten = shares_of(name, (struct scenario){.runs = 10}, true);

        assert_true(shown("false alarms", name, adaptive.found) <= 0.05);
        assert_true(shown("carry-over warnings", name, adaptive.carry_over) <= 0.01);
        assert_true(shown("the same at 10 blocks", name, ten.carry_over) <= 0.01);
        assert_true(shown("stall warnings", name, fmax(adaptive.stall, ten.stall)) <= 0.01);
        /* These withhold nothing, and a neighbour that comes and goes does make two clusters. */
        assert_true(shown("two-clusters warnings", name, adaptive.clusters) <= 0.25);
        assert_true(shown("the same at 10 blocks", name, ten.clusters) <= 0.25);
    }
}

TEST(carry_over_of_10_percent_is_warned_of)
{
    struct scenario scenario = {.carry_over = 0.1};

    for (size_t i = 0; i < COUNT(trace_names); i++)
        assert_true(shown("carry-over found", trace_names[i],
                          shares_of(trace_names[i], scenario, false).carry_over) >= 0.9);
    scenario.is_quiet = true;
    scenario.runs = 10;
    assert_true(shown("carry-over found", "quiet, 10 blocks",
                      shares_of(trace_names[0], scenario, false).carry_over) >= 0.9);
}

TEST(stalls_and_clusters_are_warned_of)
{
    struct scenario stalls = {.stall_share = 0.05, .stall_factor = 10, .runs = 100};
    struct scenario clusters = {.slow_share = 0.5, .is_quiet = true, .runs = 10};

    assert_true(shown("stalls found", trace_names[0],
                      shares_of(trace_names[0], stalls, true).stall) >= 0.99);
    assert_true(shown("clusters found", "quiet",
                      shares_of(trace_names[0], clusters, true).clusters) >= 0.99);
}

TEST(a_cost_is_found_in_spite_of_stalls)
{
    struct scenario scenario = {.cost = 0.1, .stall_share = 0.02, .stall_factor = 500, .runs = 50};

    assert_true(share_found("10% found among stalls", trace_names[0], scenario) >= 0.9);
}

TEST(three_boots_show_a_huge_cost)
{
    struct scenario scenario = {.cost = 3, .boot_spread = 0.1, .runs = 3};

    assert_true(share_found("300% found in 3 boots", trace_names[0], scenario) >= 0.99);
}

TEST(a_cost_of_2_percent_is_found)
{
    for (size_t i = 0; i < COUNT(trace_names); i++)
        assert_true(share_found("2% found", trace_names[i], (struct scenario){.cost = 0.02}) >=
                    0.9);
}

TEST(a_cost_in_one_sample_of_twenty_is_found)
{
    for (size_t i = 0; i < 2; i++)
        assert_true(share_found("5% in the tail found", trace_names[i],
                                (struct scenario){.tail_share = 0.05}) >= 0.7);
}

TEST(noise_between_boots_adds_no_false_alarms)
{
    static const struct scenario scenarios[] = {
        {.boot_spread = 0.03, .budget_s = 60}, {.boot_spread = 0.03, .budget_s = 600},
        {.boot_spread = 0.2, .budget_s = 60},  {.boot_spread = 0.2, .budget_s = 600},
        {.boot_spread = 0.03, .budget_s = 90},
    };

    for (size_t s = 0; s < COUNT(scenarios); s++) {
        OWNED_MEMORY char *what = xformat("false alarms, %.0f%% between boots, budget %.0f s",
                                          100 * scenarios[s].boot_spread, scenarios[s].budget_s);

        for (size_t i = 0; i < COUNT(trace_names); i++)
            assert_true(share_found(what, trace_names[i], scenarios[s]) <= 0.05);
    }
}

static struct replay live;

static double replay_sample(const struct job *job, const char *boot_params, struct outcome *outcome)
{
    (void)boot_params;
    (void)outcome;
    return replay_draw(&live, fake_has_argument(job, "x=on"));
}

/* The replays above leave the runner out for speed. This shows that it decides just as they do. */
TEST(the_runner_stops_where_the_rule_does)
{
    SCOPED(trace) trace = {0};

    trace_load(trace_names[0], &trace);
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct plan *plan = fake_plan(LIST("x"), false, 0);
        struct error err = {0};

        live = replay_for(
            &trace, (struct scenario){.cost = seed % 4 == 3 ? 1 : 0.02 * (double)(seed % 4)}, seed);
        fake.sample = replay_sample;
        plan->seed = seed;
        OWNED(writer) *writer = fake_run(plan, &err);
        OWNED(report) *report = report_new(writer->result);
        const struct result *result = writer->result;
        struct contrast contrast = {
            (struct term[]){{result->cells[1].series[0].values, 1},
                            {result->cells[0].series[0].values, -1}},
            2,
        };

        for (size_t blocks = 1; blocks <= result->blocks; blocks++)
            assert_int_equal(stats_stop(&result->plan->rule, &contrast, 1, blocks, 1e-3),
                             blocks == result->blocks ? result->stop : STOP_NOT_YET);
        assert_int_equal(fake.samples, 2 * result->blocks);

        struct estimate estimate = stats_estimate(&contrast, result->blocks);
        assert_int_equal(report_finding(report, 0, 0)->judgement.verdict,
                         stats_judge(&estimate, &(struct judging){.stop = result->stop}).verdict);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_and_false_warnings_are_rare),
        cmocka_unit_test(carry_over_of_10_percent_is_warned_of),
        cmocka_unit_test(stalls_and_clusters_are_warned_of),
        cmocka_unit_test(a_cost_is_found_in_spite_of_stalls),
        cmocka_unit_test(three_boots_show_a_huge_cost),
        cmocka_unit_test(a_cost_of_2_percent_is_found),
        cmocka_unit_test(a_cost_in_one_sample_of_twenty_is_found),
        cmocka_unit_test(noise_between_boots_adds_no_false_alarms),
        cmocka_unit_test(the_runner_stops_where_the_rule_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
