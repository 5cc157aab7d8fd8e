/* Common affected CPUs, to ask about exposure where the real one is unknown, as in an import. */
#include "machine/exposure.h"

#define CLEARS "Mitigation: Clear CPU buffers; SMT vulnerable"
#define ON_X86 \
    "spectre_v1", "Mitigation: usercopy/swapgs barriers and __user pointer sanitization", \
        "spec_store_bypass", "Mitigation: Speculative Store Bypass disabled via prctl", "vmscape", \
        "Mitigation: IBPB before exit to userspace"

/* What Linux 6.12 says of each by default, as pairs of a file and its text. */
static const struct {
    const char *arch;
    const char *cpu;
    const char *const *states;
} machines[] = {
    {"x86_64", "Intel Skylake",
     LIST(ON_X86, "meltdown", "Mitigation: PTI", "l1tf",
          "Mitigation: PTE Inversion; VMX: conditional cache flushes, SMT vulnerable", "mds",
          CLEARS, "tsx_async_abort", CLEARS, "mmio_stale_data", CLEARS, "itlb_multihit",
          "KVM: Mitigation: Split huge pages", "srbds", "Mitigation: Microcode",
          "gather_data_sampling", "Mitigation: Microcode", "retbleed", "Mitigation: IBRS",
          "spectre_v2",
          ("Mitigation: IBRS; IBPB: conditional; STIBP: conditional; RSB filling; "
           "PBRSB-eIBRS: Not affected; BHI: Not affected"))},
    {"x86_64", "Intel Ice Lake",
     LIST(ON_X86, "indirect_target_selection", "Mitigation: Aligned branch/return thunks",
          "gather_data_sampling", "Mitigation: Microcode", "spectre_v2",
          ("Mitigation: Enhanced / Automatic IBRS; IBPB: conditional; PBRSB-eIBRS: SW sequence; "
           "BHI: SW loop, KVM: SW loop"))},
    {"x86_64", "Intel Alder Lake",
     LIST(ON_X86, "reg_file_data_sampling", "Mitigation: Clear Register File", "spectre_v2",
          ("Mitigation: Enhanced / Automatic IBRS; IBPB: conditional; PBRSB-eIBRS: SW sequence; "
           "BHI: BHI_DIS_S"))},
    {"x86_64", "AMD Zen 2",
     LIST(ON_X86, "retbleed",
          "Mitigation: untrained return thunk; SMT enabled with STIBP protection",
          "spec_rstack_overflow", "Mitigation: Safe RET", "spectre_v2",
          ("Mitigation: Retpolines; IBPB: conditional; STIBP: always-on; RSB filling; "
           "PBRSB-eIBRS: Not affected; BHI: Not affected"))},
    {"x86_64", "AMD Zen 3",
     LIST(ON_X86, "tsa", "Mitigation: Clear CPU buffers", "spec_rstack_overflow",
          "Mitigation: Safe RET", "spectre_v2",
          ("Mitigation: Retpolines; IBPB: conditional; STIBP: always-on; RSB filling; "
           "PBRSB-eIBRS: Not affected; BHI: Not affected"))},
    {"aarch64", "Cortex-A75",
     LIST("meltdown", "Mitigation: PTI", "spectre_v2",
          "Mitigation: Branch predictor hardening, BHB", "spec_store_bypass",
          "Mitigation: Speculative Store Bypass disabled via prctl")},
};

static void describe(size_t index, struct machine *machine)
{
    OWNED_JSON json_t *object = json_pack(
        "{ss ss ss ss sb sb s{}}", "arch", machines[index].arch, "cpu", machines[index].cpu,
        "kernel", "6.12", "boot_words", "", "smt", true, "virtual", false, "vulnerabilities");

    for (const char *const *pair = machines[index].states; *pair; pair += 2)
        json_object_set_new(json_object_get(object, "vulnerabilities"), pair[0],
                            json_string(pair[1]));
    machine_from_json(object, machine);
}

unsigned typical_exposure(unsigned arch, enum answer is_amd, const char *line, const char *base,
                          struct strlist *names)
{
    unsigned vectors = 0;

    for (size_t i = 0; i < COUNT(machines); i++) {
        SCOPED(machine) machine = {0};

        if (!(catalog_arch(machines[i].arch) & arch))
            continue;
        describe(i, &machine);
        if (is_amd == ANSWER_UNKNOWN || machine_is_amd(&machine) == is_amd)
            vectors |= exposure_list(&machine, line, base, names);
    }
    strlist_sort(names);
    return vectors;
}
