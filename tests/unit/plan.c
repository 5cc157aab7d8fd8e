#include "plan/plan.h"
#include "base/child.h"
#include "base/random.h"
#include "plan/build.h"
#include "plan/expand.h"
#include "plan/jobs.h"
#include "support/check.h"
#include "support/fake_site.h"

static struct error err;

static struct plan *plan_with(const char *value)
{
    struct plan *plan = plan_new();

    strlist_add(&plan->command, "{my-x}");
    assert_true(plan_add_axis(plan, "my-x=placeholder", false, &err));
    memory_replace(&plan->axes[0].values.items[0], xstrdup(value));
    assert_that(plan_complete(plan, fake_site(plan), NULL, &err), "%s", err.message);
    return plan;
}

TEST(only_declared_names_expand)
{
    OWNED(plan) *plan = plan_with("a b");

    assert_made(expand_word(plan, 0, "{} {y} ${my-x} {{my-x}} -{my-x}{my-x} {my-x"),
                "{} {y} ${my-x} {a b} -a ba b {my-x");
}

TEST(a_value_stays_one_word_in_a_real_shell)
{
    static const char alphabet[] = "a \t\n'\"\\$`;&|<>(){}*?~#!";
    static const char script[] = "printf '[%s]' {my-x} \"-{my-x}\" '+{my-x}' \\'{my-x} "
                                 "\"$(printf '%s.' {my-x})\" \"$SPECTAX_MY_X\"";
    struct random random = {2};

    for (int trial = 0; trial < 60; trial++) {
        char value[8] = "";

        for (size_t i = 1 + random_below(&random, sizeof(value) - 1); i--;)
            value[i] = alphabet[random_below(&random, sizeof(alphabet) - 1)];
        OWNED(plan) *plan = plan_with(value);
        SCOPED(job) job = {0};
        SCOPED(buffer) printed = {0};
        jobs_make_hook(plan, 0, script, &job);
        assert_true(child_run_tool(&(struct tool){.argv = LIST("env", job.environment.items[0],
                                                               "sh", "-c", job.argv.items[2]),
                                                  .output = &printed},
                                   &err));
        assert_made(
            xformat("[%s][-%s][+%s]['%s][%s.][%s]", value, value, value, value, value, value),
            printed.data);
    }
}

TEST(a_plan_survives_its_file)
{
    OWNED(plan) *plan = plan_new();

    strlist_add_all(&plan->command, LIST("caf\xe9", "{n}", "{f}", ""));
    strlist_add(&plan->prepare, "true");
    plan->guest = (struct guest_plan){.enabled = true,
                                      .kernel = xstrdup("/k"),
                                      .cpu = xstrdup("EPYC"),
                                      .accel = ACCEL_TCG,
                                      .vcpus = 2,
                                      .memory_mib = 512};
    plan->timeout_s = 0.5;
    plan->gate = (struct gate_plan){GATE_FAIL_ABOVE, 0.05};
    plan->ok_status[3] = true;
    plan->seed = 12345678901;
    assert_true(plan_add_axis(plan, "f=a\\,b,c", true, &err) &&
                plan_add_axis(plan, "n=1,2,3", false, &err) &&
                plan_add_metric(plan, "r=r=(.*)", BETTER_HIGHER, &err) &&
                plan_complete(plan, fake_site(plan), "cpu", &err));

    OWNED_JSON json_t *stored = plan_to_json(plan);
    OWNED(plan) *read = plan_from_json(stored, &err);
    assert_that(read, "%s", err.message);
    OWNED_JSON json_t *again = plan_to_json(read);
    assert_true(json_equal(stored, again));
    assert_string_equal(read->command.items[0], "caf\xe9");
    assert_int_equal(read->cell_count, 6);
    assert_made(plan_cell_name(read, 2, AXES_ALL), "n=2 f=a,b");
    assert_string_equal(read->metrics[read->headline].name, "cpu");
    assert_true(read->ok_status[3] && read->rule.unit == UNIT_BOOT && read->seed == 12345678901);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_declared_names_expand),
        cmocka_unit_test(a_value_stays_one_word_in_a_real_shell),
        cmocka_unit_test(a_plan_survives_its_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
