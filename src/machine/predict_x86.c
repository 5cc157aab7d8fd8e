/*
 * Which mitigations Linux selects on x86, and how it words them. It follows the behaviour of
 * arch/x86/kernel/cpu/bugs.c; tests/slow/advice.bats compares it with real kernels.
 */
#include "base/buffer.h"
#include "base/text.h"
#include "machine/predict.h"

#define V2 "spectre_v2"
#define SRSO "spec_rstack_overflow"
#define ITS "indirect_target_selection"
#define GDS "gather_data_sampling"
#define TAA "tsx_async_abort"
#define MMIO "mmio_stale_data"
#define RFDS "reg_file_data_sampling"

#define PRCTL_DEFAULT_SINCE LINUX(5, 16)
#define STUFFING_SINCE LINUX(6, 2)
#define BHI_VMEXIT_SINCE LINUX(6, 11)
#define SINGLE_OPTION_WINS_SINCE LINUX(6, 18)
/* Until commit 3457b3bcd344, no_guest_host turned BHI off. The first version seen with the fix: */
#define BHI_FOLLOWS_USER_KERNEL_SINCE LINUX(7, 3)

enum branches {
    BRANCHES_PLAIN,
    BRANCHES_RETPOLINE,
    BRANCHES_LFENCE
};
enum returns {
    RETURNS_PLAIN,
    RETURNS_UNRET,
    RETURNS_IBPB,
    RETURNS_STUFF,
    RETURNS_IBRS
};
enum task_mode {
    TASKS_NONE,
    TASKS_THAT_ASK,
    TASKS_ALL,
    TASKS_FORCED
};

struct x86 {
    struct selection *selection;
    const struct machine *machine;
    const struct boot_options *options;
    bool by_vectors;
    bool amd;
    bool guest;
    bool v2_disabled; /* by name, which takes more along than dropping its vectors */
    bool ibrs;
    bool eibrs;
    enum branches branches;
    enum returns returns;
    enum task_mode ibpb;
    enum task_mode stibp;
};

static bool is(const char *value, const char *text)
{
    return text_equal(value, text);
}

static bool affected(const struct x86 *x86, const char *name)
{
    return machine_is_affected(x86->machine, name);
}

static bool says(const struct x86 *x86, const char *name, const char *field)
{
    return machine_says(x86->machine, name, field);
}

static bool guess(const struct x86 *x86, enum guess which)
{
    return selection_guess(x86->selection, which);
}

static bool has(const struct x86 *x86, enum cpu_feature feature)
{
    enum answer known = machine_has(x86->machine, feature);

    if (known != ANSWER_UNKNOWN)
        return known == ANSWER_YES;
    if (feature == CPU_EIBRS)
        return guess(x86, GUESS_EIBRS);
    if (feature == CPU_SRSO_USER_KERNEL_NO)
        return guess(x86, GUESS_RARE_MODEL);
    return !guess(x86, GUESS_OLD_MICROCODE);
}

static bool has_microcode(const struct x86 *x86, const char *name)
{
    const struct vulnerability *one = machine_find(x86->machine, name);

    if (!affected(x86, name) || says(x86, name, "no microcode") || says(x86, name, "No microcode"))
        return false;
    if ((one->state == STATE_MITIGATED && !says(x86, name, "TSX disabled")) ||
        says(x86, name, "Microcode") || says(x86, name, "microcode"))
        return true;
    return is(name, "mds") ? has(x86, CPU_MD_CLEAR) : !guess(x86, GUESS_OLD_MICROCODE);
}

/* A parameter's value, or "". On all but recent kernels, mitigations=off overrules it. */
static const char *option(const struct x86 *x86, const char *name, const char *const *choices)
{
    if (x86->options->off && x86->selection->version < SINGLE_OPTION_WINS_SINCE)
        return "";
    return boot_options_choice(x86->options, name, choices);
}

/* The same, for those of which older kernels look only at the last value, valid or not. */
static const char *last_option(const struct x86 *x86, const char *name, const char *const *choices)
{
    const char *value =
        option(x86, name, x86->selection->version < SINGLE_OPTION_WINS_SINCE ? NULL : choices);

    return text_index(choices, value) >= 0 && !is(value, "auto") ? value : "";
}

static bool wanted(const struct x86 *x86, const char *value, unsigned vectors)
{
    return *value ? !is(value, "off") : (x86->options->vectors & vectors) != 0;
}

static void report(const struct x86 *x86, const char *name, const char *text)
{
    selection_report(x86->selection, name, "%s", text);
}

static void select_meltdown(const struct x86 *x86)
{
    const char *value = boot_options_choice(x86->options, "pti", LIST("on", "off", "auto"));
    unsigned version = x86->selection->version;
    bool overruled = x86->options->off && version >= LINUX(6, 7) && !x86->by_vectors;
    bool pti = is(value, "on") ? !overruled
                               : !is(value, "off") && affected(x86, "meltdown") &&
                                     x86->options->vectors & USER_KERNEL;

    if (says(x86, "meltdown", "(XEN PV detected"))
        return;
    /* Versions differ on whether pti=on outvotes nopti. */
    x86->selection->pti = pti && !boot_options_has(x86->options, "nopti");
    report(x86, "meltdown", x86->selection->pti ? "Mitigation: PTI" : "Vulnerable");
}

static void select_spectre_v1(const struct x86 *x86)
{
    bool on =
        x86->options->vectors & USER_KERNEL && !boot_options_has(x86->options, "nospectre_v1");

    /* An older kernel has no swapgs barriers to switch. */
    if (!affected(x86, "spectre_v1") ||
        (!machine_find(x86->machine, "spectre_v1")->meaning.has_field[SUBISSUE_SWAPGS] && on))
        return;
    report(x86, "spectre_v1",
           on ? "Mitigation: usercopy/swapgs barriers and __user pointer sanitization"
              : "Vulnerable: __user pointer sanitization and usercopy barriers only; no swapgs "
                "barriers");
}

/* retbleed= takes a list, in which the last mode counts. */
static const char *retbleed_option(const struct x86 *x86, bool *nosmt)
{
    static const char *const modes[] = {"off", "auto", "unret", "ibpb", "stuff", NULL};
    const char *mode = "";

    for (size_t i = 0; *option(x86, "retbleed", NULL) && i < x86->options->words.count; i++) {
        SCOPED(strlist) parts = {0};

        strlist_split(&parts, text_after(x86->options->words.items[i], "retbleed=") ?: "", ",");
        *nosmt |= strlist_has(&parts, "nosmt");
        for (size_t at = 0; at < parts.count; at++) {
            int found = text_index(modes, parts.items[at]);

            if (found >= 0 &&
                (!is(modes[found], "stuff") || x86->selection->version >= STUFFING_SINCE))
                mode = modes[found];
        }
    }
    if (is(mode, "auto") || (is(mode, "ibpb") && !has(x86, CPU_IBPB)) ||
        (is(mode, "stuff") && x86->amd && x86->by_vectors))
        return "";
    return mode;
}

static const char *spectre_v2_option(const struct x86 *x86)
{
    const char *value =
        last_option(x86, V2,
                    LIST("off", "on", "auto", "retpoline", "retpoline,generic", "retpoline,lfence",
                         "retpoline,amd", "eibrs", "eibrs,lfence", "eibrs,retpoline", "ibrs"));

    if (boot_options_has(x86->options, "nospectre_v2") ||
        (x86->options->off && x86->selection->version < SINGLE_OPTION_WINS_SINCE))
        return "off";
    if ((text_after(value, "eibrs") && !has(x86, CPU_EIBRS)) ||
        (is(value, "ibrs") && (x86->amd || !has(x86, CPU_IBRS))))
        return "";
    return value;
}

static void select_branches(struct x86 *x86, const char *value, const char *retbleed)
{
    bool automatic = !*value || is(value, "on");

    x86->v2_disabled = is(value, "off");
    if (!wanted(x86, value, TO_KERNEL))
        return;
    x86->eibrs = automatic ? has(x86, CPU_EIBRS) : text_after(value, "eibrs") != NULL;
    x86->ibrs =
        is(value, "ibrs") ||
        (automatic && !x86->eibrs && !x86->amd && affected(x86, "retbleed") &&
         !is(retbleed, "off") && !is(retbleed, "stuff") &&
         !(is(value, "on") && x86->selection->version >= LINUX(6, 16)) && has(x86, CPU_IBRS));
    if (strstr(value, "lfence") || strstr(value, "amd"))
        x86->branches = BRANCHES_LFENCE;
    else if (strstr(value, "retpoline") || (!x86->eibrs && !x86->ibrs))
        x86->branches = BRANCHES_RETPOLINE;
}

static bool can_stuff(const struct x86 *x86)
{
    return x86->branches == BRANCHES_RETPOLINE && x86->selection->version >= STUFFING_SINCE;
}

static void select_returns(struct x86 *x86, const char *value, bool nosmt)
{
    bool on = wanted(x86, value, TO_KERNEL);

    if (!affected(x86, "retbleed"))
        return;
    if (!x86->amd && (x86->ibrs || x86->eibrs) && (on || x86->by_vectors))
        x86->returns = RETURNS_IBRS;
    else if (is(value, "stuff") && can_stuff(x86) && !x86->eibrs)
        x86->returns = RETURNS_STUFF;
    else if (x86->amd && on)
        x86->returns = is(value, "ibpb") ? RETURNS_IBPB : RETURNS_UNRET;
    if (x86->amd && x86->selection->version >= LINUX(6, 16) &&
        is(option(x86, SRSO, NULL), "ibpb") && has_microcode(x86, SRSO))
        x86->returns = RETURNS_IBPB;
    if ((x86->returns == RETURNS_UNRET || x86->returns == RETURNS_IBPB) &&
        (nosmt || x86->options->auto_nosmt) && !has(x86, CPU_STIBP))
        x86->selection->smt = false;
}

static void select_its(struct x86 *x86)
{
    const char *value = option(x86, ITS, LIST("off", "on", "force", "vmexit", "stuff"));
    bool stuffs = x86->returns == RETURNS_STUFF || (is(value, "stuff") && can_stuff(x86));

    if (!affected(x86, ITS))
        return;
    if (x86->returns != RETURNS_STUFF &&
        (!wanted(x86, value, TO_KERNEL) || x86->branches == BRANCHES_LFENCE ||
         (x86->branches == BRANCHES_PLAIN && !x86->ibrs && !x86->eibrs))) {
        report(x86, ITS, "Vulnerable");
    } else if (stuffs) {
        report(x86, ITS, "Mitigation: Retpolines, Stuffing RSB");
        if (x86->returns == RETURNS_PLAIN)
            x86->returns = RETURNS_STUFF;
    } else if (is(value, "vmexit") &&
               (says(x86, ITS, "KVM: Not affected") || !guess(x86, GUESS_RARE_MODEL))) {
        report(x86, ITS, "Mitigation: Vulnerable, KVM: Not affected");
    } else {
        report(x86, ITS, "Mitigation: Aligned branch/return thunks");
    }
}

/* Zen 3 and later ask the kernel to leave STIBP on. */
static bool prefers_stibp_always(const struct x86 *x86)
{
    if (!x86->amd || says(x86, V2, "STIBP: conditional"))
        return false;
    if (affected(x86, "retbleed"))
        return says(x86, V2, "STIBP: always-on") &&
               says(x86, "retbleed", "SMT disabled") ==
                   says(x86, "retbleed", "SMT enabled with STIBP protection");
    return says(x86, V2, "STIBP: always-on") || !guess(x86, GUESS_RARE_MODEL);
}

static void select_between_tasks(struct x86 *x86, const char *spectre_v2)
{
    const char *value =
        last_option(x86, "spectre_v2_user",
                    LIST("off", "on", "auto", "prctl", "prctl,ibpb", "seccomp", "seccomp,ibpb"));
    bool forced = is(spectre_v2, "on") || is(value, "on");

    if (x86->v2_disabled || (!forced && !wanted(x86, value, USER_USER | GUEST_GUEST)))
        return;
    if (has(x86, CPU_IBPB) && !boot_options_has(x86->options, "noibpb"))
        x86->ibpb = forced || strstr(value, "ibpb") ? TASKS_ALL : TASKS_THAT_ASK;
    if ((x86->eibrs && !x86->amd) || (!forced && !wanted(x86, value, CROSS_THREAD)) ||
        !has(x86, CPU_STIBP))
        return;
    if (forced)
        x86->stibp = TASKS_FORCED;
    else if (x86->returns == RETURNS_UNRET || x86->returns == RETURNS_IBPB ||
             prefers_stibp_always(x86))
        x86->stibp = TASKS_ALL;
    else
        x86->stibp = TASKS_THAT_ASK;
}

static const char *select_bhi(const struct x86 *x86)
{
    const struct meaning *now = &machine_find(x86->machine, V2)->meaning;
    unsigned version = x86->selection->version;
    const char *value =
        option(x86, "spectre_bhi",
               version >= BHI_VMEXIT_SINCE ? LIST("off", "on", "vmexit") : LIST("off", "on"));
    bool on = wanted(x86, value, version >= BHI_FOLLOWS_USER_KERNEL_SINCE ? TO_KERNEL : GUEST_HOST);
    bool only_guests = *value ? is(value, "vmexit") : !(x86->options->vectors & USER_KERNEL);
    /* BHI_DIS_S came with Alder Lake, which has none of these. */
    bool older = says(x86, V2, "KVM: SW loop") || affected(x86, "retbleed") || affected(x86, GDS) ||
                 affected(x86, ITS) || affected(x86, "mds");

    /* Every kernel with attack vectors has the field, so a text without it was cut short. */
    if (!now->has_field[SUBISSUE_BHI] && !now->hides_fields && !x86->by_vectors)
        return "";
    if (says(x86, V2, "BHI: Not affected") || x86->amd)
        return "; BHI: Not affected";
    /* Retpolines suffice unless the CPU predicts returns from the branch history. */
    if (x86->branches == BRANCHES_RETPOLINE &&
        (says(x86, V2, "BHI: Retpoline") || !guess(x86, GUESS_RARE_MODEL)))
        return "; BHI: Retpoline";
    if (!on || x86->v2_disabled)
        return "; BHI: Vulnerable";
    if (says(x86, V2, "BHI: BHI_DIS_S") || (!older && !guess(x86, GUESS_OLD_MICROCODE)))
        return "; BHI: BHI_DIS_S";
    return only_guests ? "; BHI: Vulnerable, KVM: SW loop" : "; BHI: SW loop, KVM: SW loop";
}

static void add_kernel_defence(const struct x86 *x86, struct buffer *text)
{
    bool ebpf = affected(x86, V2) && machine_find(x86->machine, V2)->meaning.hides_fields;

    /* Unlike the kernel's, these two warnings are followed by the other fields. */
    if (x86->eibrs && ebpf && x86->branches == BRANCHES_PLAIN)
        buffer_add_text(text, "Vulnerable: eIBRS with unprivileged eBPF");
    else if (x86->eibrs && ebpf && x86->branches == BRANCHES_LFENCE && x86->selection->smt)
        buffer_add_text(text, "Vulnerable: eIBRS+LFENCE with unprivileged eBPF and SMT");
    else if (x86->eibrs)
        buffer_format(text, "Mitigation: Enhanced / Automatic IBRS%s",
                      LIST("", " + Retpolines", " + LFENCE")[x86->branches]);
    else if (x86->ibrs && !boot_options_has(x86->options, "noibrs"))
        buffer_add_text(text, "Mitigation: IBRS");
    else
        buffer_add_text(text, LIST("Vulnerable", "Mitigation: Retpolines",
                                   "Vulnerable: LFENCE")[x86->branches]);
}

static void report_spectre_v2(const struct x86 *x86)
{
    bool defended = x86->ibrs || x86->eibrs || x86->branches != BRANCHES_PLAIN;
    SCOPED(buffer) text = {0};

    if (!affected(x86, V2))
        return;
    add_kernel_defence(x86, &text);
    if (has(x86, CPU_IBPB))
        buffer_format(&text, "; IBPB: %s", LIST("disabled", "conditional", "always-on")[x86->ibpb]);
    if (!(x86->eibrs && !x86->amd) && (x86->selection->smt || x86->stibp != TASKS_THAT_ASK))
        buffer_format(&text, "; STIBP: %s",
                      LIST("disabled", "conditional", "always-on", "forced")[x86->stibp]);
    if (defended && !x86->eibrs)
        buffer_add_text(&text, "; RSB filling");
    if (says(x86, V2, "PBRSB-eIBRS: Not affected"))
        buffer_add_text(&text, "; PBRSB-eIBRS: Not affected");
    else if (machine_find(x86->machine, V2)->meaning.has_field[SUBISSUE_PBRSB])
        buffer_format(&text, "; PBRSB-eIBRS: %s", defended ? "SW sequence" : "Vulnerable");
    buffer_add_text(&text, select_bhi(x86));
    if (defended && says(x86, V2, "vulnerable module loaded"))
        buffer_add_text(&text, " - vulnerable module loaded");
    report(x86, V2, buffer_text(&text));
}

static void report_retbleed(const struct x86 *x86)
{
    const char *smt = x86->stibp >= TASKS_ALL ? "enabled with STIBP protection" : "vulnerable";

    if (x86->returns == RETURNS_UNRET || x86->returns == RETURNS_IBPB)
        selection_report(x86->selection, "retbleed", "Mitigation: %s; SMT %s",
                         x86->returns == RETURNS_IBPB ? "IBPB" : "untrained return thunk",
                         x86->selection->smt ? smt : "disabled");
    else if (x86->returns == RETURNS_IBRS)
        report(x86, "retbleed", x86->eibrs ? "Mitigation: Enhanced IBRS" : "Mitigation: IBRS");
    else
        report(x86, "retbleed",
               x86->returns == RETURNS_STUFF ? "Mitigation: Stuffing" : "Vulnerable");
}

static void select_store_bypass(const struct x86 *x86)
{
    const char *value = last_option(x86, "spec_store_bypass_disable",
                                    LIST("off", "on", "auto", "prctl", "seccomp"));
    bool seccomp = *value ? is(value, "seccomp") : x86->selection->version < PRCTL_DEFAULT_SINCE;

    if (!wanted(x86, value, USER_USER) ||
        boot_options_has(x86->options, "nospec_store_bypass_disable") || !has(x86, CPU_SSBD))
        report(x86, "spec_store_bypass", "Vulnerable");
    else
        selection_report(x86->selection, "spec_store_bypass",
                         "Mitigation: Speculative Store Bypass disabled%s%s",
                         is(value, "on") ? "" : " via prctl", seccomp ? " and seccomp" : "");
}

/* Without tsx=, the kernel's build decides. */
static bool tsx_is_on(const struct x86 *x86)
{
    const char *value = boot_options_last(x86->options, "tsx");
    bool on_now = !says(x86, TAA, "TSX disabled");

    if (!affected(x86, TAA))
        return false;
    if (is(value, "on"))
        return on_now || !guess(x86, GUESS_RARE_MODEL);
    /* Only newer microcode can turn TSX off, and only on some models. */
    if (*value)
        return on_now && !guess(x86, GUESS_RARE_MODEL);
    if (strstr(x86->machine->boot_params, "tsx="))
        return !guess(x86, GUESS_RARE_MODEL);
    return on_now || (!x86->machine->boot_known && guess(x86, GUESS_RARE_MODEL));
}

static const char *const sharing_verw[] = {"mds", TAA, MMIO, RFDS};
enum {
    VERW_MDS,
    VERW_TAA,
    VERW_MMIO,
    VERW_RFDS
};

/* Once one of the four has VERW run on return to user space, the others' =off is overruled. */
static void select_verw(const struct x86 *x86, bool tsx, bool *on)
{
    bool nosmt[COUNT(sharing_verw)];

    for (size_t i = 0; i < COUNT(sharing_verw); i++) {
        const char *value =
            option(x86, sharing_verw[i],
                   i == VERW_RFDS ? LIST("off", "on") : LIST("off", "full", "full,nosmt"));

        on[i] = affected(x86, sharing_verw[i]) && wanted(x86, value, ANY_DOMAIN);
        nosmt[i] = i != VERW_RFDS && (x86->options->auto_nosmt || is(value, "full,nosmt"));
    }

    bool applies[] = {affected(x86, "mds"), tsx,
                      affected(x86, MMIO) && !says(x86, MMIO, "No mitigations"),
                      affected(x86, RFDS)};
    bool shared = on[VERW_MDS] || (on[VERW_TAA] && tsx) ||
                  (on[VERW_MMIO] && applies[VERW_MMIO] && (applies[VERW_MDS] || tsx)) ||
                  (on[VERW_RFDS] && has_microcode(x86, RFDS));
    nosmt[VERW_MDS] &= !says(x86, "mds", "SMT mitigated");
    for (size_t i = 0; i < COUNT(sharing_verw); i++) {
        on[i] = applies[i] && (on[i] || shared);
        x86->selection->smt &= !(on[i] && nosmt[i]);
    }
}

static void report_verw(const struct x86 *x86, bool tsx, const bool *on)
{
    for (size_t i = 0; i < VERW_RFDS; i++) {
        const char *name = sharing_verw[i];
        const char *smt = on[i] && says(x86, name, "SMT mitigated") ? "mitigated" : "vulnerable";
        const char *state = "Vulnerable";

        if (on[i])
            state = has_microcode(x86, name)
                        ? "Mitigation: Clear CPU buffers"
                        : "Vulnerable: Clear CPU buffers attempted, no microcode";
        if (says(x86, name, "No mitigations"))
            report(x86, name, "Unknown: No mitigations");
        else if (i == VERW_TAA && !tsx)
            report(x86, name, "Mitigation: TSX disabled");
        else if (!on[i] && i != VERW_MDS)
            report(x86, name, state);
        else
            selection_report(x86->selection, name, "%s; SMT %s", state,
                             x86->guest            ? "Host state unknown"
                             : x86->selection->smt ? smt
                                                   : "disabled");
    }
    if (on[VERW_RFDS])
        report(x86, RFDS,
               has_microcode(x86, RFDS) ? "Mitigation: Clear Register File"
                                        : "Vulnerable: No microcode");
    else
        report(x86, RFDS, "Vulnerable");
}

/* Returns whether KVM flushes the L1 cache. l1d_flush= is another flush, between tasks. */
static bool select_l1tf(const struct x86 *x86)
{
    const char *value = option(
        x86, "l1tf", LIST("off", "flush", "flush,nowarn", "flush,nosmt", "full", "full,force"));
    const char *kvm = boot_options_choice(x86->options, "kvm_intel.vmentry_l1d_flush",
                                          LIST("never", "cond", "always"));

    if (x86->options->auto_nosmt &&
        (!x86->by_vectors || (!*value && wanted(x86, value, TO_KERNEL))))
        value = "flush,nosmt";
    if (affected(x86, "l1tf") && (is(value, "flush,nosmt") || text_after(value, "full")))
        x86->selection->smt = false;
    return *kvm ? !is(kvm, "never") : wanted(x86, value, TO_KERNEL);
}

/* The kernel shows the state for guests only once KVM is loaded. This does wherever it can be. */
static void report_kvm(const struct x86 *x86, bool flushes)
{
    const char *split = boot_options_last(x86->options, "kvm.nx_huge_pages");
    bool hosts = !x86->guest || x86->machine->can_host_guests ||
                 (affected(x86, "l1tf") &&
                  machine_find(x86->machine, "l1tf")->meaning.has_field[SUBISSUE_VMX]);

    if (says(x86, "l1tf", "VMX: EPT disabled") || says(x86, "l1tf", "VMX: flush not necessary") ||
        !hosts ||
        (affected(x86, "l1tf") && machine_find(x86->machine, "l1tf")->state != STATE_MITIGATED))
        report(x86, "l1tf", affected(x86, "l1tf") ? machine_find(x86->machine, "l1tf")->raw : "");
    else
        selection_report(x86->selection, "l1tf", "Mitigation: PTE Inversion; VMX: %s, SMT %s",
                         flushes ? "conditional cache flushes" : "vulnerable",
                         x86->selection->smt ? "vulnerable" : "disabled");
    if (says(x86, "itlb_multihit", "VMX unsupported"))
        report(x86, "itlb_multihit", "KVM: Mitigation: VMX unsupported");
    else if (!*split || is(split, "auto")
                 ? x86->options->off
                 : text_index(LIST("force", "on", "1", "y", "Y"), split) < 0)
        report(x86, "itlb_multihit", "KVM: Vulnerable");
    else
        report(x86, "itlb_multihit", "KVM: Mitigation: Split huge pages");
}

static void select_gds(const struct x86 *x86)
{
    const char *value = option(x86, GDS, LIST("off", "force"));

    if (x86->guest)
        report(x86, GDS, "Unknown: Dependent on hypervisor status");
    else if (says(x86, GDS, "Microcode (locked)"))
        report(x86, GDS, "Mitigation: Microcode (locked)");
    else if (!has_microcode(x86, GDS))
        report(x86, GDS,
               is(value, "force") ? "Mitigation: AVX disabled, no microcode"
                                  : "Vulnerable: No microcode");
    else
        report(x86, GDS, wanted(x86, value, ANY_VECTOR) ? "Mitigation: Microcode" : "Vulnerable");
}

static void select_srbds(const struct x86 *x86, bool tsx)
{
    bool by_default = x86->options->vectors & ANY_DOMAIN;

    if (x86->by_vectors && !by_default)
        report(x86, "srbds", "Vulnerable");
    else if (says(x86, "srbds", "TSX disabled") && !tsx)
        report(x86, "srbds", "Mitigation: TSX disabled");
    else if (x86->guest)
        report(x86, "srbds", "Unknown: Dependent on hypervisor status");
    else if (!has_microcode(x86, "srbds"))
        report(x86, "srbds", "Vulnerable: No microcode");
    else
        report(x86, "srbds",
               by_default && !is(boot_options_last(x86->options, "srbds"), "off")
                   ? "Mitigation: Microcode"
                   : "Vulnerable");
}

static const char *default_srso(const struct x86 *x86)
{
    unsigned vectors = x86->options->vectors;

    if (vectors & GUEST_HOST || (vectors & USER_KERNEL && !has(x86, CPU_SRSO_USER_KERNEL_NO)))
        return "safe-ret";
    return vectors & (USER_USER | GUEST_GUEST) ? "microcode" : "off";
}

static const char *select_srso(const struct x86 *x86)
{
    const char *value =
        option(x86, SRSO, LIST("off", "microcode", "safe-ret", "ibpb", "ibpb-vmexit"));
    bool microcode = has_microcode(x86, SRSO);

    value = *value ? value : default_srso(x86);
    if (is(value, "off"))
        return "Vulnerable";
    /* Zen 1 and 2 need nothing where SMT cannot be turned on at all. */
    if (says(x86, SRSO, "SMT disabled") && !x86->selection->smt &&
        (boot_options_has(x86->options, "nosmt=force") ||
         !strstr(x86->machine->boot_params, "nosmt=force")))
        return "Mitigation: SMT disabled";
    if (is(value, "safe-ret") && !(microcode && x86->returns == RETURNS_IBPB) &&
        (says(x86, SRSO, "Safe RET") || says(x86, SRSO, "safe RET") ||
         !has(x86, CPU_SRSO_USER_KERNEL_NO)))
        return microcode ? "Mitigation: Safe RET" : "Vulnerable: Safe RET, no microcode";
    if (!microcode)
        return "Vulnerable: No microcode";
    if (is(value, "ibpb") || x86->returns == RETURNS_IBPB)
        return "Mitigation: IBPB";
    if (is(value, "microcode"))
        return "Vulnerable: Microcode, no safe RET";
    return says(x86, SRSO, "Reduced Speculation") ? "Mitigation: Reduced Speculation"
                                                  : "Mitigation: IBPB on VMEXIT only";
}

static const char *select_tsa(const struct x86 *x86)
{
    const char *value = option(x86, "tsa", LIST("off", "on", "user", "vm"));
    bool users = wanted(x86, value, FROM_USER) && !is(value, "vm");
    bool guests = wanted(x86, value, FROM_GUEST) && !is(value, "user");

    if (!users && !guests)
        return "Vulnerable";
    if (!has_microcode(x86, "tsa"))
        return says(x86, "tsa", "No microcode")
                   ? "Vulnerable: No microcode"
                   : "Vulnerable: Clear CPU buffers attempted, no microcode";
    if (users && guests)
        return "Mitigation: Clear CPU buffers";
    return users ? "Mitigation: Clear CPU buffers: user/kernel boundary"
                 : "Mitigation: Clear CPU buffers: VM";
}

static const char *select_vmscape(const struct x86 *x86)
{
    const char *value = option(x86, "vmscape", LIST("off", "ibpb", "force"));

    if (!wanted(x86, is(value, "force") ? "" : value, GUEST_HOST) || !has(x86, CPU_IBPB))
        return "Vulnerable";
    return "Mitigation: IBPB before exit to userspace";
}

void predict_x86(struct selection *selection)
{
    const struct machine *machine = selection->machine;
    enum answer amd = machine_is_amd(machine);
    struct x86 x86 = {
        .selection = selection,
        .machine = machine,
        .options = &selection->options,
        .by_vectors = selection->version >= ATTACK_VECTORS_SINCE,
        .amd = amd == ANSWER_UNKNOWN ? selection_guess(selection, GUESS_AMD) : amd == ANSWER_YES,
        .guest = machine_is_guest(machine),
    };
    bool retbleed_nosmt = false;
    const char *retbleed = retbleed_option(&x86, &retbleed_nosmt);
    const char *spectre_v2 = spectre_v2_option(&x86);
    bool tsx = tsx_is_on(&x86);
    bool verw[COUNT(sharing_verw)];

    select_branches(&x86, spectre_v2, retbleed);
    select_returns(&x86, retbleed, retbleed_nosmt);
    select_its(&x86);
    select_between_tasks(&x86, spectre_v2);
    select_verw(&x86, tsx, verw);

    bool flushes = select_l1tf(&x86);
    /* Nothing below turns SMT off, so the texts that depend on it can be written. */
    report_spectre_v2(&x86);
    report_retbleed(&x86);
    report_verw(&x86, tsx, verw);
    report_kvm(&x86, flushes);
    select_meltdown(&x86);
    select_spectre_v1(&x86);
    select_store_bypass(&x86);
    select_gds(&x86);
    select_srbds(&x86, tsx);
    if (affected(&x86, SRSO))
        report(&x86, SRSO, select_srso(&x86));
    report(&x86, "tsa", select_tsa(&x86));
    report(&x86, "vmscape", select_vmscape(&x86));
}
