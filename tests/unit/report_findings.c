/* What reports conclude: unpaired intervals, sums of costs, decisions and changes. */
#include "base/text.h"
#include "report/additivity.h"
#include "report/change.h"
#include "report/decision.h"
#include "result/result.h"
#include "support/check.h"
#include "support/imported.h"
#include "support/noise.h"

#define TRIALS 1000

static bool covers(struct interval interval, double truth)
{
    return interval.low <= truth && truth <= interval.high;
}

TEST(an_unpaired_interval_is_welch_s)
{
    SCOPED(imported)
    imported = imported_from("x,v\na,10\na,12\na,14\nb,20\nb,21\nb,25\nb,26\nb,28\n", BETTER_LOWER);
    struct interval difference = imported_judgement(&imported, 1).difference;

    /* The variances of the means are 4/3 and 2.3, which gives 5.97 degrees and t = 2.450. */
    assert_near(difference.value, 12, 1e-9);
    assert_near(difference.high - 12, 2.450 * sqrt(4.0 / 3 + 2.3), 0.002);
}

TEST(unpaired_intervals_cover_the_truth)
{
    static const size_t sizes[][2] = {{5, 5}, {4, 30}, {30, 4}, {60, 40}};
    struct random random = random_stream(3, 0);

    for (size_t design = 0; design < COUNT(sizes); design++) {
        int covered = 0;

        for (int trial = 0; trial < 4 * TRIALS; trial++) {
            double values[2][60];

            for (size_t i = 0; i < 60; i++) {
                values[0][i] = 1.2 * (1 + 0.12 * noise_normal(&random));
                values[1][i] = 1 + 0.04 * noise_normal(&random);
            }

            struct contrast contrast = {(struct term[]){{values[0], 1}, {values[1], -1}}, 2};
            struct estimate estimate = stats_estimate_unpaired(&contrast, sizes[design]);
            covered += covers(stats_judge(&estimate, &(struct judging){0}).ratio, 1.2);
        }
        assert_in_range(covered, 4 * TRIALS * 93 / 100, 4 * TRIALS * 97 / 100);
    }
}

/* `times` are those of the cells off/off, off/on, on/off and on/on. */
static struct imported square(const double times[4], enum better better, double noise,
                              size_t blocks, struct random *random)
{
    SCOPED(buffer) csv = {0};

    buffer_add_text(&csv, "block,pti,ibrs,v\n");
    for (size_t block = 0; block < blocks; block++) {
        double drift = exp(3 * noise * noise_normal(random));

        for (size_t cell = 0; cell < 4; cell++) {
            double time = times[cell] * drift * exp(noise * noise_normal(random));

            buffer_format(&csv, "%zu,%s,%s,%.9f\n", block, cell & 2 ? "on" : "off",
                          cell & 1 ? "on" : "off", better == BETTER_LOWER ? time : 1 / time);
        }
    }
    return imported_from(csv.data, better);
}

static struct additivity sum_in(const struct report *report)
{
    size_t i = 0;

    while (report->comparisons.items[i].kind != COMPARE_INTERACTION)
        i++;
    return additivity_of(report, i);
}

TEST(times_add_up_also_when_rates_were_measured)
{
    static const struct {
        double both;
        enum sum verdict;
    } cases[] = {{4, SUM_ADDS_UP}, {6, SUM_MORE}, {3, SUM_LESS}};
    struct random random = random_stream(1, 0);

    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        SCOPED(imported)
        imported = square((double[]){1, 2, 3, cases[i / 2].both},
                          i % 2 ? BETTER_HIGHER : BETTER_LOWER, 0.005, 10, &random);
        struct additivity sum = sum_in(imported.report);

        assert_near(sum.apart, 3, 0.05);
        assert_near(sum.together, cases[i / 2].both - 1, 0.05);
        assert_int_equal(sum.verdict, cases[i / 2].verdict);
    }
}

TEST(the_excess_s_interval_covers_the_truth)
{
    struct random random = random_stream(2, 0);
    int covered = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        SCOPED(imported)
        imported = square((double[]){1, 2, 3, 4.5}, trial % 2 ? BETTER_HIGHER : BETTER_LOWER, 0.05,
                          8, &random);

        covered += covers(sum_in(imported.report).excess, 0.5);
    }
    assert_in_range(covered, TRIALS * 93 / 100, TRIALS * 98 / 100);
}

TEST(a_gain_is_measured_with_the_rest_on_or_at_the_baseline)
{
    struct random random = random_stream(1, 0);

    for (int rate = 0; rate < 2; rate++) {
        SCOPED(imported)
        imported =
            square((double[]){1, 2, 3, 4}, rate ? BETTER_HIGHER : BETTER_LOWER, 0, 2, &random);
        SCOPED(decisions) usual = {0};
        SCOPED(decisions) rebased = {0};

        imported.report->questions.servers = 100;
        decisions_list(imported.report, &usual);
        assert_int_equal(usual.count, 2);
        assert_near(usual.items[0].gain.value, rate ? 1 : 0.5, 1e-6);
        assert_near(usual.items[0].machines.value, 50, 1e-4);
        assert_near(usual.items[1].machines.value, 25, 1e-4);
        assert_string_equal(usual.items[0].exposure.boot, "pti=off");
        assert_true(strlist_has(&usual.items[0].exposure.opened, "meltdown"));
        /* spectre_v2=off takes more than IBRS along. */
        assert_true(usual.items[1].exposure.vectors & USER_USER);

        assert_true(result_rebase(imported.writer->result, "pti=on,ibrs=off", &imported.err));
        OWNED(report) *report = report_new(imported.writer->result);
        report->questions = (struct questions){.baseline = "given", .servers = 90};
        decisions_list(report, &rebased);
        assert_near(rebased.items[0].machines.value, 60, 1e-4);
    }
}

TEST(smt_protects_by_being_off_and_a_cheaper_level_must_be_sure)
{
    SCOPED(imported) smt = imported_from("smt,v\non,1\noff,2\n", BETTER_LOWER);
    SCOPED(imported)
    mds = imported_from(
        "mds,v\noff,10\noff,10.1\nverw,12\nverw,12.1\navx,15\navx,15.1\nsw,11\nsw,14\n",
        BETTER_LOWER);
    SCOPED(decisions) list = {0};

    decisions_list(smt.report, &list);
    assert_near(list.items[0].gain.value, 0.5, 1e-9);
    assert_true(list.items[0].exposure.vectors & CROSS_THREAD);
    assert_false(list.items[0].exposure.vectors & USER_KERNEL);
    assert_false(list.items[0].in_force);
    decisions_list(mds.report, &list);
    assert_int_equal(list.count, 4);
    assert_string_equal(plan_value(mds.report->plan, list.items[2].cheaper.cell, 0), "verw");
    assert_int_equal(list.items[3].cheaper.cell, NOT_FOUND);
}

TEST(a_shift_in_cost_is_told_from_drift)
{
    struct random random = random_stream(4, 0);
    int alarms = 0;
    int found = 0;

    for (int trial = 0; trial < 200; trial++) {
        SCOPED(imported) before = square((double[]){1, 2, 3, 4}, BETTER_LOWER, 0.02, 10, &random);
        SCOPED(imported) after = square((double[]){2, 4, 7, 8}, BETTER_LOWER, 0.02, 10, &random);
        OWNED(result) *joined =
            join_results((struct result *const[]){before.writer->result, after.writer->result},
                         NULL, &before.err);
        OWNED(report) *report = report_of_change(joined, before.report, after.report);
        struct shift shift;

        assert_false(change_find_shift(report, 0, &shift));
        assert_true(change_find_shift(report, 2, &shift));
        alarms += shift.verdict != VERDICT_UNCLEAR;
        assert_true(change_find_shift(report, 4, &shift));
        found += shift.verdict == VERDICT_WORSE;
    }
    assert_in_range(alarms, 0, 12);
    assert_in_range(found, 195, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unpaired_interval_is_welch_s),
        cmocka_unit_test(unpaired_intervals_cover_the_truth),
        cmocka_unit_test(times_add_up_also_when_rates_were_measured),
        cmocka_unit_test(the_excess_s_interval_covers_the_truth),
        cmocka_unit_test(a_gain_is_measured_with_the_rest_on_or_at_the_baseline),
        cmocka_unit_test(smt_protects_by_being_off_and_a_cheaper_level_must_be_sure),
        cmocka_unit_test(a_shift_in_cost_is_told_from_drift),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
