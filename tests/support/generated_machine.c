#include "support/generated_machine.h"

#include "base/text.h"
#include "paste/paste.h"

#define B(name) (1U << (name))
#define COMMON (B(V1) | B(V2) | B(SSB))
#define X86 (COMMON | B(VMSCAPE))
#define BEFORE_2019 (X86 | B(MELTDOWN) | B(L1TF) | B(MDS) | B(ITLB))
#define CURRENT (SPEC_CTRL | STIBP | MICROCODE)

static const struct cpu cpus[] = {
    {"Intel Haswell", BEFORE_2019 | B(SRBDS), CURRENT},
    {"Intel Skylake", BEFORE_2019 | B(TAA) | B(MMIO) | B(RETBLEED) | B(GDS), CURRENT},
    {"Intel Cascade Lake",
     X86 | B(TAA) | B(MMIO) | B(RETBLEED) | B(GDS) | B(ITLB) | B(BHI) | B(PBRSB) | B(ITS),
     CURRENT | EIBRS | TSX_CTRL | RRSBA},
    {"Intel Ice Lake", X86 | B(MMIO) | B(GDS) | B(BHI) | B(PBRSB) | B(ITS),
     CURRENT | EIBRS | ITS_NATIVE_ONLY},
    {"Intel Alder Lake", X86 | B(RFDS) | B(BHI) | B(PBRSB), CURRENT | EIBRS | BHI_CTRL},
    {"Intel Sapphire Rapids", X86 | B(BHI) | B(PBRSB), CURRENT | EIBRS | BHI_CTRL},
    {"AMD Zen 1", X86 | B(RETBLEED) | B(SRSO), AMD | SPEC_CTRL | MICROCODE},
    {"AMD Zen 2", X86 | B(RETBLEED) | B(SRSO), AMD | CURRENT},
    {"AMD Zen 3", X86 | B(SRSO) | B(TSA), AMD | CURRENT | STIBP_ALWAYS_ON},
    {"AMD Zen 4", X86 | B(SRSO) | B(TSA), AMD | CURRENT | STIBP_ALWAYS_ON | EIBRS},
    {"AMD Zen 5", X86 | B(SRSO), AMD | CURRENT | STIBP_ALWAYS_ON | EIBRS | SRSO_USER_KERNEL_NO},
    {"Cortex-A75", COMMON | B(MELTDOWN), ARM | MICROCODE},
    {"Neoverse-N1", COMMON, ARM | MICROCODE | CSV2},
};

/* A line takes at most one word from each row. */
static const char *const parameters[] = {
    "nosmt nosmt=force",
    "pti=on pti=off nopti",
    "nospectre_v1",
    ("spectre_v2=off spectre_v2=on spectre_v2=retpoline,generic spectre_v2=retpoline,lfence "
     "spectre_v2=ibrs spectre_v2=eibrs spectre_v2=eibrs,retpoline nospectre_v2"),
    "spectre_v2_user=off spectre_v2_user=on spectre_v2_user=prctl spectre_v2_user=prctl,ibpb",
    "spectre_bhi=off spectre_bhi=on spectre_bhi=vmexit",
    "retbleed=off retbleed=ibpb retbleed=stuff",
    "spec_store_bypass_disable=off spec_store_bypass_disable=on spec_store_bypass_disable=seccomp",
    ("spec_rstack_overflow=off spec_rstack_overflow=microcode spec_rstack_overflow=ibpb-vmexit "
     "spec_rstack_overflow=safe-ret"),
    "mds=off mds=full,nosmt",
    "tsx_async_abort=off",
    "mmio_stale_data=off",
    "reg_file_data_sampling=off",
    "tsx=on tsx=off",
    "l1tf=off l1tf=full",
    "l1d_flush=on",
    "kvm.nx_huge_pages=off",
    "gather_data_sampling=off gather_data_sampling=force",
    "srbds=off",
    "indirect_target_selection=off indirect_target_selection=vmexit",
    "tsa=off tsa=user tsa=vm",
    "vmscape=off",
    "kpti=0 kpti=1",
    "ssbd=force-off ssbd=force-on",
    "nospectre_bhb",
};

struct random dice;

bool one_in(size_t count)
{
    return random_below(&dice, count) == 0;
}

struct subject make_subject(void)
{
    static const int versions[] = {601, 612, 617, 618, 703};
    struct subject subject = {.cpu = cpus[random_below(&dice, COUNT(cpus))]};
    unsigned *traits = &subject.cpu.traits;

    /* Linux 6.1 does not list Zen 5 as affected by SRSO. */
    subject.version = versions[random_below(&dice, COUNT(versions))];
    if (subject.version == 601 && *traits & SRSO_USER_KERNEL_NO)
        subject.cpu.bugs &= ~B(SRSO);
    subject.shows_flags = one_in(2);
    subject.shows_line = !one_in(6);
    subject.shows_version = !one_in(6);
    *traits |= *traits & ARM || one_in(4) ? 0U : THREADS;
    *traits |= one_in(5) ? GUEST : 0U;
    *traits |= one_in(2) ? KVM_LOADED : 0U;
    *traits |= one_in(2) ? TSX_OFF_BY_DEFAULT : 0U;
    *traits |= one_in(12) ? UNPRIVILEGED_EBPF : 0U;
    if (one_in(5))
        *traits &= ~(unsigned)(MICROCODE | BHI_CTRL | TSX_CTRL);
    if (!(*traits & EIBRS) && one_in(10))
        *traits &= ~(unsigned)(SPEC_CTRL | STIBP | MICROCODE);
    return subject;
}

char *make_line(void)
{
    static const char *const globals[] = {"",
                                          "",
                                          "",
                                          "mitigations=off",
                                          "mitigations=auto,nosmt",
                                          "mitigations=off mitigations=auto"};
    size_t rarity = one_in(2) ? 20 : 5;
    SCOPED(strlist) vectors = {0};
    struct buffer line = {0};

    buffer_add_text(&line, globals[random_below(&dice, COUNT(globals))]);
    if (!line.length && one_in(3)) {
        catalog_vector_names((unsigned)random_below(&dice, ANY_VECTOR + 1), &vectors);
        buffer_add_text(&line, one_in(4) ? "mitigations=auto,nosmt" : "mitigations=auto");
    }
    for (size_t i = 0; i < vectors.count; i++)
        buffer_format(&line, ",no_%s", vectors.items[i]);
    for (size_t i = 0; i < COUNT(parameters); i++) {
        SCOPED(strlist) words = {0};

        strlist_split(&words, parameters[i], " ");
        if (one_in(rarity))
            buffer_format(&line, " %s", words.items[random_below(&dice, words.count)]);
    }
    return buffer_take(&line);
}

char *boot(const struct subject *subject, const char *line, struct booted *booted,
           struct machine *machine)
{
    unsigned traits = subject->cpu.traits;
    SCOPED(warnings) warnings = {0};
    struct buffer text = {0};
    struct error err = {0};

    kernel_boot(&subject->cpu, subject->version, line, booted);
    if (subject->shows_version)
        buffer_format(&text, "Linux version %d.%d.0\n", subject->version / 100,
                      subject->version % 100);
    if (subject->shows_line)
        buffer_format(&text, "BOOT_IMAGE=/vmlinuz ro %s\n", line);
    buffer_format(&text, "Architecture: %s\nModel name: %s\nThread(s) per core: %d\n%s",
                  traits & ARM ? "aarch64" : "x86_64", subject->cpu.name, 1 + booted->smt,
                  traits & GUEST ? "Hypervisor vendor: KVM\n" : "");
    if (subject->shows_flags && !(traits & ARM))
        buffer_format(&text, "Flags: fpu tsc lahf_lm%s%s%s%s\n",
                      traits & SPEC_CTRL ? " ibrs ibpb ssbd" : "", traits & STIBP ? " stibp" : "",
                      traits & EIBRS ? " ibrs_enhanced" : "",
                      traits & SRSO_USER_KERNEL_NO ? " srso_user_kernel_no" : "");
    buffer_add_text(&text, buffer_text(&booted->sysfs));
    assert_that(paste_read(text.data, text.length, machine, &warnings, &err), "%s\n%s", err.message,
                text.data);
    return buffer_take(&text);
}

unsigned make_threat(void)
{
    static const unsigned deployments[] = {FROM_USER | CROSS_THREAD, FROM_GUEST | CROSS_THREAD};

    return one_in(2) ? deployments[random_below(&dice, 2)]
                     : 1 + (unsigned)random_below(&dice, ANY_VECTOR);
}

bool is_hidden_ebpf(const struct subject *subject, const char *paste, enum bug bug)
{
    return bug == V2 && subject->cpu.traits & UNPRIVILEGED_EBPF && !strstr(paste, "eBPF");
}
