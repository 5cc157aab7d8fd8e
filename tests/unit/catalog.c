#include <errno.h>

#include "agent/protocol.h"
#include "base/text.h"
#include "catalog/factors.h"
#include "catalog/mechanisms.h"
#include "catalog/workloads.h"
#include "plan/build.h"
#include "support/check.h"
#include "support/fake_site.h"

static void check_level(const struct factor *factor, const struct level *level)
{
    bool by_task = factor->switches & SWITCH_TASK;

    assert_true(level->boot || level->boot_arm64 || level->knob_only || by_task);
    assert_true(!level->knob_only || factor->switches & SWITCH_KNOB);
    assert_true(!level->workload || catalog_workload(level->workload));
    assert_true(!level->runs || (level->protects && catalog_mechanism(level->runs)));
    assert_ptr_equal(catalog_level(factor, level->name), level);
    for (int arm64 = 0; arm64 < 2; arm64++) {
        const char *words = (arm64 ? level->boot_arm64 : level->boot) ?: "";

        assert_made(catalog_filter_boot_line(words), words);
    }
}

TEST(every_factor_can_be_asked_for_and_proved)
{
    const struct factor *factor;
    for (size_t i = 0; (factor = catalog_factor_at(i)); i++) {
        bool is_free_text = factor->proof == PROOF_KERNEL || factor->proof == PROOF_CMDLINE ||
                            factor->proof == PROOF_GUEST_CPU;

        for (const char *const *name = factor->usual; name && *name; name++)
            assert_non_null(catalog_level(factor, *name));
        if (!factor->usual && !is_free_text) {
            assert_false(catalog_level(factor, "off")->protects);
            assert_true(catalog_level(factor, "on")->protects);
        }
        assert_true(factor->proof != PROOF_MECHANISM ||
                    (catalog_mechanism(factor->name) && factor->needs));
        assert_true(factor->proof != PROOF_PRCTL ||
                    (factor->control < SPECULATION_CONTROLS && factor->prctl_word &&
                     !factor->status_field == !factor->status_on));
        for (const struct level *level = factor->levels; level->name; level++)
            check_level(factor, level);
    }
}

TEST(every_workload_accepts_its_own_defaults)
{
    for (size_t i = 0; i < 2 * catalog_workload_count; i++) {
        const struct workload *workload = &catalog_workloads[i / 2];
        OWNED(plan) *plan = plan_new();
        struct error err = {0};

        assert_true(plan_use_workload(plan, workload->name, false, &err));
        for (const struct workload_param *param = workload->params; param->name; param++) {
            OWNED_MEMORY char *setting = xformat(
                "%s=%s", param->name, i % 2 && param->emulated ? param->emulated : param->usual);

            assert_true(plan_add_axis(plan, setting, false, &err));
        }
        assert_that(plan_complete(plan, fake_site(plan), NULL, &err), "%s", err.message);
    }
}

TEST(the_prctl_is_judged_by_what_it_reads_back)
{
    static const struct {
        int64_t state;
        const char *off; /* a part of the refusal, or NULL */
        const char *on;
    } rows[] = {
        {3, NULL, "ignored"},
        {5, "ignored", NULL},
        {2, NULL, "does not let a process choose"},
        {4, "every process", NULL},
        {9, "forced", NULL},
        {0, "not affected", "not affected"},
        {-EINVAL, "does not offer", "does not offer"},
    };
    const struct factor *ssbd = catalog_factor("ssbd");

    for (size_t i = 0; i < 2 * COUNT(rows); i++) {
        const char *expected = i % 2 ? rows[i / 2].on : rows[i / 2].off;
        OWNED_MEMORY char *refusal = catalog_prctl_refusal(
            ssbd, catalog_level(ssbd, i % 2 ? "on" : "off"), rows[i / 2].state);

        if (expected)
            assert_contains(refusal ?: "", expected);
        else
            assert_null(refusal);
    }
    OWNED_MEMORY char *one = catalog_prctl_refusal(ssbd, catalog_level(ssbd, "one"), 2);
    assert_non_null(one);
}

TEST(a_boot_line_keeps_only_what_bears_on_mitigations)
{
    assert_made(catalog_filter_boot_line("root=UUID=1 nopti rd.luks.key=secret spectre-v2=off "
                                         "xpti=1 kvm-intel.vmentry_l1d_flush=never -- mds=off\n"),
                "nopti spectre-v2=off kvm-intel.vmentry_l1d_flush=never");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_factor_can_be_asked_for_and_proved),
        cmocka_unit_test(every_workload_accepts_its_own_defaults),
        cmocka_unit_test(the_prctl_is_judged_by_what_it_reads_back),
        cmocka_unit_test(a_boot_line_keeps_only_what_bears_on_mitigations),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
