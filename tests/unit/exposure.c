/* The kernel's couplings, each by a case: what one line opens on one machine, and what would run.
 */
#include "support/check.h"

#include "base/text.h"
#include "machine/exposure.h"
#include "paste/paste.h"

#define X86(version, line) \
    "Linux version " version "\nBOOT_IMAGE=/vmlinuz " line \
    "\nArchitecture: x86_64\nThread(s) per core: 2\n"
#define SSB "spec_store_bypass:Mitigation: Speculative Store Bypass disabled"
#define SKYLAKE \
    "meltdown:Mitigation: PTI\nretbleed:Mitigation: IBRS\n" \
    "l1tf:Mitigation: PTE Inversion; VMX: conditional cache flushes, SMT vulnerable\n" \
    "mds:Mitigation: Clear CPU buffers; SMT vulnerable\n" \
    "tsx_async_abort:Mitigation: Clear CPU buffers; SMT vulnerable\n" \
    "spectre_v2:Mitigation: IBRS; IBPB: conditional; STIBP: conditional; RSB filling\n"
#define EIBRS(bhi) \
    "retbleed:Mitigation: Enhanced IBRS\n" \
    "indirect_target_selection:Mitigation: Aligned branch/return thunks\n" \
    "spectre_v2:Mitigation: Enhanced / Automatic IBRS; IBPB: conditional; BHI: " bhi "\n"
#define LOOP "SW loop, KVM: SW loop"
#define ALL_OFF \
    "meltdown:Vulnerable\nretbleed:Vulnerable\nmds:Vulnerable; SMT vulnerable\n" \
    "spectre_v2:Vulnerable; IBPB: disabled; STIBP: disabled\n"
#define ARM(line) \
    "BOOT_IMAGE=/Image " line "\nArchitecture: aarch64\n" SSB \
    " via prctl\nspectre_v2:Mitigation: CSV2, BHB\n"
#define FREEBSD \
    "vm.pmap.pti: 1\nhw.ibrs_active: 1\nhw.mds_disable_state: " \
    "VERW\nmachdep.mitigations.taa.state: VERW\n"

static void read_machine(const char *text, struct machine *machine)
{
    SCOPED(warnings) warnings = {0};
    struct error err = {0};

    assert_that(paste_read(text, strlen(text), machine, &warnings, &err), "%s", err.message);
}

static char *opened_by(const struct machine *machine, const char *line, const char *base)
{
    SCOPED(strlist) names = {0};

    exposure_list(machine, line, base, &names);
    return strlist_join(&names, " ");
}

TEST(a_line_opens_what_the_kernel_couples_to_its_words)
{
    static const struct {
        const char *machine;
        const char *line;
        const char *opens;
    } cases[] = {
        {X86("6.12.0", "") SKYLAKE, "", ""},
        {X86("6.12.0", "") SKYLAKE, "spectre_v2=retpoline", "retbleed"},
        {X86("6.12.0", "") SKYLAKE, "spectre_v2=retpoline,lfence", "retbleed spectre_v2"},
        {X86("6.12.0", "") SKYLAKE, "retbleed=stuff spectre_v2=retpoline", ""},
        {X86("6.1.0", "") SKYLAKE, "retbleed=stuff spectre_v2=retpoline", "retbleed"},
        {X86("6.12.0", "") SKYLAKE, "mds=off", ""},
        {X86("6.12.0", "") SKYLAKE, "mds=off tsx-async-abort=off", "mds tsx_async_abort"},
        {X86("6.12.0", "") SKYLAKE, "l1d_flush=off", ""},
        {X86("6.12.0", "") SKYLAKE, "l1tf=off", "l1tf"},
        {X86("6.12.0", "") SKYLAKE, "\"pti=off\" -- spectre_v2=off", "meltdown"},
        {X86("6.12.0", "") SKYLAKE, "mitigations=auto,no_user_kernel", ""},
        /* On this kernel, a text with no BHI field was cut short, so BHI may open too. */
        {X86("6.18.0", "") SKYLAKE, "mitigations=auto,no_user_kernel", "meltdown spectre_v2"},
        {X86("6.12.0", "") SKYLAKE, "mitigations=off mitigations=auto", ""},
        {X86("6.12.0", "") EIBRS(LOOP), "spectre_v2=off",
         "indirect_target_selection retbleed spectre_v2"},
        {X86("6.1.0", "") EIBRS(LOOP), "spectre_bhi=vmexit", ""},
        {X86("6.12.0", "") EIBRS(LOOP), "spectre_bhi=vmexit", "spectre_v2"},
        {X86("6.18.0", "") EIBRS(LOOP), "mitigations=auto,no_guest_guest", ""},
        {X86("6.12.0", "spectre_bhi=off") EIBRS("Vulnerable"),
         "spectre_bhi=off spectre_v2_user=off", "spectre_v2"},
        {X86("6.12.0", "") "spectre_v2:Vulnerable: eIBRS with unprivileged eBPF\n",
         "spectre_v2_user=off", "spectre_v2"},
        {X86("6.12.0", "spec_store_bypass_disable=on") SSB "\n", "", "spec_store_bypass"},
        {X86("6.12.0", "") SSB " via prctl\n", "spec_store_bypass_disable=on", ""},
        {X86("6.12.0", "") "mds:Vulnerable: Clear CPU buffers attempted, no microcode; SMT Host "
                           "state unknown\n",
         "mds=off", "mds"},
        {X86("6.12.0",
             "") "/sys/devices/system/cpu/vulnerabilities/new_bug:Mitigation: Something\n",
         "mitigations=off", "new_bug"},
        {"BOOT_IMAGE=/vmlinuz nosmt\nmds:Mitigation: Clear CPU buffers; SMT disabled\n", "", "mds"},
        {ARM(""), "ssbd=force-off nospectre_bhb", "spec_store_bypass spectre_v2"},
        {ARM(""), "spectre_v2=off spec_store_bypass_disable=off", ""},
        {ARM("ssbd=force-on"), "", "spec_store_bypass"},
        {FREEBSD, "hw.ibrs_disable=0", ""},
        {FREEBSD, "hw.ibrs_disable=1", "spectre_v2"},
        {FREEBSD, "hw.mds_disable=0 vm.pmap.pti=0", "mds meltdown tsx_async_abort"},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(machine) machine = {0};
        SCOPED(machine) recorded = {0};

        read_machine(cases[i].machine, &machine);

        OWNED_JSON json_t *document = machine_to_json(&machine);
        machine_from_json(document, &recorded);

        OWNED_MEMORY char *opens = opened_by(&machine, cases[i].line, NULL);
        assert_that(text_equal(opens, cases[i].opens), "'%s' opens '%s' on\n%s", cases[i].line,
                    opens, cases[i].machine);
        assert_made(opened_by(&recorded, cases[i].line, NULL), opens);
    }
}

TEST(dropping_guest_host_turns_bhi_off_for_processes_too)
{
    SCOPED(machine) machine = {0};
    SCOPED(openings) opened = {0};

    read_machine(X86("6.18.0", "") EIBRS(LOOP), &machine);
    exposure_beyond(&machine, "mitigations=auto,no_guest_host", NULL, &opened);
    assert_true(openings_vectors(&opened, "spectre_v2") & USER_KERNEL);
    assert_made(opened_by(&machine, "mitigations=auto,no_guest_host spectre_bhi=on", NULL), "");
}

TEST(the_default_boot_is_predicted_from_one_with_everything_off)
{
    SCOPED(machine) machine = {0};
    SCOPED(machine) booted = {0};

    read_machine(X86("6.12.0", "mitigations=off") ALL_OFF, &machine);
    exposure_predict(&machine, "", &booted);
    assert_made(strlist_join(&booted.mechanisms, " "), "pti verw ibrs rsb-fill");
    assert_made(opened_by(&machine, "mds=off", ""), "mds");
    assert_made(opened_by(&machine, "mds=off", NULL), "");
}

TEST(a_boots_evidence_is_a_machine_and_so_is_anything_else)
{
    OWNED_JSON json_t *evidence = json_pack(
        "{ss ss sb ss s{ss}}", "arch", "x86_64", "kernel", "6.1.0", "smt", false, "boot_words",
        "pti=on", "vulnerabilities", "mds", "Mitigation: Clear CPU buffers; SMT disabled");
    SCOPED(machine) machine = {0};
    SCOPED(machine) nothing = {0};

    machine_from_json(evidence, &machine);
    assert_made(opened_by(&machine, "mds=off tsa=off", NULL), "mds");
    machine_from_json(NULL, &nothing);
    assert_made(opened_by(&nothing, "mitigations=off", NULL), "");
}

TEST(fields_behind_the_ebpf_warning_are_hidden_not_absent)
{
    SCOPED(machine) machine = {0};

    read_machine("spectre_v2:Vulnerable: eIBRS with unprivileged eBPF\n", &machine);
    assert_true(machine_hides(&machine, "bhi-dis") && machine_hides(&machine, "ibpb"));
    assert_false(machine_hides(&machine, "retpoline") || machine_hides(&machine, "eibrs"));
}

TEST(words_replace_what_the_line_says_of_their_parameters)
{
    assert_made(exposure_apply_words("ro nopti mds=off spectre-v2=off spectre_v2_user=on",
                                     "pti=on spectre_v2=ibrs"),
                "mds=off spectre_v2_user=on pti=on spectre_v2=ibrs");
    assert_made(exposure_apply_words("nosmt", ""), "nosmt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_opens_what_the_kernel_couples_to_its_words),
        cmocka_unit_test(dropping_guest_host_turns_bhi_off_for_processes_too),
        cmocka_unit_test(the_default_boot_is_predicted_from_one_with_everything_off),
        cmocka_unit_test(a_boots_evidence_is_a_machine_and_so_is_anything_else),
        cmocka_unit_test(fields_behind_the_ebpf_warning_are_hidden_not_absent),
        cmocka_unit_test(words_replace_what_the_line_says_of_their_parameters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
