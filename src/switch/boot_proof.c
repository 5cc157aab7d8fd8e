/* Whether a kernel that has booted shows a level: in sysfs, its log or its command line. */
#include "base/text.h"
#include "catalog/factors.h"
#include "switch/switch.h"
#include "system/kernel_log.h"

#define VECTORS_LINE "Enabled attack vectors: "
#define UNKNOWN_WORDS_LINE "Unknown kernel command line parameters \""

static char *check_runs(const struct machine *machine, const char *mechanism, bool wanted)
{
    if (machine_hides(machine, mechanism))
        return xformat("the kernel does not show whether %s runs while unprivileged eBPF is "
                       "enabled (sysctl kernel.unprivileged_bpf_disabled)",
                       mechanism);
    if (machine_runs(machine, mechanism) == wanted)
        return NULL;
    return xformat("the kernel %s %s", wanted ? "does not run" : "still runs", mechanism);
}

static char *check_mechanism(const struct factor *factor, const struct level *level,
                             const struct machine *machine)
{
    bool on_request = strlist_has(&machine->conditional_mechanisms, factor->name);

    if (level->conditional && !on_request)
        return xformat("the kernel does not limit %s to virtual machines", factor->name);
    /* A mechanism that only ever serves guests is off when it is not even there for them. */
    if (!level->protects && on_request && catalog_level(factor, "on")->conditional)
        return xformat("the kernel still runs %s", factor->name);
    if (level->runs)
        return check_runs(machine, level->runs, true) ?: check_runs(machine, factor->name, false);
    return level->conditional ? NULL : check_runs(machine, factor->name, level->protects);
}

static char *check_vulnerability(const struct factor *factor, const struct level *level,
                                 const struct machine *machine)
{
    const struct vulnerability *one = machine_find(machine, factor->name);

    if (!one)
        return xformat("the kernel does not know %s", factor->name);
    if (level->runs ? strlist_has(&one->meaning.always, level->runs)
                    : (one->meaning.always.count > 0) == level->protects)
        return NULL;
    return xformat("the kernel says '%s'", one->raw);
}

/* Whether something other than the kernel's default keeps a mechanism on in this cell. */
static bool is_forced(const char *mechanism, const struct readback *readback)
{
    const struct vulnerability *gather = machine_find(readback->machine, "gather_data_sampling");

    return strlist_has(readback->forced, mechanism) ||
           (gather && strlist_has(&gather->meaning.always, mechanism) &&
            strstr(gather->raw, "(locked)"));
}

static char *check_any(bool wanted, const struct readback *readback)
{
    const struct machine *machine = readback->machine;

    for (size_t i = 0; i < machine->mechanisms.count; i++)
        if (!is_forced(machine->mechanisms.items[i], readback))
            return wanted ? NULL : check_runs(machine, machine->mechanisms.items[i], false);
    return wanted ? xstrdup("the kernel turns no mitigation on for this CPU") : NULL;
}

/* Dropped attack vectors are proved by the log, and may leave nothing running. */
static char *check_mitigations(const char *level, const struct readback *readback)
{
    struct mitigations_options options;

    catalog_parse_mitigations(level, &options, &(struct error){0});
    if (options.nosmt && readback->machine->smt)
        return xstrdup("the kernel leaves SMT on, as this CPU does not need it off");
    return options.dropped_vectors ? NULL : check_any(true, readback);
}

static char *check_by_proof(const struct factor *factor, const char *name,
                            const struct readback *readback)
{
    const struct machine *machine = readback->machine;
    const struct level *level = catalog_level(factor, name);

    switch (factor->proof) {
    case PROOF_MECHANISM:
        return check_mechanism(factor, level, machine);
    case PROOF_VULNERABILITY:
        return check_vulnerability(factor, level, machine);
    case PROOF_SMT:
        return machine->smt != level->protects
                   ? NULL
                   : xformat("sibling threads are %s online", machine->smt ? "still" : "not");
    default:
        if (level)
            return check_any(level->protects, readback);
        return factor->proof == PROOF_EACH ? check_runs(machine, each_mechanism(name), false)
                                           : check_mitigations(name, readback);
    }
}

static char *check_state(const struct factor *factor, const char *name,
                         const struct readback *readback)
{
    const struct machine *machine = readback->machine;
    const struct level *level = catalog_level(factor, name);
    bool arm64 = catalog_arch(machine->arch) == ARCH_ARM64;

    if (factor->proof == PROOF_KERNEL || factor->proof == PROOF_GUEST_CPU ||
        factor->proof == PROOF_CMDLINE)
        return NULL;
    if (level && !(arm64 ? level->boot_arm64 : level->boot))
        return xformat("%s has no boot parameter for it", arm64 ? "arm64" : "x86");
    if (!machine->vulnerability_count && factor->proof != PROOF_SMT)
        return xstrdup("the kernel does not report its mitigations");

    OWNED_MEMORY char *why = check_by_proof(factor, name, readback);
    if (!why)
        return NULL;
    if (!*machine->boot_params)
        return xformat("%s. It needs %s", why, factor->needs);
    return xformat("booted with '%s', %s. It needs %s", machine->boot_params, why, factor->needs);
}

/* A kernel before 6.17 rejects the value and stays on auto, and sysfs does not show that. */
static char *check_vectors(unsigned dropped, const struct snapshot *snapshot)
{
    OWNED_MEMORY char *enabled = kernel_log_after(snapshot, VECTORS_LINE, "\n");
    SCOPED(strlist) names = {0};

    if (!enabled)
        return xstrdup("the kernel's log names no attack vectors: they need x86 and Linux 6.17");
    catalog_vector_names(dropped, &names);
    for (size_t i = 0; i < names.count; i++)
        if (strstr(enabled, names.items[i]))
            return xformat("the kernel still guards %s", names.items[i]);
    return NULL;
}

static char *check_words(const struct factor *factor, const char *level,
                         const struct snapshot *snapshot)
{
    struct mitigations_options options;
    SCOPED(strlist) words = {0};

    if (catalog_level(factor, level))
        return NULL;
    if (factor->proof == PROOF_ANY &&
        catalog_parse_mitigations(level, &options, &(struct error){0}) && options.dropped_vectors)
        return check_vectors(options.dropped_vectors, snapshot);
    if (factor->proof == PROOF_CMDLINE)
        strlist_split(&words, level, " ");
    for (size_t i = 0; i < words.count; i++)
        if (!text_has_word(snapshot_get(snapshot, "/proc/cmdline"), words.items[i]))
            return xformat("the kernel command line lacks '%s'", words.items[i]);
    return NULL;
}

/* The kernel also lists words that it reads by other means, as it does those of the catalog. */
static char *warn_of_unknown_words(const char *level, const struct snapshot *snapshot)
{
    OWNED_MEMORY char *unknown = kernel_log_after(snapshot, UNKNOWN_WORDS_LINE, "\"\n");
    SCOPED(strlist) words = {0};

    strlist_split(&words, level, " ");
    for (size_t i = 0; unknown && i < words.count; i++) {
        OWNED_MEMORY char *known = catalog_filter_boot_line(words.items[i]);

        if (!*known && text_has_word(unknown, words.items[i]))
            return xformat(
                "the kernel lists the boot parameter '%s' as unknown, so it may do nothing",
                words.items[i]);
    }
    return NULL;
}

static char *note_on(const struct factor *factor, const char *level,
                     const struct readback *readback)
{
    char *unknown =
        factor->proof == PROOF_CMDLINE ? warn_of_unknown_words(level, readback->snapshot) : NULL;

    if (unknown)
        return unknown;
    if ((factor->proof == PROOF_CMDLINE || factor->proof == PROOF_ANY) && strstr(level, "nosmt"))
        factor = catalog_factor("smt");
    if (factor->proof == PROOF_EACH && each_mechanism(level))
        factor = catalog_factor(each_mechanism(level)) ?: factor;
    if (!factor->emulated_void || !readback->is_emulated)
        return NULL;
    return xformat("%s was set, but emulation gives it no meaning: %s", factor->name,
                   factor->emulated_void);
}

char *boot_prove(const struct factor *factor, const char *level, const struct readback *readback,
                 struct evidence *evidence)
{
    if (!readback->snapshot)
        return check_state(factor, level, readback);
    if (!evidence->note)
        evidence->note = note_on(factor, level, readback);
    return check_words(factor, level, readback->snapshot) ?: check_state(factor, level, readback);
}

json_t *boot_evidence(const struct machine *machine)
{
    json_t *states = json_object();

    for (size_t i = 0; i < machine->vulnerability_count; i++)
        json_object_set_new(states, machine->vulnerabilities[i].name,
                            json_text(machine->vulnerabilities[i].raw));
    OWNED_JSON json_t *whole = machine_to_json(machine);
    return json_pack("{sO so so so so sb so so so}", "cpu_features",
                     json_object_get(whole, "cpu_features"), "arch",
                     json_text(*machine->arch ? machine->arch : NULL), "kernel",
                     json_text(machine->kernel), "cpu", json_text(machine->cpu), "cpus",
                     json_count(machine->cpu_count), "smt", machine->smt, "boot_words",
                     json_text(machine->boot_params), "mechanisms",
                     json_text_list(&machine->mechanisms), "vulnerabilities", states);
}
