/* Rankings and heat maps of a machine whose true costs are planted. */
#include "report/ranking/ranking.h"
#include "base/text.h"
#include "catalog/workloads.h"
#include "plan/build.h"
#include "render/figures.h"
#include "support/check.h"
#include "support/fake_site.h"
#include "support/fake_venue.h"
#include "support/noise.h"

/* The time that each adds to 1. rsb-fill and its stop with retpoline; `rest` has no switch. */
static struct planted {
    double pti, verw, retpoline, its, rest;
    double noise;
    const char *fails_under; /* the boot word with which requests fail, and quickly */
} planted;
static struct random dice;

static bool keeps(const char *words, const char *off_word)
{
    return !text_has_word(words, off_word) && !text_has_word(words, "mitigations=off");
}

static bool keeps_its(const char *words)
{
    return keeps(words, "spectre_v2=off") && keeps(words, "indirect_target_selection=off");
}

static bool enter(struct venue *venue, struct snapshot *snapshot, struct error *err)
{
    const char *words = fake.booted_with;

    snapshot_add(snapshot, VULNERABILITIES_DIRECTORY "mds",
                 keeps(words, "mds=off") ? "Mitigation: Clear CPU buffers" : "Vulnerable");
    snapshot_add(snapshot, VULNERABILITIES_DIRECTORY "indirect_target_selection",
                 keeps_its(words) ? "Mitigation: Aligned branch/return thunks" : "Vulnerable");
    return fake_venue.enter(venue, snapshot, err);
}

/* For the suite, only `null` pays, and `gather` runs only without PTI. */
static void print_suite(const char *words, double time, struct buffer *out)
{
    for (const struct workload_metric *row = catalog_workload("suite")->metrics; row->name; row++) {
        if (text_equal(row->name, "gather") && keeps(words, "pti=off"))
            buffer_add_text(out, "gather=null\n");
        else if (text_equal(row->name, "typical"))
            buffer_format(out, "typical=%.9e\n", pow(time, 1.0 / 17));
        else
            buffer_format(out, "%s=%.9e\n", row->name, text_equal(row->name, "null") ? time : 1);
    }
}

static double sample(const struct job *job, const char *words, struct outcome *outcome)
{
    double time = 1 + planted.pti * keeps(words, "pti=off") +
                  planted.verw * keeps(words, "mds=off") +
                  planted.retpoline * keeps(words, "spectre_v2=off") +
                  planted.its * keeps_its(words) + planted.rest * keeps(words, "");
    bool fails = planted.fails_under && text_has_word(words, planted.fails_under);

    time *= exp(planted.noise * noise_normal(&dice));
    time /= fails ? 100 : 1;
    if (fake_has_argument(job, "suite"))
        print_suite(words, time, &outcome->streams[STREAM_OUT].head);
    else
        buffer_format(&outcome->streams[STREAM_OUT].head, "calls_per_second=%.9e\n", 1 / time);
    buffer_format(&outcome->streams[STREAM_OUT].head, "errors=%d\n", fails);
    return time;
}

/* The JSON report, with its text, and the ranking's own sentence and warnings. */
static json_t *run(const char *axis, const char *workload, size_t blocks)
{
    OWNED(plan) *plan = fake_plan(LIST(axis), true, blocks);
    OWNED_JSON json_t *machine = json_object();
    SCOPED(warnings) warnings = {0};
    struct venue_ops ops = fake_venue;
    struct error err = {0};

    if (workload) {
        strlist_clear(&plan->command);
        assert_true(plan_use_workload(plan, workload, false, &err));
    }
    if (planted.fails_under) {
        assert_true(plan_add_metric(plan, "errors=errors=([0-9]+)", BETTER_LOWER, &err));
    }
    assert_that(plan_complete(plan, fake_site(plan),
                              planted.fails_under ? (workload ? "typical" : "wall") : NULL, &err),
                "%s", err.message);
    plan_settle_workload(plan);
    ops.enter = enter;
    fake.sample = sample;

    OWNED(writer) *writer = writer_in_memory(plan, machine, &err);
    assert_that(
        runner_resume(writer, fake_site(writer->result->plan), &ops, &progress_silent, &err), "%s",
        err.message);
    OWNED(report) *report = report_new(writer->result);
    OWNED_MEMORY char *sentence = ranking_sentence(report, "the run time");
    ranking_warn_of_couplings(report, &warnings);
    SCOPED(buffer) text = {0};
    format_write(&text_format, report_view(report), &(struct printer){.text = &text});
    json_t *document = report_to_json(report);
    json_object_update_new(document,
                           json_pack("{so so ss}", "sentence", json_text(sentence), "warnings",
                                     json_text_list(&warnings.texts), "text", text.data));
    return document;
}

/* "ranking 0 cost". */
static json_t *at(json_t *value, const char *path)
{
    SCOPED(strlist) steps = {0};

    strlist_split(&steps, path, " ");
    for (size_t i = 0; i < steps.count; i++)
        value = json_is_array(value) ? json_array_get(value, strtoul(steps.items[i], NULL, 10))
                                     : json_object_get(value, steps.items[i]);
    assert_that(value, "there is no %s", path);
    return value;
}

#define NUMBER(path) json_number_value(at(found, path))
#define TEXT(path) json_string_value(at(found, path))
#define EACH "each=its,retpoline,verw,pti"

TEST(costs_are_ranked_and_add_up_as_times)
{
    planted = (struct planted){
        .pti = 5, .verw = 0.5, .retpoline = 0.75, .its = 0.25, .rest = 1.5, .noise = 1e-5};

    for (int is_rate = 0; is_rate < 2; is_rate++) {
        OWNED_JSON json_t *found = run(EACH, is_rate ? "syscall" : NULL, 4);

        assert_string_equal(TEXT("ranking 0 mechanism"), "pti");
        assert_string_equal(TEXT("ranking 1 mechanism"), "retpoline");
        assert_string_equal(TEXT("ranking 2 mechanism"), "verw");
        assert_near(NUMBER("ranking 0 cost"), is_rate ? 1 - 4.0 / 9 : 9.0 / 4 - 1, 1e-3);
        assert_near(NUMBER("ranking 3 best_rank"), 4, 0);
        assert_string_equal(TEXT("ranking 1 takes_along 1"), "its");
        assert_near(NUMBER("ranking_totals 0 unexplained share"), 1.5 / 8, 1e-3);
        assert_contains(TEXT("sentence"), "PTI costs most");
        assert_contains(TEXT("warnings 0"), "retpoline also switches rsb-fill, its");
    }
}

TEST(a_mechanism_that_does_not_run_is_not_ranked)
{
    OWNED_JSON json_t *found = run("each=pti,ibrs", NULL, 3);

    assert_int_equal(json_array_size(at(found, "ranking")), 1);
}

TEST(equal_costs_are_called_noise_and_the_intervals_cover)
{
    enum {
        TRIALS = 200
    };
    int told_apart = 0;
    int first_is_sure = 0;
    int covered = 0;

    planted = (struct planted){.pti = 2, .verw = 0.2, .retpoline = 0.2, .rest = 0.6, .noise = 0.03};
    dice = random_stream(6, 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        OWNED_JSON json_t *found = run("each=retpoline,verw,pti", NULL, 4);

        first_is_sure += json_is_false(at(found, "ranking 0 rank_is_noise"));
        told_apart += json_is_false(at(found, "ranking 1 rank_is_noise"));
        covered += NUMBER("ranking_totals 0 unexplained low") < 0.2 &&
                   NUMBER("ranking_totals 0 unexplained high") > 0.2;
    }
    assert_in_range(told_apart, 0, TRIALS * 5 / 100);
    assert_in_range(first_is_sure, TRIALS * 95 / 100, TRIALS);
    assert_in_range(covered, TRIALS * 91 / 100, TRIALS - 1);
}

TEST(the_geometric_mean_is_the_headline)
{
    planted = (struct planted){.pti = 3, .noise = 1e-6};

    for (int is_each = 0; is_each < 2; is_each++) {
        OWNED_JSON json_t *found = run(is_each ? "each=pti" : "pti", "suite", 3);

        assert_string_equal(TEXT("heat_maps 0 columns 0 name"), "pti");
        if (is_each)
            assert_near(NUMBER("heat_maps 0 columns 0 geometric_mean low"), NUMBER("ranking 0 low"),
                        0);
        assert_near(NUMBER("heat_maps 0 columns 0 operations null cost"), 3, 1e-3);
        assert_true(json_is_null(at(found, "heat_maps 0 columns 0 operations gather")));
        assert_string_equal(TEXT("heat_maps 0 left_out_of_mean 2"), "gather");
        assert_near(NUMBER("heat_maps 0 columns 0 geometric_mean cost"), pow(4, 1.0 / 17) - 1,
                    1e-4);
    }
}

TEST(a_cell_whose_requests_fail_earns_no_rank)
{
    planted = (struct planted){.pti = 3, .noise = 1e-5, .fails_under = "mds=off"};

    OWNED_JSON json_t *found = run("each=pti,verw", NULL, 4);
    assert_string_equal(TEXT("ranking 0 mechanism"), "verw");
    assert_string_equal(TEXT("ranking 0 verdict"), "unclear");
    assert_true(json_is_true(at(found, "ranking 0 rank_is_noise")));
    assert_string_equal(TEXT("ranking 1 verdict"), "worse");
    assert_true(json_is_null(at(found, "ranking_totals 0 unexplained share")));
    assert_contains(TEXT("sentence"), "no mitigation is clearly the most expensive");
}

TEST(a_cell_whose_requests_fail_colours_no_entry)
{
    planted = (struct planted){.pti = 3, .noise = 1e-5, .fails_under = "mds=off"};

    OWNED_JSON json_t *found = run("verw", "suite", 4);
    assert_string_equal(TEXT("heat_maps 0 columns 0 operations null verdict"), "unclear");
    assert_string_equal(TEXT("heat_maps 0 columns 0 operations read verdict"), "unclear");
    assert_string_equal(TEXT("heat_maps 0 columns 0 geometric_mean verdict"), "unclear");
}

static double value_under(json_t *found, const char *level)
{
    size_t i;
    json_t *cell;

    json_array_foreach (at(found, "cells"), i, cell)
        if (text_equal(json_string_value(at(cell, "levels each")), level))
            return json_number_value(
                at(json_object_get(at(cell, "metrics"), TEXT("headline")), "compared_value"));
    return NAN;
}

/* The cost follows from the table's values, and the verdict from its interval unless the text says
 * why not. */
static void check_rank(json_t *report, json_t *found, size_t place, bool is_rate)
{
    const char *text = json_string_value(at(report, "text"));
    OWNED_MEMORY char *without = xformat("no-%s", TEXT("mechanism"));
    double ratio = value_under(report, "all-on") / value_under(report, without);

    assert_near(NUMBER("cost"), is_rate ? 1 - ratio : ratio - 1, 1e-8);
    assert_true(NUMBER("low") < NUMBER("cost") && NUMBER("cost") < NUMBER("high"));
    assert_true(!text_equal(TEXT("verdict"), "worse") || NUMBER("low") > 0);
    assert_true(!text_equal(TEXT("verdict"), "better") || NUMBER("high") < 0);
    if (text_equal(TEXT("verdict"), "unclear") && (NUMBER("low") > 0 || NUMBER("high") < 0))
        assert_true(strstr(text, "do not rely on") || strstr(text, "are reported as unclear"));
    assert_in_range(place + 1, (size_t)NUMBER("best_rank"), (size_t)NUMBER("worst_rank"));
    assert_int_equal(json_is_true(at(found, "rank_is_noise")),
                     NUMBER("best_rank") < NUMBER("worst_rank"));
}

TEST(no_generated_ranking_contradicts_itself)
{
    static const char *const workloads[] = {NULL, "syscall", "suite"};
    static const double costs[] = {0, 0, 0.02, 0.3, 3};
    static const double noises[] = {0.001, 0.03, 0.3};
    static const size_t rounds[] = {2, 3, 6, 24};
    unsigned clear = 0;

#define PICK(list) (list)[random_below(&dice, COUNT(list))]
    for (unsigned seed = 0; seed < test_rounds(30); seed++) {
        dice = random_stream(7, seed);
        planted = (struct planted){.noise = PICK(noises)};
        planted.pti = PICK(costs);
        planted.verw = PICK(costs);
        planted.retpoline = PICK(costs);

        const char *workload = PICK(workloads);
        OWNED_JSON json_t *found = run("each=retpoline,verw,pti", workload, PICK(rounds));
        bool is_clear = text_equal(TEXT("ranking 0 verdict"), "worse");
        size_t place;
        json_t *rank;

        json_array_foreach (at(found, "ranking"), place, rank) {
            check_rank(found, rank, place, text_equal(workload ?: "", "syscall"));
            assert_true(json_number_value(at(rank, "cost")) <= NUMBER("ranking 0 cost"));
        }
        OWNED_MEMORY char *size = figures_percent(NUMBER("ranking 0 cost"), false);
        assert_contains(TEXT("summary"), catalog_title(TEXT("ranking 0 mechanism")));
        assert_contains(TEXT("summary"), size);
        assert_int_equal(is_clear, !text_after(TEXT("summary"), "Inconclusive: "));
        if (text_equal(workload ?: "", "suite"))
            assert_true(json_equal(at(found, "heat_maps 0 columns 0 geometric_mean low"),
                                   at(found, "ranking 0 low")));
        clear += is_clear;
    }
    assert_in_range(clear, test_rounds(30) / 5, test_rounds(30) * 4 / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_are_ranked_and_add_up_as_times),
        cmocka_unit_test(a_mechanism_that_does_not_run_is_not_ranked),
        cmocka_unit_test(equal_costs_are_called_noise_and_the_intervals_cover),
        cmocka_unit_test(the_geometric_mean_is_the_headline),
        cmocka_unit_test(a_cell_whose_requests_fail_earns_no_rank),
        cmocka_unit_test(a_cell_whose_requests_fail_colours_no_entry),
        cmocka_unit_test(no_generated_ranking_contradicts_itself),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
