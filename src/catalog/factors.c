#include "catalog/factors.h"

#include <linux/prctl.h>

#include "base/text.h"
#include "catalog/mechanisms.h"

#define LEVELS(...) ((const struct level[]){__VA_ARGS__, {0}})

const struct factor catalog_factors[] = {
    {
        .name = "ssbd",
        .summary = "Speculative Store Bypass Disable, for the measured process",
        .switches = SWITCH_TASK | SWITCH_GUEST,
        .proof = PROOF_PRCTL,
        .levels = LEVELS({.name = "off"}, {.name = "one", .workload = "pingpong"},
                         {.name = "on", .protects = true}),
        .control = PR_SPEC_STORE_BYPASS,
        .status_field = "Speculation_Store_Bypass",
        .status_on = LIST("thread mitigated", "thread force mitigated", "globally mitigated"),
        .boot_parameter = "spec_store_bypass_disable",
        .emulated_cpu = "EPYC",
    },
    {
        .name = "ib",
        .summary = "IBPB and STIBP, for the measured process",
        .switches = SWITCH_TASK | SWITCH_GUEST,
        .proof = PROOF_PRCTL,
        .levels = LEVELS({.name = "off"}, {.name = "on", .protects = true}),
        .control = PR_SPEC_INDIRECT_BRANCH,
        .status_field = "SpeculationIndirectBranch",
        .status_on = LIST("conditional disabled", "conditional force disabled", "always disabled"),
        .boot_parameter = "spectre_v2_user",
    },
    {
        .name = "pti",
        .summary = "page-table isolation, against Meltdown",
        .switches = SWITCH_GUEST,
        .proof = PROOF_MECHANISM,
        .levels = LEVELS({.name = "off", .boot = "pti=off"},
                         {.name = "on", .protects = true, .boot = "pti=on"}),
    },
    {
        .name = "retpoline",
        .summary = "retpolines in the kernel, against Spectre v2",
        .switches = SWITCH_GUEST,
        .proof = PROOF_MECHANISM,
        /* Not spectre_v2=on, which forces IBPB and STIBP as well. */
        .levels = LEVELS({.name = "off", .boot = "spectre_v2=off"},
                         {.name = "on", .protects = true, .boot = "spectre_v2=retpoline,generic"}),
    },
    {
        .name = "mitigations",
        .summary = "everything that the kernel turns on by default",
        .switches = SWITCH_GUEST,
        .proof = PROOF_ANY,
        .levels = LEVELS({.name = "off", .boot = "mitigations=off"},
                         {.name = "on", .protects = true, .boot = "mitigations=auto"},
                         {.name = "auto", .protects = true, .boot = "mitigations=auto"}),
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
};

const size_t catalog_factor_count = COUNT(catalog_factors);

static const char *const other_reserved_names[] = {
    "retbleed", "smt", "kernel", "cmdline", "each", "port", "dir",
};

/* The kernel takes '-' and '_' in a parameter's name as the same. */
static const char *const boot_parameters[] = {
    "gather_data_sampling",
    "indirect_target_selection",
    "kpti",
    "kvm.nx_huge_pages",
    "kvm_intel.vmentry_l1d_flush",
    "l1d_flush",
    "l1tf",
    "mds",
    "mitigations",
    "mmio_stale_data",
    "noibpb",
    "noibrs",
    "noinvpcid",
    "nopcid",
    "nopti",
    "nosmt",
    "nospec_store_bypass_disable",
    "nospectre_bhb",
    "nospectre_v1",
    "nospectre_v2",
    "pti",
    "reg_file_data_sampling",
    "retbleed",
    "spec_rstack_overflow",
    "spec_store_bypass_disable",
    "spectre_bhi",
    "spectre_v2",
    "spectre_v2_user",
    "srbds",
    "ssbd",
    "tsa",
    "tsx",
    "tsx_async_abort",
    "vmscape",
    NULL,
};

const struct factor *catalog_factor(const char *name)
{
    for (size_t i = 0; i < COUNT(catalog_factors); i++)
        if (text_equal(catalog_factors[i].name, name))
            return &catalog_factors[i];
    return NULL;
}

const struct level *catalog_level(const struct factor *factor, const char *name)
{
    for (const struct level *level = factor->levels; level->name; level++)
        if (text_equal(level->name, name))
            return level;
    return NULL;
}

void catalog_reserved_names(struct strlist *names)
{
    for (size_t i = 0; i < COUNT(catalog_factors); i++)
        strlist_add_once(names, catalog_factors[i].name);
    for (size_t i = 0; i < catalog_mechanism_count; i++)
        strlist_add_once(names, catalog_mechanisms[i].name);
    for (size_t i = 0; i < COUNT(other_reserved_names); i++)
        strlist_add_once(names, other_reserved_names[i]);
}

void catalog_switch_names(unsigned switches, struct strlist *names)
{
    if (switches & SWITCH_TASK)
        strlist_add(names, "task");
    if (switches & SWITCH_GUEST)
        strlist_add(names, "guest");
}

int64_t catalog_prctl_request(const struct level *level)
{
    /* Off is asked for too, since the state is inherited. */
    return level->protects ? PR_SPEC_DISABLE : PR_SPEC_ENABLE;
}

char *catalog_prctl_refusal(const struct factor *factor, const struct level *level, int64_t state)
{
    if (state < 0)
        return xformat("the kernel does not offer the prctl (%s)", strerror((int)-state));
    if (state == PR_SPEC_NOT_AFFECTED)
        return xstrdup("the kernel says that this CPU is not affected, so nothing can be switched");

    uint64_t bits = (uint64_t)state;
    bool protects = bits & (PR_SPEC_DISABLE | PR_SPEC_FORCE_DISABLE);
    if (protects == level->protects && (!level->workload || bits & PR_SPEC_PRCTL))
        return NULL;
    if (bits & PR_SPEC_FORCE_DISABLE)
        return xstrdup("a parent process or a seccomp filter, as in many containers, has forced "
                       "it on for good");
    if (bits & PR_SPEC_PRCTL)
        return xstrdup("the kernel refused the prctl or ignored it");
    if (protects)
        return xformat("the kernel has it on for every process; a process may choose only under "
                       "%s=prctl",
                       factor->boot_parameter);
    return xformat("the kernel refuses the prctl: the CPU or hypervisor lacks the control, or the "
                   "boot line overrides %s=prctl",
                   factor->boot_parameter);
}

char *catalog_filter_boot_line(const char *line)
{
    SCOPED(strlist) words = {0};
    SCOPED(strlist) kept = {0};

    strlist_split(&words, line, " \t\n");
    /* What follows "--" is for init, not for the kernel. */
    for (size_t i = 0; i < words.count && !text_equal(words.items[i], "--"); i++) {
        OWNED_MEMORY char *name = xmemdup(words.items[i], strcspn(words.items[i], "="));

        for (char *dash = name; (dash = strchr(dash, '-'));)
            *dash = '_';
        if (text_index(boot_parameters, name) >= 0)
            strlist_add(&kept, words.items[i]);
    }
    return strlist_join(&kept, " ");
}
