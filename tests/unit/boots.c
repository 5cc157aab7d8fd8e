/* From levels to boot lines, and from a kernel's words back to levels. */
#include "base/text.h"
#include "plan/build.h"
#include "plan/cells.h"
#include "runner/proof.h"
#include "support/check.h"
#include "support/fake_site.h"
#include "support/fake_venue.h"
#include "system/kernel_log.h"

static struct plan *plan_of(const char *const *axes)
{
    struct plan *plan = fake_plan(axes, true, 3);
    struct error err = {0};

    assert_that(plan_complete(plan, fake_site(plan), NULL, &err), "%s", err.message);
    return plan;
}

/* Each boot's words, joined by '|'. */
static char *lines_of(const char *const *axes, unsigned arch)
{
    OWNED(plan) *plan = plan_of(axes);
    SCOPED(boots) boots = {0};
    SCOPED(strlist) lines = {0};

    boots_list(plan, &boots);
    for (size_t i = 0; i < boots.count; i++)
        strlist_add(&lines, boot_words_on(&boots.items[i], arch));
    return strlist_join(&lines, "|");
}

TEST(levels_that_share_a_parameter_get_one_value)
{
    assert_made(lines_of(LIST("retpoline", "ibrs"), ARCH_X86),
                "spectre_v2=off|spectre_v2=ibrs|spectre_v2=retpoline,generic");
    assert_made(
        lines_of(LIST("eibrs", "retpoline"), ARCH_X86),
        "spectre_v2=off|spectre_v2=retpoline,generic|spectre_v2=eibrs|spectre_v2=eibrs,retpoline");
    assert_made(lines_of(LIST("stibp", "ibpb"), ARCH_X86),
                "spectre_v2_user=prctl|spectre_v2_user=prctl,ibpb|spectre_v2_user=on");
}

TEST(each_architecture_gets_its_own_words)
{
    assert_made(lines_of(LIST("mitigations", "pti"), ARCH_ARM64),
                "mitigations=off kpti=0|mitigations=off kpti=1|mitigations=auto "
                "kpti=0|mitigations=auto kpti=1");
}

TEST(free_text_levels_become_words)
{
    assert_made(
        lines_of(LIST("mitigations=nosmt,auto\\,no_guest_host\\,no_user_user"), ARCH_X86),
        "mitigations=auto,nosmt|mitigations=auto,no_user_user,no_guest_host spectre_bhi=on");
    assert_made(lines_of(LIST("?pti=on", "cmdline=,a=\"b c\" d"), ARCH_X86),
                "pti=on|a=\"b c\" d pti=on");
    assert_made(lines_of(LIST("each=stibp,no-pti"), ARCH_X86),
                "mitigations=off|mitigations=auto|mitigations=auto "
                "spectre_v2_user=off|mitigations=auto pti=off");
}

TEST(a_kernel_is_part_of_a_boot_and_a_task_level_is_not)
{
    OWNED(plan) *plan = plan_of(LIST("?kernel=a,b", "ssbd", "x"));
    SCOPED(boots) boots = {0};

    boots_list(plan, &boots);
    assert_int_equal(boots.count, 2);
    assert_made(boot_name(&boots.items[1]), "kernel=b");
    assert_int_equal(boots.items[1].group.count, 4);
}

TEST(levels_that_cannot_be_meant_are_refused)
{
    static const char *const rows[][2] = {
        {"mitigations=off,no_such", "no_such"},
        {"mitigations=off,auto\\,", "levels"},
        {"cmdline=a,b -- c", "'--'"},
        {"cmdline=a,b=\"c", "quote"},
        {"cmdline=a,b\nc", "one line"},
        {"cmdline", "needs its levels"},
        {"kernel", "needs its levels"},
        {"each=rsb-fill", "rsb-fill"},
        {"?each", "--vary each"},
        {"ibrs=0,1", "--change-system"},
    };

    for (size_t i = 0; i < COUNT(rows); i++) {
        OWNED(plan) *plan = fake_plan(LIST(rows[i][0]), true, 3);
        struct error err = {0};

        assert_that(!plan_complete(plan, fake_site(plan), NULL, &err), "%s passed", rows[i][0]);
        assert_contains(err.message, rows[i][1]);
    }
}

TEST(each_turns_off_what_runs_and_has_a_switch)
{
    OWNED(plan) *plan = plan_of(LIST("each"));
    SCOPED(strlist) running = {0};
    struct error err = {0};

    strlist_add_all(&running, LIST("rsb-fill", "gds-microcode"));
    assert_false(each_settle(plan, &running, &err));
    assert_int_equal(err.kind, ERROR_UNAVAILABLE);
    strlist_add_all(&running, LIST("verw", "pti", "pti"));
    assert_true(each_settle(plan, &running, &err));
    assert_made(strlist_join(&plan->axes[0].values, " "), "all-off all-on no-pti no-verw");
    assert_int_equal(plan->cell_count, 4);
}

#define EBPF "Vulnerable: eIBRS with unprivileged eBPF"
#define IBPB_LOGGED(mode) \
    ("Spectre V2 : mitigation: Enabling " mode " Indirect Branch Prediction Barrier")
#define V(name) (VULNERABILITIES_DIRECTORY name)
#define ARM64 "/proc/sys/kernel/arch", "aarch64"
#define SMT "/sys/devices/system/cpu/smt/active", "1"
#define VECTORS(list) \
    KERNEL_LOG_PATH, ("mitigations: Enabled attack vectors: " list "SMT mitigations: auto")

TEST(a_level_holds_only_where_the_kernel_shows_it)
{
    const struct {
        const char *level;
        const char *const *files; /* a path, then its content */
        const char *refusal;
    } rows[] = {
        {"?verw=off", LIST(V("mds"), "Vulnerable; SMT vulnerable"), NULL},
        {"?verw=off",
         LIST(V("mds"), "Vulnerable", V("reg_file_data_sampling"),
              "Mitigation: Clear Register File"),
         "still runs verw"},
        {"?verw=on", LIST(V("mds"), "Vulnerable: Clear CPU buffers attempted, no microcode"), NULL},
        {"?verw=on", LIST(V("mmio_stale_data"), "Mitigation: Clear CPU buffers"),
         "does not run verw"},
        {"?ibrs=on", LIST(V("spectre_v2"), "Mitigation: Retpolines"), "combined with retpoline"},
        {"?ibrs=retpoline", LIST(V("spectre_v2"), "Mitigation: Retpolines"), NULL},
        {"?eibrs=retpoline", LIST(V("spectre_v2"), "Mitigation: Enhanced IBRS + Retpolines"),
         "still runs eibrs"},
        {"?ibpb=on", LIST(V("spectre_v2"), "Mitigation: IBRS; IBPB: conditional"), "does not run"},
        {"?retbleed=off", LIST(V("retbleed"), "Mitigation: Enhanced IBRS"), "Enhanced IBRS"},
        {"?retbleed=stuff", LIST(V("retbleed"), "Mitigation: Stuffing"), NULL},
        {"?retbleed=ibpb", LIST(V("retbleed"), "Mitigation: untrained return thunk"), "untrained"},
        {"?retbleed=on", LIST(V("retbleed"), "Not affected"), "Not affected"},
        {"?bhb-clear=vmexit",
         LIST(V("spectre_v2"), "Mitigation: IBRS; BHI: Vulnerable, KVM: SW loop"), NULL},
        {"?bhb-clear=vmexit", LIST(V("spectre_v2"), "Mitigation: IBRS; BHI: SW loop, KVM: SW loop"),
         "virtual machines"},
        {"?smt=on", LIST(SMT), NULL},
        {"?smt=off", LIST(SMT), "still online"},
        {"?pti=on", LIST(ARM64, V("meltdown"), "Not affected"), "does not run pti"},
        {"?pti=on",
         LIST(ARM64, V("meltdown"), "Not affected", KERNEL_LOG_PATH,
              "CPU features: detected: Kernel page table isolation (KPTI)"),
         NULL},
        {"?retpoline=off", LIST(ARM64, V("spectre_v2"), "Vulnerable"), "arm64 has no"},
        {"?pti=off", LIST(SMT), "does not report"},
        {"?mitigations=off", LIST(V("gather_data_sampling"), "Mitigation: Microcode (locked)"),
         NULL},
        {"?mitigations=off", LIST(V("gather_data_sampling"), "Mitigation: Microcode"),
         "still runs"},
        {"?mitigations=nosmt", LIST(SMT, V("meltdown"), "Mitigation: PTI"), "leaves SMT on"},
        {"?mitigations=no_user_user", LIST(V("meltdown"), "Mitigation: PTI"), "6.17"},
        {"?mitigations=no_user_user",
         LIST(V("meltdown"), "Mitigation: PTI", VECTORS("user_kernel, ")), NULL},
        {"?mitigations=no_user_kernel",
         LIST(V("meltdown"), "Mitigation: PTI", VECTORS("user_kernel, ")), "still guards"},
        {"?ibpb=on", LIST(V("spectre_v2"), EBPF), "unprivileged eBPF"},
        {"?ibpb=off", LIST(V("spectre_v2"), EBPF), "unprivileged eBPF"},
        {"?ibpb=on", LIST(V("spectre_v2"), EBPF, KERNEL_LOG_PATH, IBPB_LOGGED("always-on")), NULL},
        {"?ibpb=off", LIST(V("spectre_v2"), EBPF, KERNEL_LOG_PATH, IBPB_LOGGED("always-on")),
         "still runs"},
        {"?ibpb=off", LIST(V("spectre_v2"), EBPF, KERNEL_LOG_PATH, IBPB_LOGGED("conditional")),
         NULL},
        {"?cmdline=a=1 b", LIST("/proc/cmdline", "quiet a=1 b"), NULL},
        {"?cmdline=a=1 b", LIST("/proc/cmdline", "quiet a=12 b"), "lacks 'a=1'"},
    };

    for (size_t i = 0; i < COUNT(rows); i++) {
        OWNED(plan) *plan = plan_of(LIST(rows[i].level));
        SCOPED(snapshot) snapshot = {0};
        SCOPED(machine) machine = {0};

        for (const char *const *file = rows[i].files; *file; file += 2)
            snapshot_add(&snapshot, file[0], file[1]);
        kernel_log_describe(&snapshot, &machine);

        SCOPED(evidence) evidence = {0};
        proof_find_unreached(plan, 0, (struct readback){.machine = &machine, .snapshot = &snapshot},
                             &evidence);

        const char *refusal = evidence.refusal;
        assert_that(rows[i].refusal ? refusal && strstr(refusal, rows[i].refusal) : !refusal,
                    "row %zu, %s: %s", i, rows[i].level, refusal ?: "holds");
    }
}

/* The kernel that runs: the word "frail" makes it die in a sample, and "shaky" before one. */
static bool has_died;

static bool die(struct error *err)
{
    has_died = true;
    error_add_output(err, "Kernel panic", strlen("Kernel panic"));
    error_set(err, ERROR_FAILED, "the guest's kernel panicked");
    return false;
}

static bool panic_on_bad(struct venue *venue, const struct boot *boot, struct error *err)
{
    has_died = false;
    return text_after(boot->words, "bad") ? die(err) : fake_venue.boot(venue, boot, err);
}

static bool panic_on_shaky(struct venue *venue, struct snapshot *snapshot, struct error *err)
{
    return text_equal(fake.booted_with, "shaky") ? die(err)
                                                 : fake_venue.enter(venue, snapshot, err);
}

static size_t panic_on_frail(struct venue *venue, const struct job *jobs, size_t count,
                             struct outcome *outcomes, struct error *err)
{
    if (text_equal(fake.booted_with, "frail") && jobs->how.kind != JOB_PROBE)
        return die(err);
    return fake_venue.run(venue, jobs, count, outcomes, err);
}

static bool is_down(const struct venue *venue)
{
    (void)venue;
    return has_died;
}

static double one_second(const struct job *job, const char *boot_params, struct outcome *outcome)
{
    (void)job;
    outcome->facts.status = text_equal(boot_params, "fails") ? 1 << 8 : 0;
    return 1;
}

static struct writer *run_with_panics(const char *axis, struct error *err)
{
    OWNED(plan) *plan = plan_of(LIST(axis));
    OWNED_JSON json_t *machine = json_object();
    struct writer *writer = writer_in_memory(plan, machine, err);
    struct venue_ops ops = fake_venue;

    ops.boot = panic_on_bad;
    ops.enter = panic_on_shaky;
    ops.run = panic_on_frail;
    ops.is_down = is_down;
    fake.sample = one_second;
    runner_resume(writer, fake_site(writer->result->plan), &ops, &progress_silent, err);
    return writer;
}

TEST(a_boot_that_fails_is_skipped_while_enough_are_left)
{
    struct error err = {0};
    OWNED(writer) *three = run_with_panics("cmdline=a,bad,b", &err);

    assert_int_equal(err.kind, ERROR_NONE);
    assert_int_equal(three->result->blocks, 3);
    assert_contains(three->result->cells[1].skipped, "panicked | Kernel panic");
    assert_int_equal(three->result->cells[1].samples, 0);

    OWNED(writer) *two = run_with_panics("cmdline=a,bad", &err);
    assert_int_equal(err.kind, ERROR_FAILED);
    assert_contains(err.output, "Kernel panic");
    assert_int_equal(two->result->blocks, 0);
}

TEST(a_kernel_that_dies_once_it_is_up_is_skipped_too)
{
    for (const char *const *axis = LIST("cmdline=a,shaky,b", "cmdline=a,frail,b"); *axis; axis++) {
        struct error err = {0};
        OWNED(writer) *writer = run_with_panics(*axis, &err);

        assert_that(!err.kind, "%s", err.message);
        assert_int_equal(writer->result->blocks, 3);
        assert_contains(writer->result->cells[1].skipped, "panicked | Kernel panic");
    }
    /* A command's own failure is not the kernel's, and one level is no comparison. */
    for (const char *const *axis = LIST("cmdline=a,fails,b", "cmdline=a,frail"); *axis; axis++) {
        struct error err = {0};
        OWNED(writer) *writer = run_with_panics(*axis, &err);

        assert_int_equal(err.kind, ERROR_FAILED);
        assert_null(writer->result->cells[1].skipped);
    }
}

TEST(nosmt_is_void_under_emulation_whoever_asks_for_it)
{
    SCOPED(snapshot) snapshot = {0};
    SCOPED(machine) machine = {0};
    struct readback seen = {.machine = &machine,
                            .snapshot = &snapshot,
                            .forced = &(struct strlist){0},
                            .is_emulated = true};

    machine_describe(&snapshot, &machine);
    for (const char *const *name = LIST("mitigations", "cmdline"); *name; name++) {
        SCOPED(evidence) nosmt = {0};
        SCOPED(evidence) other = {0};

        nosmt.refusal = boot_switch.prove(catalog_factor(*name), "nosmt", &seen, &nosmt);
        other.refusal = boot_switch.prove(catalog_factor(*name), "auto", &seen, &other);
        assert_non_null(nosmt.note);
        assert_contains(nosmt.note, "smt was set, but emulation");
        assert_null(other.note);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_that_share_a_parameter_get_one_value),
        cmocka_unit_test(each_architecture_gets_its_own_words),
        cmocka_unit_test(free_text_levels_become_words),
        cmocka_unit_test(a_kernel_is_part_of_a_boot_and_a_task_level_is_not),
        cmocka_unit_test(levels_that_cannot_be_meant_are_refused),
        cmocka_unit_test(each_turns_off_what_runs_and_has_a_switch),
        cmocka_unit_test(a_level_holds_only_where_the_kernel_shows_it),
        cmocka_unit_test(a_boot_that_fails_is_skipped_while_enough_are_left),
        cmocka_unit_test(a_kernel_that_dies_once_it_is_up_is_skipped_too),
        cmocka_unit_test(nosmt_is_void_under_emulation_whoever_asks_for_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
