#include "estimate/model.h"
#include "support/fake_site.h"

#include "base/random.h"
#include "catalog/workloads.h"
#include "estimate/calibration.h"
#include "estimate/windows.h"
#include "plan/build.h"
#include "result/writer.h"
#include "support/check.h"

#define NULL_CALL_S 1e-6
#define ENTRY_S 10e-6
#define PAGE_TOUCH_S 10e-9
#define PAGE_REFILL_S 100e-9
/* 3 us of refill after 1 us of work. */
#define LOCALITY 3e-3

static struct error err;

static struct kernel_work calls_in(double calls, double cpu_s)
{
    return (struct kernel_work){.cpu_s = range_exact(cpu_s), .calls = range_exact(calls)};
}

/* A made-up machine on which the model holds exactly. */
static double time_operation(const struct workload_metric *operation, size_t place, bool on)
{
    double entries = fmax(operation->events.syscalls + operation->events.page_faults, 1);
    double pages = operation->events.pages;
    double gap_s = pages > 0 ? pages * PAGE_TOUCH_S : place == 1 ? 0 : (double)place * 1e-6;
    double refill_s = pages > 0 ? pages * PAGE_REFILL_S : LOCALITY * sqrt(gap_s);

    return entries * (NULL_CALL_S + gap_s + (on ? ENTRY_S + refill_s : 0));
}

static struct calibration *calibrate(const char *vary, size_t on_cell)
{
    const struct workload_metric *operations = catalog_workload("suite")->metrics;
    OWNED(plan) *plan = plan_new();
    OWNED_JSON json_t *machine = json_object();

    plan->guest.enabled = true;
    assert_true(plan_use_workload(plan, "suite", false, &err) &&
                plan_add_axis(plan, vary, true, &err));
    assert_that(plan_complete(plan, fake_site(plan), NULL, &err), "%s", err.message);
    plan_settle_workload(plan);

    OWNED(writer) *writer = writer_in_memory(plan, machine, &err);
    for (int block = 0; block < 4; block++) {
        for (size_t cell = 0; cell < plan->cell_count; cell++) {
            json_t *values = json_object();

            for (size_t i = 0; i < plan->metric_count; i++)
                json_object_set_new(values, plan->metrics[i].name, json_real(1));
            for (size_t i = 0; operations[i].name; i++)
                json_object_set_new(values, operations[i].name,
                                    json_real(time_operation(&operations[i], i, cell == on_cell) *
                                              (block % 2 ? 1.01 : 0.99)));
            assert_true(writer_add(writer, &err, "sample", "{si so si so}", "block", block, "cell",
                                   json_count(cell), "round", 0, "metrics", values));
        }
        assert_true(writer_add(writer, &err, "block", "{si}", "block", block));
    }
    return calibration_new(writer->result, "made up", &err);
}

TEST(a_calibration_recovers_the_prices_whichever_level_is_first)
{
    for (size_t on_cell = 0; on_cell < 2; on_cell++) {
        OWNED(calibration) *calibration = calibrate(on_cell ? "pti=off,on" : "pti=on,off", on_cell);
        const struct price *price = calibration_price(calibration, "pti");

        assert_near(price->event_s.value, ENTRY_S, 1e-12);
        assert_true(price->event_s.low < ENTRY_S && price->event_s.low > 0.97 * ENTRY_S);
        assert_int_equal(price->refill.kind, REFILL_CALIBRATED);
        assert_near(price->refill.locality.value, LOCALITY, 1e-9);
        assert_near(price->refill.sweep[price->refill.sweep_count - 1].refill_s,
                    2048 * PAGE_REFILL_S, 1e-10);
        assert_null(calibration_price(calibration, "verw"));
    }
}

TEST(the_share_is_the_same_seen_from_on_and_from_off)
{
    OWNED(calibration) *calibration = calibrate("pti", 1);
    const struct price *price = calibration_price(calibration, "pti");
    /* 4 us of work between calls, and so 6 us of refill. */
    struct kernel_work off = calls_in(1e6, 5);
    struct kernel_work on = calls_in(1e6, 21);

    assert_near(model_cost(price, &off, false).share.value, 16.0 / 5, 1e-6);
    assert_near(model_cost(price, &on, true).share.value, 16.0 / 21, 1e-6);
    assert_near(model_cost(price, &on, true).refill_s, 6e-6, 1e-10);
}

TEST(past_the_calibrated_gaps_the_interval_opens_and_the_sweep_caps_it)
{
    OWNED(calibration) *calibration = calibrate("pti", 1);
    const struct price *price = calibration_price(calibration, "pti");
    struct kernel_work rare = calls_in(10, 1);
    struct interval added = model_cost(price, &rare, false).share;

    assert_near(added.high, 10 * (ENTRY_S + 2048 * PAGE_REFILL_S), 1e-5);
    assert_near(added.low, 10 * (ENTRY_S + price->refill.largest_refill_s), 1e-5);
}

TEST(a_share_stays_below_one_and_grows_with_the_calls)
{
    OWNED(calibration) *calibration = calibrate("pti", 1);
    double last = 0;

    for (int power = 0; power < 17; power++) {
        struct kernel_work activity = calls_in(1 << power, 1);
        struct interval share =
            model_cost(calibration_price(calibration, "pti"), &activity, true).share;

        assert_true(share.value > last && share.low <= share.value && share.value <= share.high &&
                    share.high < 1);
        last = share.value;
    }
}

TEST(a_missing_count_gives_no_share_and_no_calls_give_none)
{
    struct price price = {.taxes = EVENT_KERNEL_ENTRY, .event_s = range_exact(1e-7)};
    struct kernel_work unknown = calls_in(NAN, 1);
    struct kernel_work none = calls_in(0, 1);

    assert_true(isnan(model_cost(&price, &unknown, true).share.value));
    assert_true(model_cost(&price, &none, true).share.high == 0);
}

static double cpu_of_runs(double calls, double counted_s, double timed_s)
{
    OWNED_JSON json_t *counted =
        json_pack("{sf s{sf sf sf}}", "cpu_s", counted_s, "counts", "calls", calls, "call_s",
                  100e-9, "counted_call_s", 300e-9);
    OWNED_JSON json_t *timed = json_pack("{sf}", "cpu_s", timed_s);
    SCOPED(activity) activity = activity_of_runs(counted, timed);

    return activity.cpu_s.value;
}

TEST(counting_does_not_inflate_the_cpu_time)
{
    /* Fixed work, where counting cost more than its loop said; fixed time; and work done once. */
    assert_near(cpu_of_runs(1e6, 0.5, 0.2), 0.2, 1e-9);
    assert_near(cpu_of_runs(2e6, 1, 1), 0.6, 1e-9);
    assert_near(cpu_of_runs(1e6, 1, 0.001), 0.8, 1e-9);
}

static double uniform(struct random *random)
{
    return (double)random_below(random, 1000001) / 1e6;
}

/* A busy loop whose time for a call wanders from one 20 ms to the next. Every tenth is counted. */
static struct interval simulate_watch(struct random *random, int slices, double *true_calls)
{
    const double counting_s = 160e-9;
    struct windows windows = {0};

    *true_calls = 0;
    for (int slice = 0; slice < slices; slice++) {
        double call_s = 200e-9 + 800e-9 * uniform(random);
        double calls = 0.02 / (call_s + (slice % 10 ? 0 : counting_s));

        *true_calls += calls;
        if (slice % 10 == 0)
            windows_add(&windows,
                        &(struct window){calls, {0.02, 0.02, 0}, .counting_s = counting_s});
    }
    return windows_extrapolate(&windows, (double[]){0.02 * slices, 0.02 * slices, 0}, 100e-9);
}

TEST(the_interval_of_a_windowed_count_covers_the_truth)
{
    for (int slices = 50; slices <= 5000; slices *= 10) {
        struct random random = random_stream(8, (uint64_t)slices);
        double ratios = 0;
        int covered = 0;

        for (int trial = 0; trial < 400; trial++) {
            double truth;
            struct interval calls = simulate_watch(&random, slices, &truth);

            covered += calls.low <= truth && truth <= calls.high;
            ratios += calls.value / truth;
        }
        assert_that(covered >= 372, "%d of 400 are covered with %d slices", covered, slices);
        assert_near(ratios / 400, 1, 0.06);
    }
}

/* A server makes 500,000 calls a second, but a quarter fewer in the windows that count them. */
static struct interval watch_slowed_server(double read_write_part)
{
    struct windows windows = {0};

    for (int i = 0; i < 20; i++) {
        double calls = 7500 + (i % 2 ? 100 : -100);

        windows_add(
            &windows,
            &(struct window){calls, {0.02, 0.02, calls * read_write_part}, .counting_s = 90e-9});
    }
    return windows_extrapolate(&windows, (double[]){10, 10, 4.95e6 * read_write_part}, 100e-9);
}

TEST(a_count_holds_where_counting_slows_a_server_more_than_a_null_call)
{
    struct interval by_time = watch_slowed_server(0);

    assert_true(by_time.low <= 4.95e6 && 4.95e6 <= by_time.high);
    assert_near(watch_slowed_server(0.3).value, 4.95e6, 1e3);
}

TEST(a_call_that_both_reads_and_writes_is_one_call)
{
    assert_near(watch_slowed_server(2).value, 4.95e6, 1e3);
}

TEST(windows_that_saw_no_work_give_no_count)
{
    struct windows windows = {0};

    for (int i = 0; i < 10; i++)
        windows_add(&windows, &(struct window){0, {0, 0.02, 0}, .counting_s = 160e-9});
    assert_true(isnan(windows_extrapolate(&windows, (double[]){1, 10, 500}, 100e-9).value));
}

TEST(the_published_table_knows_a_generation_or_spans_them_all)
{
    OWNED_JSON json_t *cpu = json_pack("{ss si si si}", "vendor", "GenuineIntel", "family", 6,
                                       "model", 0x55, "stepping", 7);
    const char *generation;

    assert_true(published_cycles(cpu, PRIMITIVE_VERW, &generation).value == 458);
    assert_string_equal(generation, "Cascade Lake");

    struct interval swap = published_cycles(cpu, PRIMITIVE_CR3_SWAP, &generation);
    assert_true(!generation && swap.low == 191 && swap.high == 206);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_calibration_recovers_the_prices_whichever_level_is_first),
        cmocka_unit_test(the_share_is_the_same_seen_from_on_and_from_off),
        cmocka_unit_test(past_the_calibrated_gaps_the_interval_opens_and_the_sweep_caps_it),
        cmocka_unit_test(a_share_stays_below_one_and_grows_with_the_calls),
        cmocka_unit_test(a_missing_count_gives_no_share_and_no_calls_give_none),
        cmocka_unit_test(counting_does_not_inflate_the_cpu_time),
        cmocka_unit_test(the_interval_of_a_windowed_count_covers_the_truth),
        cmocka_unit_test(a_count_holds_where_counting_slows_a_server_more_than_a_null_call),
        cmocka_unit_test(a_call_that_both_reads_and_writes_is_one_call),
        cmocka_unit_test(windows_that_saw_no_work_give_no_count),
        cmocka_unit_test(the_published_table_knows_a_generation_or_spans_them_all),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
