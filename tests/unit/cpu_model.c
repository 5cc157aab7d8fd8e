#include "venue/guest/cpu_model.h"
#include "base/text.h"
#include "support/check.h"

static struct error err;

static void settle(struct cpu_model *model, const char *name, enum accel accel)
{
    struct guest_plan guest = {.accel = accel, .real_features = true};

    assert_true(cpu_model_settle(model, name, &guest, &target_amd64, &err));
}

TEST(the_host_model_keeps_the_features_that_qemu_cannot_name)
{
    SCOPED(cpu_model) model = {0};

    settle(&model, "host,-pcid", ACCEL_KVM);
    assert_non_null(text_after(model.option, "host,migratable=off,invtsc=off,"));
    assert_true(text_ends_with(model.option, ",-pcid"));
}

TEST(an_emulated_model_gets_its_controls_and_nothing_else_that_qemu_lacks)
{
    SCOPED(cpu_model) model = {0};

    settle(&model, "Skylake-Server,ssbd=off", ACCEL_TCG);
    assert_non_null(strstr(model.option, ",spec-ctrl=on"));
    assert_non_null(strstr(model.option, ",-avx512f"));
    assert_true(strstr(model.option, "ssbd=on") < strstr(model.option, "ssbd=off"));
    assert_null(strstr(model.boot_words, "ibrs_enhanced"));
}

TEST(a_generic_model_gets_no_controls)
{
    SCOPED(cpu_model) model = {0};

    settle(&model, "qemu64", ACCEL_TCG);
    assert_null(strstr(model.option, "ibpb"));
    assert_null(strstr(model.option, "spec-ctrl"));
}

TEST(a_model_that_qemu_does_not_have_is_a_usage_error)
{
    SCOPED(cpu_model) model = {0};
    struct guest_plan guest = {.accel = ACCEL_TCG, .real_features = true};

    assert_false(cpu_model_settle(&model, "Skylate", &guest, &target_amd64, &err));
    assert_int_equal(err.kind, ERROR_USAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_model_keeps_the_features_that_qemu_cannot_name),
        cmocka_unit_test(an_emulated_model_gets_its_controls_and_nothing_else_that_qemu_lacks),
        cmocka_unit_test(a_generic_model_gets_no_controls),
        cmocka_unit_test(a_model_that_qemu_does_not_have_is_a_usage_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
