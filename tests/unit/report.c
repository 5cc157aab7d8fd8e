#include "base/text.h"
#include "plan/build.h"
#include "render/figures.h"
#include "report/formats.h"
#include "report/gate.h"
#include "report/more_needed.h"
#include "report/toggle.h"
#include "support/check.h"
#include "support/fake_site.h"
#include "support/fake_venue.h"
#include "support/noise.h"

static struct random random_state;
static double spread;

/* a=on costs 10% and b=on 20%, and together 5% more. Other levels of other names cost nothing. */
static double planted(const struct job *job, const char *boot_params, struct outcome *outcome)
{
    bool a = fake_has_argument(job, "a=on");
    bool b = fake_has_argument(job, "b=on");
    double time = (a ? 1.1 : 1) * (b ? 1.2 : 1) * (a && b ? 1.05 : 1) *
                  (fake_has_argument(job, "n=2") ? 7 : 1) *
                  (strstr(boot_params, "pti=on") ? 4 : 1) *
                  exp(spread * noise_normal(&random_state));

    buffer_format(&outcome->streams[STREAM_OUT].head, "rate=%f ms=%.0f\n", 1000 / time, 8 * time);
    if (fake_has_argument(job, "rogue=1"))
        strlist_add(&outcome->speculation_lines, "Speculation_Store_Bypass:\tthread mitigated");
    return time;
}

struct study {
    struct writer *writer;
    struct report *report;
};

static void study_clear(struct study *study)
{
    report_free(study->report);
    writer_free(study->writer);
}

static struct study study_of(struct plan *plan, double noise)
{
    struct error err = {0};

    spread = noise;
    fake.sample = fake.sample ?: planted;
    struct writer *writer = fake_run(plan, &err);
    assert_that(!err.kind, "%s", err.message);
    return (struct study){writer, report_new(writer->result)};
}

static struct plan *with_metric(struct plan *plan, const char *metric, enum better better)
{
    assert_true(plan_add_metric(plan, metric, better, &(struct error){0}));
    return plan;
}

static double ratio_in(json_t *document, const char *list, size_t at)
{
    return json_number_value(
        json_object_get(json_array_get(json_object_get(document, list), at), "ratio"));
}

TEST(effects_and_interactions_are_those_planted)
{
    SCOPED(study) study = study_of(fake_plan(LIST("a", "b", "?n=1,2"), false, 3), 0);
    OWNED_JSON json_t *document = report_to_json(study.report);

    for (size_t n = 0; n < 2; n++) {
        assert_near(ratio_in(document, "effects", 2 * n), 1.1 * sqrt(1.05), 1e-8);
        assert_near(ratio_in(document, "effects", 2 * n + 1), 1.2 * sqrt(1.05), 1e-8);
        assert_near(ratio_in(document, "interactions", n), 1.05, 1e-8);
        assert_int_equal(study.report->cell_comparisons[4 * n], NOT_FOUND);
        assert_near(report_finding(study.report, study.report->cell_comparisons[4 * n + 3], 0)
                        ->judgement.ratio.value,
                    1.1 * 1.2 * 1.05, 1e-8);
    }
    assert_int_equal(study.report->deciding_count, 10);
}

static void assert_closes_with(struct plan *plan, const char *expected)
{
    SCOPED(study) study = study_of(plan, 0);

    assert_made(sentence_closing(study.report), expected);
}

TEST(the_closing_sentence_is_plain)
{
    assert_closes_with(fake_plan(LIST("a"), false, 3),
                       "a=on slows fake down by 10.0% (95% interval: 9.9 to 10.1%).");
    assert_closes_with(fake_plan(LIST("a=on,off"), false, 3),
                       "a=off lowers the run time of fake by 9.1% (95% interval: 9.0 to 9.1%).");
    assert_closes_with(
        with_metric(fake_plan(LIST("b"), false, 3), "tps=rate=(\\S+)", BETTER_HIGHER),
        "b=on costs fake 16.7% of its throughput (95% interval: 16.6 to 16.7%).");
    assert_closes_with(
        with_metric(fake_plan(LIST("b"), false, 3), "score=rate=(\\S+)", BETTER_HIGHER),
        "b=on lowers the score of fake by 16.7% (95% interval: 16.6 to 16.7%).");
    assert_closes_with(fake_plan(LIST("a", "?fixed=1"), false, 3),
                       "a=on slows fake down by 10.0% (95% interval: 9.9 to 10.1%).");
    assert_closes_with(
        fake_plan(LIST("x"), false, 3),
        "No difference: the effect of x=on on the run time of fake is less than 1%.");
    assert_closes_with(fake_plan(LIST("a"), false, 1),
                       "One round gives no interval, so these figures may be noise.");
    assert_closes_with(fake_plan(LIST("pti"), true, 3),
                       "PTI slows fake down by a factor of 4.00 (95% interval: 3.99 to 4.01). This "
                       "run was emulated, so any cost is the emulator's, not the hardware's.");
}

/* The sentence's bounds hold those of the interval, and are close to them. */
TEST(an_inconclusive_sentence_gives_the_open_range)
{
    random_state.state = 2;
    SCOPED(study) study = study_of(fake_plan(LIST("x"), false, 10), 0.1);
    struct interval ratio = report_finding(study.report, 0, 0)->judgement.ratio;
    OWNED_MEMORY char *sentence = sentence_closing(study.report);

    assert_contains(sentence, "Inconclusive: with x=on, the run time of fake is between ");
    assert_contains(sentence, "% longer (95% interval).");
    assert_near(strtod(strstr(sentence, " between ") + 9, NULL), 100 * (1 - ratio.low) + 0.05,
                0.051);
    assert_near(strtod(strstr(sentence, "% shorter and ") + 14, NULL),
                100 * (ratio.high - 1) + 0.05, 0.051);

    OWNED_MEMORY char *advice = more_needed_advice(study.report);
    assert_contains(advice, "spectax resume --more ");
}

static void assert_never_same(struct plan *plan, const char *warning)
{
    SCOPED(study) study = study_of(plan, 0);
    OWNED_MEMORY char *warnings = strlist_join(&study.report->warnings.texts, "\n");
    OWNED_MEMORY char *sentence = sentence_closing(study.report);

    assert_int_equal(report_finding(study.report, 0, 0)->judgement.verdict, VERDICT_UNCLEAR);
    assert_contains(warnings, warning);
    assert_contains(sentence, "cannot rule one out");
}

TEST(a_coarse_metric_is_never_the_same)
{
    assert_never_same(with_metric(fake_plan(LIST("x"), false, 30), "ms=ms=(.*)", BETTER_LOWER),
                      "too coarsely");
}

TEST(a_level_that_the_workload_undoes_is_never_the_same)
{
    assert_never_same(fake_plan(LIST("ssbd", "?rogue=1"), false, 30), "changed ssbd itself");
}

TEST(a_coupled_mechanism_is_named)
{
    SCOPED(study) study = study_of(fake_plan(LIST("retpoline"), true, 3), 0);
    OWNED_MEMORY char *warnings = strlist_join(&study.report->warnings.texts, "\n");

    assert_contains(warnings, "also switches rsb-fill");
}

TEST(the_gate_needs_a_sure_cost)
{
    for (int percent = 5; percent <= 15; percent += 5) {
        struct plan *plan = fake_plan(LIST("a"), false, 30);

        random_state.state = 1;
        plan->gate = (struct gate_plan){GATE_FAIL_ABOVE, percent / 100.0};
        SCOPED(study) study = study_of(plan, 0.02);
        assert_int_equal(gate_find_breach(study.report) != NOT_FOUND, percent == 5);
    }
}

TEST(a_changed_unit_withholds_the_verdict_everywhere)
{
    struct plan *plan = fake_plan(LIST("a"), false, 30);

    plan->gate = (struct gate_plan){GATE_FAIL_ABOVE, 0.01};
    SCOPED(study) study = study_of(plan, 0.02);
    study.writer->result->unit_changed[0] = true;
    OWNED(report) *report = report_new(study.writer->result);
    OWNED_MEMORY char *sentence = sentence_closing(report);

    assert_int_equal(report_finding(report, 0, 0)->judgement.verdict, VERDICT_UNCLEAR);
    assert_int_equal(report_judge(report, (struct weighted_cell[]){{0, 1}, {1, -1}}, 2, 0).verdict,
                     VERDICT_UNCLEAR);
    assert_int_equal(gate_find_breach(report), NOT_FOUND);
    assert_contains(sentence, "cannot rule one out");
}

TEST(many_comparisons_do_not_trip_the_gate_by_chance)
{
    int gated = 0;

    random_state.state = 4;
    for (int trial = 0; trial < 200; trial++) {
        struct plan *plan = fake_plan(LIST("x", "?p=a,b,c,d,e,f,g,h,i,j,k,l"), false, 5);

        plan->gate = (struct gate_plan){GATE_FAIL_ABOVE, 0};
        SCOPED(study) study = study_of(plan, 0.1);
        gated += gate_find_breach(study.report) != NOT_FOUND;
    }
    assert_in_range(gated, 0, 10);
}

/* A pass takes 1 ns, or 1.5 protected; a switch 1 us; a toggle 250 ns: even at 1000 passes. */
static double pingpong(const struct job *job, const char *boot_params, struct outcome *outcome)
{
    int threads = fake_has_argument(job, "ssbd=one") + 2 * fake_has_argument(job, "ssbd=on");
    double work_ns = strtod(text_after(job->argv.items[1], "work="), NULL) * (1 + 0.25 * threads);
    double total_ns =
        (work_ns + 1000 + 250 * (threads == 1)) * exp(spread * noise_normal(&random_state));

    (void)boot_params;
    buffer_format(&outcome->streams[STREAM_OUT].head,
                  "total_time=%e\nwork_time=%e\nprotected_threads=%d\n", total_ns / 1e9,
                  work_ns / 1e9, threads);
    return 1;
}

static struct plan *pingpong_plan(void)
{
    struct plan *plan = fake_plan(LIST("ssbd"), false, 30);
    struct error err = {0};

    strlist_clear(&plan->command);
    assert_true(plan_use_workload(plan, "pingpong", false, &err) &&
                plan_complete(plan, fake_site(plan), NULL, &err));
    plan_settle_workload(plan);
    fake.sample = pingpong;
    random_state.state = 9;
    return plan;
}

TEST(pingpong_finds_the_toggle_and_where_it_pays)
{
    SCOPED(study) study = study_of(pingpong_plan(), 0.01);
    SCOPED(toggle) toggle = {0};
    SCOPED(buffer) text = {0};

    toggle_analyse(study.report, &toggle);
    assert_true(toggle.cost_s.low < 250e-9 && 250e-9 < toggle.cost_s.high);
    assert_near(toggle.cost_s.value, 250e-9, 10e-9);
    assert_near(toggle.break_even.value, 1000, 80);
    assert_true(toggle.break_even.low <= 1000 && 1000 <= toggle.break_even.high);
    assert_near(toggle.break_even_s, 1e-6, 0.08e-6);
    format_write(format_named("text"), report_view(study.report), &(struct printer){.text = &text});
    assert_contains(text.data, " 150% (1");
    assert_contains(text.data, "One toggle costs 2");
    assert_contains(text.data, "SSBD on one thread is faster than on both from about work=");
}

TEST(text_fits_any_width_and_keeps_its_figures)
{
    SCOPED(study)
    study = study_of(
        fake_plan(LIST("a", "b", "?name=\xe6\x97\xa5\xe6\x9c\xac,a-rather-long-value\033[31m"),
                  false, 3),
        0);

    for (size_t width = 20; width <= 100; width++) {
        SCOPED(buffer) text = {0};
        SCOPED(strlist) lines = {0};

        format_write(format_named("text"), report_view(study.report),
                     &(struct printer){.text = &text, .style = {.width = width}});
        assert_contains(text.data, "+38.6%");
        assert_null(strchr(text.data, '\033'));
        strlist_split(&lines, text.data, "\n");
        for (size_t i = 0; i < lines.count; i++)
            assert_that(text_width(lines.items[i]) <= width, "at %zu: %s", width, lines.items[i]);
    }
}

TEST(bounds_are_rounded_outwards)
{
    assert_made(figures_percent_range((struct interval){0.08, 0.0749, 0.0881}, false),
                "7.4 to 8.9%");
    assert_made(figures_percent_range((struct interval){0, -1e-5, 1e-5}, true), "-0.01 to +0.01%");
    assert_made(figures_percent_range((struct interval){1, -1, 3e9}, true), "too wide to use");
    assert_made(figures_percent_range((struct interval){0, -8.7, 1}, false), "too wide to use");
    assert_made(figures_percent_range((struct interval){15, 0.963, 133}, true), "+96.3% or more");
    assert_made(figures_percent_range((struct interval){15, 9.22, 20.87}, true), "+922 to +2087%");
    assert_made(figures_ratio_range((struct interval){6, 0.003, 5418}), "too wide to use");
    assert_made(figures_percent(-1e-9, true), "0.00%");
    assert_made(figures_percent_bound(0.01401), "1.5%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(effects_and_interactions_are_those_planted),
        cmocka_unit_test(the_closing_sentence_is_plain),
        cmocka_unit_test(an_inconclusive_sentence_gives_the_open_range),
        cmocka_unit_test(a_coarse_metric_is_never_the_same),
        cmocka_unit_test(a_level_that_the_workload_undoes_is_never_the_same),
        cmocka_unit_test(a_coupled_mechanism_is_named),
        cmocka_unit_test(the_gate_needs_a_sure_cost),
        cmocka_unit_test(a_changed_unit_withholds_the_verdict_everywhere),
        cmocka_unit_test(many_comparisons_do_not_trip_the_gate_by_chance),
        cmocka_unit_test(pingpong_finds_the_toggle_and_where_it_pays),
        cmocka_unit_test(text_fits_any_width_and_keeps_its_figures),
        cmocka_unit_test(bounds_are_rounded_outwards),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
