#include "machine/inference.h"

#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "machine/boot_options.h"

#define V2 "spectre_v2"
#define SRSO "spec_rstack_overflow"

bool machine_is_affected(const struct machine *machine, const char *name)
{
    const struct vulnerability *one = machine_find(machine, name);

    return one && one->state != STATE_NOT_AFFECTED;
}

bool machine_says(const struct machine *machine, const char *name, const char *field)
{
    const struct vulnerability *one = machine_find(machine, name);

    return one && catalog_has_field(one->raw, field);
}

/* Of the vulnerabilities whose text reports on SMT. */
static bool any_says(const struct machine *machine, const char *field)
{
    for (const char *const *name = catalog_smt.serves; *name; name++)
        if (machine_says(machine, *name, field))
            return true;
    return false;
}

static bool names_mechanism(const struct machine *machine, const char *name, const char *mechanism)
{
    const struct vulnerability *one = machine_find(machine, name);

    return one && (strlist_has(&one->meaning.always, mechanism) ||
                   strlist_has(&one->meaning.conditional, mechanism));
}

static enum answer answer(bool yes, bool no)
{
    if (yes)
        return ANSWER_YES;
    return no ? ANSWER_NO : ANSWER_UNKNOWN;
}

/* Some mechanisms and wordings belong to one architecture alone. */
unsigned machine_arch(const struct machine *machine)
{
    unsigned arch = ARCH_ANY;

    if (*machine->arch)
        return catalog_arch(machine->arch) ?: ARCH_ANY;
    for (size_t i = 0; i < machine->mechanisms.count; i++)
        arch &= catalog_mechanism(machine->mechanisms.items[i])->arch;
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];
        const struct known_vulnerability *known = catalog_vulnerability(one->name);

        if (known && one->state != STATE_NOT_AFFECTED)
            arch &= known->arch;
        for (size_t at = 0; at < one->meaning.always.count; at++)
            arch &= catalog_mechanism(one->meaning.always.items[at])->arch;
        if (one->meaning.has_field[SUBISSUE_SWAPGS] || one->meaning.has_field[SUBISSUE_STIBP] ||
            one->meaning.has_field[SUBISSUE_IBPB])
            arch &= ARCH_X86;
        if (strstr(one->raw, "CSV2"))
            arch &= ARCH_ARM64;
    }
    return arch ?: ARCH_ANY;
}

unsigned machine_vectors_of(const struct machine *machine, const char *name)
{
    const struct known_vulnerability *known = catalog_vulnerability(name);

    /* Outside x86, the same mitigation protects the kernel too. */
    if (text_equal(name, "spec_store_bypass") && !(machine_arch(machine) & ARCH_X86))
        return ANY_DOMAIN;
    /* Nothing is assumed of a vulnerability that is newer than the catalog. */
    return known ? known->vectors : ANY_VECTOR;
}

bool machine_is_guest(const struct machine *machine)
{
    return machine->virtual || any_says(machine, "SMT Host state unknown") ||
           machine_says(machine, "srbds", "Dependent on hypervisor status") ||
           machine_says(machine, "gather_data_sampling", "Dependent on hypervisor status");
}

bool machine_accumulates_params(const struct machine *machine)
{
    unsigned version = boot_options_version(machine->kernel);

    return machine_arch(machine) & ARCH_X86 && (!version || version >= ATTACK_VECTORS_SINCE);
}

enum answer machine_smt(const struct machine *machine)
{
    /* The conditional mode's field is left out while SMT is off, and under Intel's eIBRS. */
    bool stibp_idle = machine_says(machine, V2, "IBPB: conditional") &&
                      machine_find(machine, V2)->source == SOURCE_KERNEL &&
                      !machine_find(machine, V2)->meaning.has_field[SUBISSUE_STIBP] &&
                      !names_mechanism(machine, V2, "eibrs");

    if (machine->smt_known)
        return machine->smt ? ANSWER_YES : ANSWER_NO;
    return answer(any_says(machine, "SMT vulnerable") || any_says(machine, "SMT mitigated") ||
                      any_says(machine, "SMT enabled with STIBP protection") ||
                      machine_says(machine, V2, "STIBP: conditional"),
                  stibp_idle || any_says(machine, "SMT disabled") ||
                      machine_says(machine, SRSO, "SMT disabled"));
}

enum answer machine_is_amd(const struct machine *machine)
{
    bool amd = machine_is_affected(machine, SRSO) || machine_is_affected(machine, "tsa") ||
               machine_says(machine, "retbleed", "untrained return thunk");
    bool intel = names_mechanism(machine, V2, "ibrs") ||
                 names_mechanism(machine, V2, "bhb-clear") ||
                 names_mechanism(machine, V2, "bhi-dis");

    for (const char *const *name =
             LIST("mds", "l1tf", "mmio_stale_data", "itlb_multihit", "gather_data_sampling",
                  "indirect_target_selection", "reg_file_data_sampling");
         *name; name++)
        intel |= machine_is_affected(machine, *name);
    if (amd || intel)
        return answer(amd, intel);
    return answer(strstr(machine->cpu, "AMD") || strstr(machine->cpu, "Hygon"),
                  strcasestr(machine->cpu, "Intel") != NULL);
}

/* Whether the command line is known, protects the kernel, and has none of these parameters. */
static bool chose_by_default(const struct machine *machine, const char *const *parameters)
{
    SCOPED(boot_options) options = {0};

    boot_options_read(machine->boot_params, ATTACK_VECTORS_SINCE, &options);
    for (; *parameters; parameters++)
        if (strstr(machine->boot_params, *parameters))
            return false;
    return machine->boot_known && options.vectors & USER_KERNEL;
}

/* The last digit of an EPYC's four-digit model number is its generation. */
static bool is_zen5_epyc(const char *cpu)
{
    const char *model = text_after(strstr(cpu, "EPYC ") ?: "", "EPYC ");

    return model && strlen(model) >= 4 && strchr("489", model[0]) && model[3] == '5';
}

/* Without being told to, the kernel leaves Safe RET out only on a CPU that does not need it. */
static enum answer infer_srso_immunity(const struct machine *machine)
{
    bool left_out = machine_says(machine, SRSO, "IBPB on VMEXIT only") ||
                    (machine_says(machine, SRSO, "no safe RET") &&
                     boot_options_version(machine->kernel) >= ATTACK_VECTORS_SINCE);

    return answer(
        is_zen5_epyc(machine->cpu) || machine_says(machine, SRSO, "Reduced Speculation") ||
            machine_says(machine, SRSO, "IBPB on context switch") ||
            (left_out && chose_by_default(machine, LIST("rstack"))),
        names_mechanism(machine, SRSO, "safe-ret") || machine_is_affected(machine, "retbleed") ||
            machine_is_affected(machine, "tsa"));
}

static bool has_nosmt_parameter(const struct machine *machine)
{
    return strstr(machine->boot_params, "nosmt") ||
           (strstr(machine->boot_params, "l1tf=full") && machine_is_affected(machine, "l1tf"));
}

/* SMT that is off with no parameter to explain it is taken to be off in the firmware. */
static enum answer infer_siblings(const struct machine *machine)
{
    enum answer smt = machine_smt(machine);

    return smt != ANSWER_NO ? smt
                            : answer(false, machine->boot_known && !has_nosmt_parameter(machine));
}

/* The kernel turns STIBP on together with IBPB, unless the CPU lacks it or has no use for it. */
static bool lacks_stibp(const struct machine *machine)
{
    SCOPED(boot_options) options = {0};
    bool smt_possible =
        machine_smt(machine) == ANSWER_YES ||
        (has_nosmt_parameter(machine) && !strstr(machine->boot_params, "nosmt=force") &&
         !strstr(machine->boot_params, "full,force"));

    boot_options_read(machine->boot_params,
                      boot_options_version(machine->kernel) ?: ATTACK_VECTORS_SINCE, &options);
    return machine->boot_known && smt_possible && options.vectors & CROSS_THREAD &&
           names_mechanism(machine, V2, "ibpb") && machine_says(machine, V2, "STIBP: disabled");
}

static enum answer infer_from_spectre_v2(const struct machine *machine, enum cpu_feature feature)
{
    const struct vulnerability *one = machine_find(machine, V2);
    bool eibrs = names_mechanism(machine, V2, "eibrs");
    bool by_default = one && one->state == STATE_MITIGATED &&
                      chose_by_default(machine, LIST("spectre_v2", "spectre-v2"));
    bool intel = machine_is_amd(machine) == ANSWER_NO;
    bool ibpb = one && one->meaning.has_field[SUBISSUE_IBPB];
    /* A kernel that prints the STIBP field prints the IBPB field whenever the CPU has IBPB. */
    bool no_ibpb = one && !ibpb && one->meaning.has_field[SUBISSUE_STIBP];

    switch (feature) {
    case CPU_EIBRS:
        return answer(eibrs || machine_says(machine, V2, "PBRSB-eIBRS: Vulnerable") ||
                          machine_says(machine, V2, "PBRSB-eIBRS: SW sequence"),
                      by_default || no_ibpb || machine_is_affected(machine, "meltdown"));
    case CPU_IBRS:
        /* Intel has one CPUID bit for both. */
        return answer(eibrs || names_mechanism(machine, V2, "ibrs") || (intel && ibpb), no_ibpb);
    case CPU_IBPB:
        return answer(ibpb || (eibrs && !no_ibpb), no_ibpb);
    default:
        return answer(names_mechanism(machine, V2, "stibp") ||
                          names_mechanism(machine, "retbleed", "stibp"),
                      no_ibpb || (!(intel && eibrs) && lacks_stibp(machine)));
    }
}

static enum answer infer(const struct machine *machine, enum cpu_feature feature)
{
    switch (feature) {
    case CPU_SRSO_USER_KERNEL_NO:
        return infer_srso_immunity(machine);
    case CPU_SIBLINGS:
        return infer_siblings(machine);
    case CPU_SSBD:
        return answer(names_mechanism(machine, "spec_store_bypass", "ssbd"),
                      machine_is_affected(machine, "spec_store_bypass") &&
                          chose_by_default(machine, LIST("bypass", "no_user_user")));
    case CPU_MD_CLEAR:
        return answer(machine_says(machine, "mds", "Clear CPU buffers"),
                      machine_says(machine, "mds", "no microcode"));
    case CPU_FLUSH_L1D:
        return ANSWER_UNKNOWN;
    default:
        return infer_from_spectre_v2(machine, feature);
    }
}

enum answer machine_has(const struct machine *machine, enum cpu_feature feature)
{
    /* What is seen running wins over a missing flag, which an older kernel may not print. */
    enum answer inferred = infer(machine, feature);

    return answer(machine->features_present & feature || inferred == ANSWER_YES,
                  machine->features_absent & feature || inferred == ANSWER_NO);
}
