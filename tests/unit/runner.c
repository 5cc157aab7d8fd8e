#include "base/text.h"
#include "support/check.h"
#include "support/fake_site.h"
#include "support/fake_venue.h"

static struct error err;
static size_t failing_sample;

static double steady(const struct job *job, const char *boot_params, struct outcome *outcome)
{
    (void)job;
    (void)boot_params;
    if (failing_sample && fake.samples + 1 == failing_sample) {
        outcome->facts.status = 3 << 8;
        return 1e-6;
    }
    return 1;
}

static struct writer *run(struct plan *plan)
{
    err = (struct error){0};
    fake.sample = steady;
    return fake_run(plan, &err);
}

static char *order_with_seed(uint64_t seed)
{
    struct plan *plan = fake_plan(LIST("x=a,b,c"), false, 200);

    plan->seed = seed;
    writer_free(run(plan));
    return strlist_join(&fake.order, "\n");
}

TEST(every_block_has_every_cell_in_a_fresh_order)
{
    OWNED_MEMORY char *other = order_with_seed(2);
    OWNED_MEMORY char *first = order_with_seed(1);
    SCOPED(strlist) orders = {0};

    assert_int_equal(fake.order.count, 600);
    for (size_t at = 0; at < fake.order.count; at += 3) {
        char **block = fake.order.items + at;
        OWNED_MEMORY char *order = xformat("%s%s%s", block[0], block[1], block[2]);

        assert_true(strstr(order, "x=a") && strstr(order, "x=b") && strstr(order, "x=c"));
        strlist_add_once(&orders, order);
    }
    assert_int_equal(orders.count, 6);
    assert_made(order_with_seed(1), first);
    assert_string_not_equal(other, first);
}

TEST(own_factors_and_parameters_share_a_boot)
{
    OWNED(writer) *writer = run(fake_plan(LIST("x", "pti", "?n=1,2,3"), true, 20));
    int on_first = 0;

    assert_int_equal(fake.boots, 2 * 20);
    assert_int_equal(writer->result->blocks, 20);
    for (size_t i = 0; i < fake.order.count; i++)
        assert_true(!text_after(fake.order.items[i], "pti=on") ==
                    !strstr(fake.order.items[i], " pti=on"));
    /* After the first block, instant samples repeat five times in each boot. */
    assert_int_equal(writer->result->cells[0].samples, 1 + 19 * 5);
    for (size_t at = 12; at < fake.order.count; at += 60)
        on_first += text_after(fake.order.items[at], "pti=on") != NULL;
    assert_in_range(on_first, 3, 16);
}

TEST(a_run_leaves_the_stored_plan_as_it_was_written)
{
    struct plan *plan = fake_plan(LIST("x"), true, 2);

    strlist_add_all(&plan->command, LIST("{dir}", "{port}"));
    OWNED(writer) *writer = run(plan);
    assert_int_equal(writer->result->blocks, 2);
    assert_contains(fake.order.items[0], "/spectax-");
    assert_null(strstr(fake.order.items[0], "{port}"));
    assert_int_equal(writer->result->plan->constant_count, 0);
    assert_int_equal(writer->result->plan->guest.stages.count, 0);
}

TEST(warmups_run_but_do_not_count)
{
    struct plan *plan = fake_plan(LIST("x"), false, 3);

    plan->warmup = 2;
    OWNED(writer) *writer = run(plan);
    assert_int_equal(fake.samples, 10);
    assert_int_equal(writer->result->cells[1].samples, 3);
}

TEST(a_failed_sample_and_its_block_never_count)
{
    for (failing_sample = 1; failing_sample <= 12; failing_sample++) {
        OWNED(writer) *writer = run(fake_plan(LIST("x"), false, 6));
        const struct result *result = writer->result;

        assert_int_equal(err.kind, ERROR_FAILED);
        assert_contains(err.message, strstr(fake.order.items[failing_sample - 1], "x="));
        assert_int_equal(result->blocks, (failing_sample - 1) / 2);
        assert_int_equal(result->stop, STOP_NOT_YET);

        assert_true(runner_resume(writer, fake_site(writer->result->plan), &fake_venue,
                                  &progress_silent, &err));
        for (size_t i = 0; i < 12; i++)
            assert_near(result->cells[i % 2].series[0].values[i / 2], 1, 0);
        assert_int_equal(result->cells[0].samples + result->cells[1].samples, 12);
    }
    failing_sample = 0;
}

TEST(a_boot_word_that_the_kernel_ignores_is_not_measured)
{
    struct plan *plan = fake_plan(LIST("pti"), true, 3);

    fake.ignored_boot_word = "pti=off";
    OWNED(writer) *writer = run(plan);
    assert_int_equal(err.kind, ERROR_UNAVAILABLE);
    assert_contains(err.message, "still runs pti");
    assert_int_equal(writer->result->blocks, 0);
}

TEST(an_unreachable_cell_is_skipped_and_the_rest_go_on)
{
    OWNED(writer) *writer = run(fake_plan(LIST("mitigations", "pti"), true, 3));
    OWNED(report) *report = report_new(writer->result);
    OWNED_JSON json_t *document = report_to_json(report);

    assert_int_equal(err.kind, ERROR_NONE);
    assert_contains(writer->result->cells[1].skipped, "pti=on cannot be set");
    assert_int_equal(fake.boots, 4 + 3 + 3);
    assert_int_equal(json_array_size(json_object_get(document, "cells")), 3);
    assert_int_equal(json_array_size(json_object_get(document, "skipped")), 1);
    assert_int_equal(json_array_size(json_object_get(document, "interactions")), 0);
    /* Each effect is taken only where both of its sides ran. */
    for (size_t i = 0; i < report->comparisons.count; i++)
        assert_int_equal(report->comparisons.items[i].term_count, 2);
}

TEST(a_forced_prctl_is_unavailable)
{
    struct plan *plan = fake_plan(LIST("ssbd"), false, 3);

    fake.stuck_state[0] = 9;
    writer_free(run(plan));
    assert_int_equal(err.kind, ERROR_UNAVAILABLE);
    assert_contains(err.message, "forced");
    assert_int_equal(fake.samples, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_block_has_every_cell_in_a_fresh_order),
        cmocka_unit_test(own_factors_and_parameters_share_a_boot),
        cmocka_unit_test(a_run_leaves_the_stored_plan_as_it_was_written),
        cmocka_unit_test(warmups_run_but_do_not_count),
        cmocka_unit_test(a_failed_sample_and_its_block_never_count),
        cmocka_unit_test(a_boot_word_that_the_kernel_ignores_is_not_measured),
        cmocka_unit_test(an_unreachable_cell_is_skipped_and_the_rest_go_on),
        cmocka_unit_test(a_forced_prctl_is_unavailable),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
