/* The factors that are not in a mechanism's row. tests/unit/catalog.c checks them all. */
#include "catalog/rows.h"
#include "platform/speculation.h"

#define AUTO .boot = "mitigations=auto", .boot_arm64 = "mitigations=auto"
/* On arm64, KASLR keeps KPTI on under mitigations=off. */
#define ALL_OFF .boot = "mitigations=off", .boot_arm64 = "mitigations=off kpti=0"

const struct factor catalog_process_factors[] = {
    {
        .name = "ssbd",
        .summary = "Speculative Store Bypass Disable, for the measured process or for all",
        .switches = SWITCH_TASK | SWITCH_KNOB | SWITCH_BOOT,
        .proof = PROOF_PRCTL,
        .only_on_request = true,
        .levels =
            LEVELS({OFF}, {.name = "one", .workload = "pingpong"}, {ON},
                   {.name = "none",
                    .boot = "spec_store_bypass_disable=off",
                    .boot_arm64 = "ssbd=force-off"},
                   {PROTECTED("all"), .boot = "spec_store_bypass_disable=on",
                    .boot_arm64 = "ssbd=force-on"},
                   {KNOB("0", false)}, {KNOB("1", true)}, {KNOB("2", false)}, {KNOB("3", false)}),
        .off_alone = "spec_store_bypass_disable=off",
        .emulated_void = NO_SPECULATION,
        .control = PR_SPEC_STORE_BYPASS,
        .status_field = "Speculation_Store_Bypass",
        .status_on = LIST("thread mitigated", "thread force mitigated", "globally mitigated"),
        .prctl_word = "spec_store_bypass_disable=prctl",
        .emulated_cpu = "EPYC",
    },
    {
        .name = "ib",
        .title = "IBPB with STIBP",
        .summary = "IBPB and STIBP, for the measured process",
        .switches = SWITCH_TASK | SWITCH_GUEST,
        .proof = PROOF_PRCTL,
        .only_on_request = true,
        .levels = LEVELS({OFF}, {ON}),
        .emulated_void = NO_SPECULATION,
        .control = PR_SPEC_INDIRECT_BRANCH,
        .status_field = "SpeculationIndirectBranch",
        .status_on = LIST("conditional disabled", "conditional force disabled", "always disabled"),
        .prctl_word = "spectre_v2_user=prctl",
        .emulated_cpu = "EPYC-Milan",
    },
    {
        .name = "l1d-flush",
        .summary = "flushes the L1 data cache whenever the measured process is switched out",
        .switches = SWITCH_TASK | SWITCH_BOOT,
        .proof = PROOF_PRCTL,
        .only_on_request = true,
        .levels = LEVELS({OFF, .enable_protects = true}, {ON, .enable_protects = true}),
        .emulated_void = "an emulated CPU has no cache",
        .control = PR_SPEC_L1D_FLUSH,
        .prctl_word = "l1d_flush=on",
        .prctl_needs_word = true,
        .fatal_with_smt = true,
        .guards = "snoop_l1d_sampling",
    },
    {0},
};

const struct factor catalog_other_factors[] = {
    {
        .name = "retbleed",
        .title = "Retbleed mitigation",
        .summary = "the defence against Retbleed",
        .switches = SWITCH_BOOT,
        .proof = PROOF_VULNERABILITY,
        .levels =
            LEVELS({OFF, .boot = "retbleed=off"}, {ON, .boot = "retbleed=auto"},
                   {PROTECTED("unret"), .boot = "retbleed=unret", .runs = "unret"},
                   {PROTECTED("ibpb"), .boot = "retbleed=ibpb", .runs = "ibpb"},
                   {PROTECTED("stuff"), .boot = "retbleed=stuff " RETPOLINE, .runs = "call-depth"}),
        .only_if_affected = true,
        .needs =
            "a 64-bit kernel on an affected CPU. IBRS mitigates Retbleed even with retbleed=off",
    },
    {
        .name = "smt",
        .summary = "SMT (Hyper-Threading); turning it off is what protects",
        .switches = SWITCH_KNOB | SWITCH_BOOT,
        .proof = PROOF_SMT,
        .only_on_request = true,
        .levels = LEVELS({.name = "on", .boot = ""}, {PROTECTED("off"), .boot = "nosmt"}),
        .usual = LIST("on", "off"),
        .needs_siblings = true,
        .needs = "a CPU with two threads per core, and a kernel of 4.19 or later",
        .emulated_void = "an emulated core's threads are two threads of the host, so the result "
                         "would only show the cost of halving the guest's CPUs",
    },
    {
        .name = "mitigations",
        .summary = "all of the kernel's default mitigations, or those for some attack vectors",
        .switches = SWITCH_BOOT,
        .proof = PROOF_ANY,
        .is_group = true,
        /* Levels with attack vectors or nosmt are parsed: see catalog/boot_parameters.h. */
        .levels = LEVELS({OFF, ALL_OFF}, {ON, AUTO}, {PROTECTED("auto"), AUTO}),
        .needs = "an affected CPU and a kernel of 5.2 or later; attack vectors need 6.17",
    },
    {
        .name = "each",
        .summary = "all off, all on, and each mitigation off in turn, ranked by cost",
        .switches = SWITCH_BOOT,
        .proof = PROOF_EACH,
        .is_group = true,
        .levels = LEVELS({.name = "all-off", ALL_OFF}, {PROTECTED("all-on"), AUTO}),
        .usual = LIST("all-off", "all-on"),
        .needs = "an affected CPU and a kernel of 5.2 or later",
    },
    {
        .name = "kernel",
        .summary = "kernels of your choice",
        .switches = SWITCH_BOOT,
        .proof = PROOF_KERNEL,
        .levels = (const struct level[]){{0}},
    },
    {
        .name = "guest-cpu",
        .summary = "the CPU model that a guest sees, which decides its mitigations",
        .switches = SWITCH_GUEST,
        .proof = PROOF_GUEST_CPU,
        .levels = (const struct level[]){{0}},
    },
    {
        .name = "cmdline",
        .summary = "boot parameters of your choice",
        .switches = SWITCH_BOOT,
        .proof = PROOF_CMDLINE,
        .levels = LEVELS({.name = "default", .boot = "", .boot_arm64 = ""}),
    },
    {
        .name = "allocator",
        .summary = "the memory allocator, by preloading",
        .switches = SWITCH_TASK | SWITCH_GUEST,
        .proof = PROOF_MAPS,
        .levels = LEVELS({.name = "glibc"}, {.name = "jemalloc"}, {.name = "tcmalloc"},
                         {.name = "mimalloc"}),
        .usual = LIST("glibc", "jemalloc"),
        .takes_paths = true,
    },
    {0},
};
