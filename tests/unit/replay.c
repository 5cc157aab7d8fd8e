/* The statistical claims, by seeded replay of recorded timings through the product's own rule. */
#include "base/file.h"
#include "support/check.h"
#include "support/fake_venue.h"
#include "support/noise.h"

#define REPLAYS 2000
#define MOST_BLOCKS 1000
#define SAMPLES_PER_BOOT 10
#define BOOT_S 5

static const char *const trace_names[] = {"cpu-quiet", "cpu-busy", "syscall-quiet", "fork-busy"};

struct trace {
    double *seconds;
    size_t count;
};

struct scenario {
    double cost;        /* on every sample of the second cell */
    double tail_share;  /* of its samples take twice as long */
    double boot_spread; /* above zero, each value is a boot of its own */
    double budget_s;
};

struct replay {
    const struct trace *trace;
    struct scenario scenario;
    struct random random;
    size_t at;
    double elapsed_s;
};

static void trace_clear(struct trace *trace)
{
    free(trace->seconds);
}

static void load(const char *name, struct trace *trace)
{
    OWNED_MEMORY char *path = xformat("../shared/noise/%s.txt", name);
    SCOPED(buffer) text = {0};

    if (!file_read(path, 1 << 20, &text)) {
        print_message("# %s is absent\n", path);
        free(TAKE(path));
        skip();
    }
    for (char *at = text.data, *end; strtod(at, &end) > 0; at = end)
        *APPEND(trace->seconds, trace->count) = strtod(at, NULL);
    assert_that(trace->count >= 1000, "%s is too short", path);
}

static struct replay replay_for(const struct trace *trace, struct scenario scenario, uint64_t seed)
{
    struct replay replay = {trace, scenario, random_stream(seed, trace->count), 0, 0};

    replay.at = random_below(&replay.random, trace->count);
    return replay;
}

static double draw(struct replay *replay, bool treated)
{
    const struct scenario *scenario = &replay->scenario;
    size_t samples = scenario->boot_spread ? SAMPLES_PER_BOOT : 1;
    double sum = 0;

    for (size_t i = 0; i < samples; i++)
        sum += replay->trace->seconds[replay->at++ % replay->trace->count];
    if (treated)
        sum *=
            (1 + scenario->cost) * (noise_uniform(&replay->random) < scenario->tail_share ? 2 : 1);
    replay->elapsed_s += sum + (scenario->boot_spread ? BOOT_S : 0);
    if (scenario->boot_spread)
        sum *= exp(scenario->boot_spread * noise_normal(&replay->random));
    return sum / (double)samples;
}

static enum verdict judge(const struct contrast *contrast, size_t blocks, enum unit unit,
                          enum stop stop)
{
    struct estimate estimate = stats_estimate(contrast, blocks);

    return stats_judge(&estimate, &(struct judging){.unit = unit, .stop = stop}).verdict;
}

static enum verdict run_experiment(struct replay *replay)
{
    static double values[2][MOST_BLOCKS];
    struct contrast contrast = {(struct term[]){{values[1], 1}, {values[0], -1}}, 2};
    OWNED(plan) *defaults = plan_new();
    struct stopping_rule rule = defaults->rule;
    enum stop stop = STOP_NOT_YET;
    size_t blocks = 0;

    rule.unit = replay->scenario.boot_spread ? UNIT_BOOT : UNIT_PROCESS;
    rule.budget_s = replay->scenario.budget_s ?: rule.budget_s;
    /* Beyond MOST_BLOCKS a trace would repeat itself. */
    while (stop == STOP_NOT_YET && blocks < MOST_BLOCKS) {
        size_t order[] = {0, 1};

        random_shuffle(&replay->random, order, 2);
        for (size_t i = 0; i < 2; i++)
            values[order[i]][blocks] = draw(replay, order[i] == 1);
        stop = stats_stop(&rule, &contrast, 1, ++blocks, replay->elapsed_s);
    }
    return judge(&contrast, blocks, rule.unit, stop);
}

/* The share of experiments that end `worse`, or with no planted cost, `worse` or `better`. */
static double share_found(const char *what, const char *name, struct scenario scenario)
{
    SCOPED(trace) trace = {0};
    double found = 0;

    load(name, &trace);
    for (uint64_t seed = 0; seed < REPLAYS; seed++) {
        struct replay replay = replay_for(&trace, scenario, seed);
        enum verdict verdict = run_experiment(&replay);

        found += verdict == VERDICT_WORSE ||
                 (verdict == VERDICT_BETTER && !scenario.cost && !scenario.tail_share);
    }
    print_message("# %s, %s: %.2f%%\n", what, name, 100 * found / REPLAYS);
    return found / REPLAYS;
}

TEST(false_alarms_stay_at_5_percent)
{
    for (size_t i = 0; i < COUNT(trace_names); i++)
        assert_true(share_found("false alarms", trace_names[i], (struct scenario){0}) <= 0.05);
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

static double replay_sample(const struct job *job, const char *boot_words, struct outcome *outcome)
{
    (void)boot_words;
    (void)outcome;
    return draw(&live, fake_has_argument(job, "x=on"));
}

/* The replays above leave the runner out for speed. This shows that it decides just as they do. */
TEST(the_runner_stops_where_the_rule_does)
{
    SCOPED(trace) trace = {0};

    load(trace_names[0], &trace);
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
        assert_int_equal(report_finding(report, 0, 0)->judgement.verdict,
                         judge(&contrast, result->blocks, UNIT_PROCESS, result->stop));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_stay_at_5_percent),
        cmocka_unit_test(a_cost_of_2_percent_is_found),
        cmocka_unit_test(a_cost_in_one_sample_of_twenty_is_found),
        cmocka_unit_test(noise_between_boots_adds_no_false_alarms),
        cmocka_unit_test(the_runner_stops_where_the_rule_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
