#include "catalog/mechanisms.h"

#include "base/text.h"

const char *const catalog_state_names[] = {
    [STATE_NOT_AFFECTED] = "not-affected",
    [STATE_MITIGATED] = "mitigated",
    [STATE_VULNERABLE] = "vulnerable",
    [STATE_UNKNOWN] = "unknown",
    NULL,
};

const struct mechanism catalog_mechanisms[] = {
    {"pti", "switches page tables on every kernel entry and exit"},
    {"verw", "clears CPU buffers on every return to user space"},
    {"retpoline", "replaces the kernel's indirect branches"},
    {"lfence", "fences the kernel's indirect branches"},
    {"ibrs", "restricts branch prediction in the kernel"},
    {"eibrs", "keeps branch predictions apart by privilege, in hardware"},
    {"ibpb", "flushes the branch predictor between tasks or on kernel entry"},
    {"stibp", "keeps sibling threads' branch predictions apart"},
    {"ssbd", "keeps loads from bypassing earlier stores"},
    {"rsb-fill", "refills the return stack on every context switch"},
    {"safe-ret", "sends the kernel's returns through a thunk, against SRSO"},
    {"unret", "sends the kernel's returns through a thunk, against Retbleed"},
    {"call-depth", "tracks call depth in the kernel and refills the return stack"},
    {"bhb-clear", "clears the branch history on every system call"},
    {"bhi-dis", "keeps user branch history out of the kernel, in hardware"},
    {"its", "moves the kernel's indirect branches and returns to aligned thunks"},
    {"bp-harden", "invalidates the branch predictor on context switches"},
    {"l1d-flush", "flushes the L1 data cache on entry to a virtual machine"},
    {"gds-microcode", "slows vector gathers"},
    {"srbds-microcode", "slows RDRAND and RDSEED"},
    {"nx-huge-pages", "splits virtual machines' executable huge pages"},
};

const size_t catalog_mechanism_count = COUNT(catalog_mechanisms);

enum when {
    ALWAYS,
    CONDITIONAL, /* only for tasks that opt in, or on entry to a virtual machine */
};

/* A field of a vulnerability's text, matched whole. A closing '*' stands for any rest. */
static const struct wording {
    const char *vulnerability;
    const char *field;
    const char *mechanism;
    enum when when;
} wordings[] = {
    {"meltdown", "PTI", "pti", ALWAYS},
    {"spectre_v2", "Retpoline*", "retpoline", ALWAYS},
    {"spectre_v2", "Full generic retpoline", "retpoline", ALWAYS},
    {"spectre_v2", "Full retpoline", "retpoline", ALWAYS},
    {"spectre_v2", "Minimal generic ASM retpoline", "retpoline", ALWAYS},
    {"spectre_v2", "LFENCE", "lfence", ALWAYS},
    {"spectre_v2", "Full AMD retpoline", "lfence", ALWAYS},
    {"spectre_v2", "Minimal AMD ASM retpoline", "lfence", ALWAYS},
    {"spectre_v2", "IBRS", "ibrs", ALWAYS},
    {"spectre_v2", "IBRS (*", "ibrs", ALWAYS},
    {"spectre_v2", "Enhanced IBRS", "eibrs", ALWAYS},
    {"spectre_v2", "Enhanced / Automatic IBRS", "eibrs", ALWAYS},
    {"spectre_v2", "eIBRS*", "eibrs", ALWAYS},
    {"spectre_v2", "eIBRS+LFENCE*", "lfence", ALWAYS},
    {"spectre_v2", "IBPB", "ibpb", ALWAYS},
    {"spectre_v2", "IBPB: always-on", "ibpb", ALWAYS},
    {"spectre_v2", "IBPB: conditional", "ibpb", CONDITIONAL},
    {"spectre_v2", "STIBP", "stibp", ALWAYS},
    {"spectre_v2", "STIBP: forced", "stibp", ALWAYS},
    {"spectre_v2", "STIBP: always-on", "stibp", ALWAYS},
    {"spectre_v2", "STIBP: conditional", "stibp", CONDITIONAL},
    {"spectre_v2", "RSB filling", "rsb-fill", ALWAYS},
    {"spectre_v2", "BHI: SW loop", "bhb-clear", ALWAYS},
    {"spectre_v2", "KVM: SW loop", "bhb-clear", CONDITIONAL},
    {"spectre_v2", "BHI: BHI_DIS_S", "bhi-dis", ALWAYS},
    {"spectre_v2", "Branch predictor hardening", "bp-harden", ALWAYS},
    {"spectre_v2", "BHB", "bhb-clear", ALWAYS},
    {"spec_store_bypass", "Speculative Store Bypass disabled", "ssbd", ALWAYS},
    {"spec_store_bypass", "Speculative Store Bypass disabled via*", "ssbd", CONDITIONAL},
    {"l1tf", "VMX: cache flushes", "l1d-flush", CONDITIONAL},
    {"l1tf", "VMX: conditional cache flushes", "l1d-flush", CONDITIONAL},
    {"mds", "Clear CPU buffers*", "verw", ALWAYS},
    {"tsx_async_abort", "Clear CPU buffers*", "verw", ALWAYS},
    /* Alone it clears only on idle and VM entry. With the others, they name it. */
    {"mmio_stale_data", "Clear CPU buffers*", "verw", CONDITIONAL},
    {"reg_file_data_sampling", "Clear Register File", "verw", ALWAYS},
    {"tsa", "Clear CPU buffers", "verw", ALWAYS},
    {"tsa", "Clear CPU buffers attempted", "verw", ALWAYS},
    {"tsa", "Clear CPU buffers: user*", "verw", ALWAYS},
    {"tsa", "Clear CPU buffers: VM", "verw", CONDITIONAL},
    {"retbleed", "untrained return thunk*", "unret", ALWAYS},
    {"retbleed", "IBPB", "ibpb", ALWAYS},
    {"retbleed", "IBRS", "ibrs", ALWAYS},
    {"retbleed", "Enhanced IBRS", "eibrs", ALWAYS},
    {"retbleed", "Stuffing", "call-depth", ALWAYS},
    {"spec_rstack_overflow", "Safe RET", "safe-ret", ALWAYS},
    {"spec_rstack_overflow", "safe RET", "safe-ret", ALWAYS},
    {"spec_rstack_overflow", "IBPB", "ibpb", ALWAYS},
    {"spec_rstack_overflow", "IBPB on VMEXIT only", "ibpb", CONDITIONAL},
    {"indirect_target_selection", "Aligned branch/return thunks", "its", ALWAYS},
    {"indirect_target_selection", "Stuffing RSB", "call-depth", ALWAYS},
    {"vmscape", "IBPB*", "ibpb", CONDITIONAL},
    {"gather_data_sampling", "Microcode*", "gds-microcode", ALWAYS},
    {"srbds", "Microcode", "srbds-microcode", ALWAYS},
    {"itlb_multihit", "Split huge pages", "nx-huge-pages", CONDITIONAL},
};

/* The first that fits. */
static const struct {
    const char *start;
    enum state state;
} leads[] = {
    {"Not affected", STATE_NOT_AFFECTED},
    {"Mitigation: Vulnerable", STATE_VULNERABLE},
    /* Linux 6.1's words for states that later kernels call vulnerable. */
    {"Mitigation: safe RET, no microcode", STATE_VULNERABLE},
    {"Mitigation: microcode", STATE_VULNERABLE},
    {"Mitigation", STATE_MITIGATED},
    {"Vulnerable", STATE_VULNERABLE},
    {"Processor vulnerable", STATE_VULNERABLE},
};

static const char *const exposures_named[] = {
    "SMT vulnerable", "SMT Host state unknown",  "VMX: vulnerable",          "BHI: Vulnerable",
    "but not BHB",    "PBRSB-eIBRS: Vulnerable", "vulnerable module loaded",
};

static const char *skip(const char *text, const char *prefix)
{
    return text_after(text, prefix) ?: text;
}

enum state catalog_state(const char *raw)
{
    for (size_t i = 0; i < COUNT(leads); i++)
        if (text_after(skip(raw, "KVM: "), leads[i].start))
            return leads[i].state;
    return STATE_UNKNOWN;
}

void catalog_exposures(const char *raw, struct strlist *exposures)
{
    for (size_t i = 0; i < COUNT(exposures_named); i++)
        if (strstr(raw, exposures_named[i]))
            strlist_add(exposures, exposures_named[i]);
}

const struct mechanism *catalog_mechanism(const char *name)
{
    for (size_t i = 0; i < COUNT(catalog_mechanisms); i++)
        if (text_equal(catalog_mechanisms[i].name, name))
            return &catalog_mechanisms[i];
    return NULL;
}

static bool field_matches(const char *field, const char *pattern)
{
    size_t length = strlen(pattern);

    return pattern[length - 1] == '*' ? strncmp(field, pattern, length - 1) == 0
                                      : text_equal(field, pattern);
}

static void split_fields(const char *raw, struct strlist *fields)
{
    OWNED_MEMORY char *text =
        xstrdup(skip(skip(skip(raw, "KVM: "), "Mitigation: "), "Vulnerable: "));

    for (char *at = text; *at; at++)
        if (text_after(at, " + ") || text_after(at, " - "))
            at[1] = ';';
    strlist_split(fields, text, ";,");
    for (size_t i = 0; i < fields->count; i++)
        text_trim(fields->items[i]);
}

void catalog_mechanisms_in(const char *vulnerability, const char *raw, struct strlist *always,
                           struct strlist *conditional)
{
    SCOPED(strlist) fields = {0};

    split_fields(raw, &fields);
    for (const struct wording *row = wordings; row < wordings + COUNT(wordings); row++)
        for (size_t i = 0; i < fields.count && text_equal(row->vulnerability, vulnerability); i++)
            if (field_matches(fields.items[i], row->field))
                strlist_add_once(row->when == ALWAYS ? always : conditional, row->mechanism);
}
