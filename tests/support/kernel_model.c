#include "support/kernel_model.h"

#include "base/strlist.h"
#include "base/text.h"
#include "catalog/vectors.h"

const char *const bug_files[BUG_COUNT] = {
    [MELTDOWN] = "meltdown",
    [V1] = "spectre_v1",
    [V2] = "spectre_v2",
    [BHI] = "spectre_v2",
    [PBRSB] = "spectre_v2",
    [V2_USER] = "spectre_v2",
    [SSB] = "spec_store_bypass",
    [L1TF] = "l1tf",
    [MDS] = "mds",
    [TAA] = "tsx_async_abort",
    [MMIO] = "mmio_stale_data",
    [RFDS] = "reg_file_data_sampling",
    [SRBDS] = "srbds",
    [GDS] = "gather_data_sampling",
    [ITLB] = "itlb_multihit",
    [RETBLEED] = "retbleed",
    [SRSO] = "spec_rstack_overflow",
    [ITS] = "indirect_target_selection",
    [TSA] = "tsa",
    [VMSCAPE] = "vmscape",
};

struct kernel {
    const struct cpu *cpu;
    int version;
    struct booted *out;
    struct strlist words;
    bool all_off;
    bool auto_nosmt;
    unsigned vectors;
    bool v2_off;
    const char *v2; /* "none", "retpoline", "lfence", "ibrs", "eibrs" or "eibrs,retpoline" */
    const char *retbleed;
    const char *ibpb;
    const char *stibp;
    bool stibp_for_all;
    bool rtm;
    bool clears[BUG_COUNT];
    bool l1tf_flush;
};

static bool eq(const char *left, const char *right)
{
    return text_equal(left, right);
}

static bool bug(const struct kernel *k, enum bug which)
{
    return k->cpu->bugs & 1U << which;
}

static bool has(const struct kernel *k, enum trait trait)
{
    return k->cpu->traits & trait;
}

static bool word(const struct kernel *k, const char *text)
{
    return strlist_has(&k->words, text);
}

/* The value that the kernel acts on: the word's, or else `on` or "off" by the attack vectors. */
static const char *setting(const struct kernel *k, const char *prefix, unsigned vectors,
                           const char *on)
{
    const char *value = "auto";

    for (size_t i = 0; i < k->words.count; i++)
        value = text_after(k->words.items[i], prefix) ?: value;
    if (k->all_off && k->version < 618)
        return "off";
    if (!eq(value, "auto"))
        return value;
    return k->vectors & vectors ? on : "off";
}

static void show(const struct kernel *k, enum bug which, unsigned open, const char *text,
                 const char *suffix)
{
    k->out->open[which] = bug(k, which) ? open : 0;
    buffer_format(&k->out->sysfs, "/sys/devices/system/cpu/vulnerabilities/%s:%s%s\n",
                  bug_files[which], bug(k, which) ? text : "Not affected",
                  bug(k, which) ? suffix : "");
}

static unsigned sibling(const struct kernel *k)
{
    return k->out->smt ? CROSS_THREAD : 0;
}

static void parse_mitigations(struct kernel *k)
{
    static const char *const options[] = {",no_user_kernel", ",no_user_user", ",no_guest_host",
                                          ",no_guest_guest", ",no_cross_thread"};

    k->vectors = ANY_VECTOR;
    for (size_t i = 0; i < k->words.count; i++) {
        const char *value = text_after(k->words.items[i], "mitigations=");
        bool controls = k->version >= 617 && !has(k, ARM);

        if (!value || (k->version < 617 && strstr(value, ",no_")))
            continue;
        k->all_off = eq(value, "off");
        if (!controls) {
            k->auto_nosmt = strstr(value, "nosmt");
            k->vectors = k->all_off ? 0 : ANY_VECTOR;
            continue;
        }
        if (k->all_off)
            k->vectors = 0;
        if (strstr(value, "nosmt"))
            k->vectors |= CROSS_THREAD;
        k->auto_nosmt |= strstr(value, "nosmt") != NULL;
        for (unsigned bit = 0; bit < COUNT(options); bit++)
            if (strstr(value, options[bit]))
                k->vectors &= ~(1U << bit);
        if (!(k->vectors & CROSS_THREAD))
            k->auto_nosmt = false;
    }
}

static void choose_v2(struct kernel *k)
{
    const char *asked =
        word(k, "nospectre_v2") ? "off" : setting(k, "spectre_v2=", ANY_VECTOR, "auto");
    const char *retbleed = setting(k, "retbleed=", TO_KERNEL, "auto");
    bool intel_ibrs = !has(k, AMD) && has(k, SPEC_CTRL);

    k->v2_off =
        word(k, "nospectre_v2") || word(k, "spectre_v2=off") || (k->all_off && k->version < 618);
    if (eq(retbleed, "stuff") && (k->version == 601 || (has(k, AMD) && k->version >= 617)))
        retbleed = k->vectors & TO_KERNEL ? "auto" : "off";
    if (eq(retbleed, "ibpb") && !has(k, SPEC_CTRL))
        retbleed = k->vectors & TO_KERNEL ? "auto" : "off";
    if ((text_after(asked, "eibrs") && !has(k, EIBRS)) || (eq(asked, "ibrs") && !intel_ibrs))
        asked = "auto";

    if (eq(asked, "off") || (eq(asked, "auto") && !(k->vectors & TO_KERNEL)))
        k->v2 = "none";
    else if (!eq(asked, "auto") && !eq(asked, "on"))
        k->v2 = text_after(asked, "retpoline,") ? (strstr(asked, "lfence") ? "lfence" : "retpoline")
                                                : asked;
    else if (has(k, EIBRS))
        k->v2 = "eibrs";
    else if (bug(k, RETBLEED) && intel_ibrs && !eq(retbleed, "off") && !eq(retbleed, "stuff") &&
             (eq(asked, "auto") || k->version < 617))
        k->v2 = "ibrs";
    else
        k->v2 = "retpoline";

    k->retbleed = "none";
    if (!bug(k, RETBLEED) || (eq(retbleed, "off") && (k->version < 617 || has(k, AMD))))
        return;
    if (!has(k, AMD) && strstr(k->v2, "ibrs"))
        k->retbleed = "ibrs";
    else if (eq(retbleed, "stuff") && eq(k->v2, "retpoline"))
        k->retbleed = "stuff";
    else if (has(k, AMD))
        k->retbleed = eq(retbleed, "ibpb") ? "ibpb" : "unret";
    if (has(k, AMD) && !eq(k->retbleed, "stuff") && !has(k, STIBP) && k->auto_nosmt)
        k->out->smt = false;
}

static void choose_v2_user(struct kernel *k)
{
    const char *asked = setting(k, "spectre_v2_user=", USER_USER | GUEST_GUEST, "auto");
    bool thunk = eq(k->retbleed, "unret") || eq(k->retbleed, "ibpb");

    if (word(k, "spectre_v2=on"))
        asked = "on";
    k->ibpb = k->stibp = "disabled";
    if (k->v2_off || eq(asked, "off"))
        return;
    if (has(k, SPEC_CTRL))
        k->ibpb = eq(asked, "on") || strstr(asked, "ibpb") ? "always-on" : "conditional";
    if (!has(k, STIBP) || !has(k, THREADS) || word(k, "nosmt=force") ||
        (eq(asked, "auto") && !(k->vectors & CROSS_THREAD)))
        return;
    k->stibp_for_all = eq(asked, "on") || thunk || has(k, STIBP_ALWAYS_ON);
    k->stibp = !k->stibp_for_all ? "conditional" : eq(asked, "on") ? "forced" : "always-on";
}

static void choose_buffer_clearing(struct kernel *k)
{
    const char *mds = setting(k, "mds=", ANY_DOMAIN, "full");
    const char *taa = setting(k, "tsx_async_abort=", ANY_DOMAIN, "full");
    const char *mmio = setting(k, "mmio_stale_data=", ANY_DOMAIN, "full");
    const char *l1tf = setting(k, "l1tf=", TO_KERNEL, k->auto_nosmt ? "flush,nosmt" : "flush");
    bool rfds = bug(k, RFDS) && !eq(setting(k, "reg_file_data_sampling=", ANY_DOMAIN, "on"), "off");

    k->rtm = bug(k, TAA) &&
             !(has(k, TSX_CTRL) &&
               (word(k, "tsx=off") || (has(k, TSX_OFF_BY_DEFAULT) && !word(k, "tsx=on"))));

    bool verw = (bug(k, MDS) && !eq(mds, "off")) || (k->rtm && !eq(taa, "off")) ||
                (bug(k, MMIO) && !eq(mmio, "off") && (bug(k, MDS) || k->rtm)) ||
                (rfds && has(k, MICROCODE));
    k->clears[MDS] = bug(k, MDS) && verw;
    k->clears[TAA] = k->rtm && verw;
    k->clears[MMIO] = bug(k, MMIO) && (verw || !eq(mmio, "off"));
    k->clears[RFDS] = verw || rfds;
    if (k->auto_nosmt && k->version < 617)
        l1tf = "flush,nosmt";
    k->l1tf_flush = !eq(l1tf, "off");
    if ((k->clears[MDS] && (k->auto_nosmt || strstr(mds, "nosmt"))) ||
        ((k->clears[TAA] || k->clears[MMIO]) && k->auto_nosmt) ||
        (bug(k, L1TF) && (strstr(l1tf, "nosmt") || strstr(l1tf, "full"))))
        k->out->smt = false;
}

static const char *choose_bhi(const struct kernel *k)
{
    const char *by_default = k->vectors & USER_KERNEL ? "on" : "vmexit";
    const char *asked =
        setting(k, "spectre_bhi=", k->version < 703 ? GUEST_HOST : TO_KERNEL, by_default);

    if (!bug(k, BHI))
        return "Not affected";
    if (strstr(k->v2, "retpoline") && !has(k, RRSBA))
        return "Retpoline";
    if (k->v2_off || eq(asked, "off")) {
        k->out->open[BHI] = TO_KERNEL;
        return "Vulnerable";
    }
    if (has(k, BHI_CTRL))
        return "BHI_DIS_S";
    if (!eq(asked, "vmexit") || k->version == 601)
        return "SW loop, KVM: SW loop";
    k->out->open[BHI] = USER_KERNEL;
    return "Vulnerable, KVM: SW loop";
}

static bool has_implicit_stibp(const struct kernel *k)
{
    return text_after(k->v2, "eibrs") && !has(k, AMD);
}

static void show_v2(const struct kernel *k)
{
    static const char *const modes[] = {"none",  "lfence",          "retpoline", "ibrs",
                                        "eibrs", "eibrs,retpoline", NULL};
    static const char *const texts[] = {"Vulnerable",
                                        "Vulnerable: LFENCE",
                                        "Mitigation: Retpolines",
                                        "Mitigation: IBRS",
                                        "Mitigation: Enhanced / Automatic IBRS",
                                        "Mitigation: Enhanced / Automatic IBRS + Retpolines"};
    int mode = text_index(modes, k->v2);
    SCOPED(buffer) fields = {0};

    if (has(k, SPEC_CTRL))
        buffer_format(&fields, "; IBPB: %s", k->ibpb);
    if (!has_implicit_stibp(k) && (k->out->smt || !eq(k->stibp, "conditional")))
        buffer_format(&fields, "; STIBP: %s", k->stibp);
    buffer_format(&fields, "%s; PBRSB-eIBRS: %s; BHI: %s",
                  mode >= 1 && mode <= 3 ? "; RSB filling" : "",
                  !bug(k, PBRSB) ? "Not affected"
                  : mode         ? "SW sequence"
                                 : "Vulnerable",
                  choose_bhi(k));
    k->out->open[PBRSB] = bug(k, PBRSB) && !mode ? GUEST_HOST : 0;
    k->out->open[V2_USER] = eq(k->ibpb, "disabled") ? USER_USER | GUEST_GUEST : 0;
    if (eq(k->stibp, "disabled") && !has_implicit_stibp(k))
        k->out->open[V2_USER] |= sibling(k);
    if (eq(k->v2, "eibrs") && has(k, UNPRIVILEGED_EBPF))
        show(k, V2, TO_KERNEL, "Vulnerable: eIBRS with unprivileged eBPF", "");
    else
        show(k, V2, mode < 2 ? TO_KERNEL : 0, texts[mode], buffer_text(&fields));
}

static void show_retbleed(const struct kernel *k)
{
    const char *smt = !k->out->smt       ? "; SMT disabled"
                      : k->stibp_for_all ? "; SMT enabled with STIBP protection"
                                         : "; SMT vulnerable";
    /* The false report that commit 930f2361fe54 fixed. */
    bool lies = k->version == 617 && !has(k, AMD) && has(k, SPEC_CTRL) &&
                eq(setting(k, "retbleed=", TO_KERNEL, "auto"), "auto");

    if (eq(k->retbleed, "none"))
        show(k, RETBLEED, TO_KERNEL | sibling(k), lies ? "Mitigation: IBRS" : "Vulnerable", "");
    else if (eq(k->retbleed, "ibrs"))
        show(k, RETBLEED, 0, eq(k->v2, "ibrs") ? "Mitigation: IBRS" : "Mitigation: Enhanced IBRS",
             "");
    else if (eq(k->retbleed, "stuff"))
        show(k, RETBLEED, 0, "Mitigation: Stuffing", "");
    else
        show(k, RETBLEED, k->stibp_for_all ? 0 : sibling(k),
             eq(k->retbleed, "ibpb") ? "Mitigation: IBPB" : "Mitigation: untrained return thunk",
             smt);
}

static void show_its(const struct kernel *k)
{
    const char *asked = setting(k, "indirect_target_selection=", TO_KERNEL, "on");

    if (eq(k->retbleed, "stuff"))
        show(k, ITS, 0, "Mitigation: Retpolines, Stuffing RSB", "");
    else if (eq(asked, "off") || eq(k->v2, "none") || eq(k->v2, "lfence"))
        show(k, ITS, has(k, ITS_NATIVE_ONLY) ? USER_KERNEL : TO_KERNEL, "Vulnerable", "");
    else if (eq(asked, "vmexit") && has(k, ITS_NATIVE_ONLY))
        show(k, ITS, USER_KERNEL, "Mitigation: Vulnerable, KVM: Not affected", "");
    else
        show(k, ITS, 0, "Mitigation: Aligned branch/return thunks", "");
}

static void show_buffer_clearing(const struct kernel *k)
{
    const char *smt = has(k, GUEST) ? "; SMT Host state unknown"
                      : k->out->smt ? "; SMT vulnerable"
                                    : "; SMT disabled";
    unsigned threads = has(k, GUEST) ? CROSS_THREAD : sibling(k);

    for (enum bug which = MDS; which <= MMIO; which++) {
        if (which == TAA && !k->rtm)
            show(k, which, 0, "Mitigation: TSX disabled", "");
        else if (!k->clears[which])
            show(k, which, ANY_DOMAIN | threads, "Vulnerable", which == MDS ? smt : "");
        else if (!has(k, MICROCODE))
            show(k, which, ANY_DOMAIN | threads,
                 "Vulnerable: Clear CPU buffers attempted, no microcode", smt);
        else
            show(k, which, threads, "Mitigation: Clear CPU buffers", smt);
    }
    if (k->clears[RFDS] && has(k, MICROCODE))
        show(k, RFDS, 0, "Mitigation: Clear Register File", "");
    else
        show(k, RFDS, ANY_DOMAIN, k->clears[RFDS] ? "Vulnerable: No microcode" : "Vulnerable", "");
}

static void show_kvm(const struct kernel *k)
{
    bool splits = !word(k, "kvm.nx_huge_pages=off") && !k->all_off;
    const char *vmx = !k->l1tf_flush
                          ? (k->out->smt ? "; VMX: vulnerable" : "; VMX: vulnerable, SMT disabled")
                      : k->out->smt ? "; VMX: conditional cache flushes, SMT vulnerable"
                                    : "; VMX: conditional cache flushes, SMT disabled";

    if (has(k, GUEST)) {
        show(k, L1TF, 0, "Mitigation: PTE Inversion", "");
        show(k, ITLB, 0, "KVM: Mitigation: VMX unsupported", "");
        return;
    }
    show(k, L1TF, !k->l1tf_flush || k->out->smt ? FROM_GUEST : 0, "Mitigation: PTE Inversion",
         has(k, KVM_LOADED) ? vmx : "");
    show(k, ITLB, splits ? 0 : GUEST_HOST,
         !has(k, KVM_LOADED) ? "KVM: Mitigation: VMX disabled"
         : splits            ? "KVM: Mitigation: Split huge pages"
                             : "KVM: Vulnerable",
         "");
}

static void show_microcode_fix(const struct kernel *k, enum bug which, const char *asked,
                               unsigned open)
{
    if (has(k, GUEST))
        show(k, which, open, "Unknown: Dependent on hypervisor status", "");
    else if (!has(k, MICROCODE) && eq(asked, "force"))
        show(k, which, 0, "Mitigation: AVX disabled, no microcode", "");
    else if (!has(k, MICROCODE))
        show(k, which, open, "Vulnerable: No microcode", "");
    else if (eq(asked, "off"))
        show(k, which, open, "Vulnerable", "");
    else
        show(k, which, 0, "Mitigation: Microcode", "");
}

static void show_srso(const struct kernel *k)
{
    bool immune = has(k, SRSO_USER_KERNEL_NO);
    unsigned kernel = immune ? GUEST_HOST : TO_KERNEL;
    const char *asked = setting(k, "spec_rstack_overflow=", kernel | USER_USER | GUEST_GUEST,
                                k->vectors & kernel ? "safe-ret" : "microcode");

    if (eq(asked, "off"))
        show(k, SRSO, kernel | USER_USER | GUEST_GUEST, "Vulnerable", "");
    else if (!has(k, MICROCODE) && eq(asked, "safe-ret") && !immune)
        show(k, SRSO, USER_USER | GUEST_GUEST,
             k->version == 601 ? "Mitigation: safe RET" : "Vulnerable: Safe RET", ", no microcode");
    else if (!has(k, MICROCODE))
        show(k, SRSO, kernel | USER_USER | GUEST_GUEST,
             k->version == 601 ? "Vulnerable, no microcode" : "Vulnerable: No microcode", "");
    else if (bug(k, RETBLEED) && (!has(k, THREADS) || word(k, "nosmt=force")))
        show(k, SRSO, 0, "Mitigation: SMT disabled", "");
    else if (eq(asked, "ibpb") || eq(k->retbleed, "ibpb"))
        show(k, SRSO, 0, "Mitigation: IBPB", "");
    else if (eq(asked, "microcode"))
        show(k, SRSO, kernel,
             k->version == 601 ? "Mitigation: microcode" : "Vulnerable: Microcode, no safe RET",
             "");
    else if (immune || eq(asked, "ibpb-vmexit"))
        show(k, SRSO, kernel & USER_KERNEL, "Mitigation: IBPB on VMEXIT only", "");
    else
        show(k, SRSO, 0, k->version == 601 ? "Mitigation: safe RET" : "Mitigation: Safe RET", "");
}

static void show_tsa(const struct kernel *k)
{
    const char *by_default = !(k->vectors & FROM_GUEST) ? "user"
                             : k->vectors & FROM_USER   ? "on"
                                                        : "vm";
    const char *asked = setting(k, "tsa=", ANY_DOMAIN, by_default);

    if (eq(asked, "off"))
        show(k, TSA, ANY_DOMAIN, "Vulnerable", "");
    else if (!has(k, MICROCODE))
        show(k, TSA, ANY_DOMAIN,
             k->version < 617 ? "Vulnerable: Clear CPU buffers attempted, no microcode"
                              : "Vulnerable: No microcode",
             "");
    else if (eq(asked, "on"))
        show(k, TSA, 0, "Mitigation: Clear CPU buffers", "");
    else
        show(k, TSA, eq(asked, "vm") ? FROM_USER : FROM_GUEST, "Mitigation: Clear CPU buffers",
             eq(asked, "vm") ? ": VM" : ": user/kernel boundary");
}

static void show_switch(const struct kernel *k, enum bug which, bool on, unsigned vectors,
                        const char *text)
{
    show(k, which, on ? 0 : vectors, on ? text : "Vulnerable", "");
}

static void boot_x86(struct kernel *k)
{
    const char *ssb = setting(k, "spec_store_bypass_disable=", USER_USER, "prctl");
    bool swapgs = k->vectors & USER_KERNEL && !word(k, "nospectre_v1");
    /* Of two values, the later one counts. */
    bool forces_pti = word(k, "pti=on") &&
                      (!word(k, "pti=off") ||
                       strlist_find(&k->words, "pti=off") < strlist_find(&k->words, "pti=on"));
    bool pti =
        (forces_pti && k->version != 612) || !eq(setting(k, "pti=", USER_KERNEL, "on"), "off");

    k->out->smt &= !word(k, "nosmt") && !word(k, "nosmt=force");
    choose_v2(k);
    choose_v2_user(k);
    choose_buffer_clearing(k);
    show_v2(k);
    show_retbleed(k);
    show_its(k);
    show_buffer_clearing(k);
    show_kvm(k);
    show_srso(k);
    show_tsa(k);
    show_microcode_fix(k, GDS, setting(k, "gather_data_sampling=", ANY_VECTOR, "on"),
                       ANY_DOMAIN | sibling(k));
    show_microcode_fix(k, SRBDS, setting(k, "srbds=", ANY_DOMAIN, "on"), ANY_DOMAIN);
    show_switch(k, MELTDOWN, pti && !word(k, "nopti"), USER_KERNEL, "Mitigation: PTI");
    show(k, V1, swapgs ? 0 : USER_KERNEL,
         swapgs ? "Mitigation: usercopy/swapgs barriers and __user pointer sanitization"
                : "Vulnerable: __user pointer sanitization and usercopy barriers only; no swapgs "
                  "barriers",
         "");
    if (eq(ssb, "off") || !has(k, SPEC_CTRL))
        show(k, SSB, USER_USER, "Vulnerable", "");
    else
        show(k, SSB, 0, "Mitigation: Speculative Store Bypass disabled",
             eq(ssb, "on")        ? ""
             : eq(ssb, "seccomp") ? " via prctl and seccomp"
                                  : " via prctl");
    show_switch(k, VMSCAPE,
                has(k, SPEC_CTRL) && !eq(setting(k, "vmscape=", GUEST_HOST, "ibpb"), "off"),
                GUEST_HOST, "Mitigation: IBPB before exit to userspace");
    if (bug(k, VMSCAPE) && k->out->smt && !k->stibp_for_all && !has_implicit_stibp(k))
        k->out->open[VMSCAPE] = GUEST_HOST;
}

static void boot_arm64(const struct kernel *k)
{
    bool v2 = has(k, CSV2) || (has(k, MICROCODE) && !k->all_off && !word(k, "nospectre_v2"));
    bool bhb = v2 && !k->all_off && !word(k, "nospectre_bhb");

    show_switch(k, MELTDOWN, !word(k, "kpti=0") && (word(k, "kpti=1") || !k->all_off), USER_KERNEL,
                "Mitigation: PTI");
    show(k, V1, 0, "Mitigation: __user pointer sanitization", "");
    show(k, V2, v2 ? 0 : ANY_DOMAIN,
         !v2            ? "Vulnerable"
         : has(k, CSV2) ? "Mitigation: CSV2"
                        : "Mitigation: Branch predictor hardening",
         !v2   ? ""
         : bhb ? ", BHB"
               : ", but not BHB");
    k->out->open[BHI] = bhb ? 0 : TO_KERNEL;
    show_switch(k, SSB, has(k, MICROCODE) && !k->all_off && !word(k, "ssbd=force-off"), ANY_DOMAIN,
                "Mitigation: Speculative Store Bypass disabled via prctl");
    show(k, MDS, 0, "", "");
}

void kernel_boot(const struct cpu *cpu, int version, const char *line, struct booted *booted)
{
    struct kernel k = {.cpu = cpu, .version = version, .out = booted};

    *booted = (struct booted){.smt = cpu->traits & THREADS};
    strlist_split(&k.words, line, " ");
    parse_mitigations(&k);
    if (has(&k, ARM))
        boot_arm64(&k);
    else
        boot_x86(&k);
    strlist_clear(&k.words);
}

void booted_clear(struct booted *booted)
{
    buffer_clear(&booted->sysfs);
}
