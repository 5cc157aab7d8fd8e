/* Chooses the boot parameters that fit a threat model. */
#include "status/threat.h"

#include "base/text.h"
#include "catalog/boot_parameters.h"
#include "catalog/vulnerabilities.h"
#include "machine/boot_options.h"
#include "machine/exposure.h"
#include "machine/inference.h"
#include "machine/system.h"

/* For a protection that is on now, though no kept parameter explains it. The cheapest is first. */
static const char *const repairs[] = {
    "gather_data_sampling=force",
    "tsx=off",
    "retbleed=stuff",
    "spec_store_bypass_disable=seccomp",
    "spec_store_bypass_disable=on",
    "spectre_v2_user=prctl,ibpb",
    "spectre_v2_user=on",
    "nosmt",
};

struct draft {
    const struct machine *machine;
    unsigned threat;
    unsigned kept;   /* the vectors whose mitigations stay */
    bool has_global; /* the kernel knows mitigations= */
    struct mitigations_options global;
    struct buffer off_parameters;
    struct strlist on_parameters;
};

static void draft_clear(struct draft *draft)
{
    buffer_clear(&draft->off_parameters);
    strlist_clear(&draft->on_parameters);
}

/* The kernel files some of a vector's defences under another. */
unsigned advice_vectors_to_keep(unsigned threat)
{
    unsigned kept = threat;

    if (threat == CROSS_THREAD)
        return ANY_VECTOR;
    /* The kernel maps all memory. */
    kept |= kept & USER_USER ? USER_KERNEL : 0U;
    kept |= kept & GUEST_GUEST ? GUEST_HOST : 0U;
    /* STIBP, which protects the host from VMScape too, needs cross_thread and one of these two. */
    kept |= kept & GUEST_HOST ? GUEST_GUEST | CROSS_THREAD : 0U;
    kept |= kept & CROSS_THREAD && !(kept & GUEST_GUEST) ? USER_USER : 0U;
    return kept;
}

/* The draft's line, with `extra` in place of what it says about the same parameter. */
static char *command_line(const struct draft *draft, const char *extra)
{
    OWNED_MEMORY char *global = catalog_mitigations_parameter(&draft->global);
    OWNED_MEMORY char *on = strlist_join(&draft->on_parameters, " ");
    OWNED_MEMORY char *line = xformat("%s%s %s", draft->has_global ? global : "",
                                      buffer_text(&draft->off_parameters), on);

    return exposure_apply_words(line, extra);
}

static void add_on_parameter(struct draft *draft, const char *word)
{
    OWNED_MEMORY char *before = strlist_join(&draft->on_parameters, " ");
    OWNED_MEMORY char *after = exposure_apply_words(before, word);

    strlist_clear(&draft->on_parameters);
    strlist_split(&draft->on_parameters, after, " ");
    strlist_sort(&draft->on_parameters);
}

/* How many pairs of a vulnerability and one of `vectors` the line opens beyond `base`. */
static int count_opened(const struct machine *machine, const char *line, const char *base,
                        unsigned vectors)
{
    SCOPED(openings) opened = {0};
    int count = 0;

    exposure_beyond(machine, line, base, &opened);
    for (size_t i = 0; i < opened.count; i++)
        count += __builtin_popcount(opened.items[i].vectors & vectors);
    return count;
}

static void keep_protecting_parameters(struct draft *draft)
{
    SCOPED(boot_options) present = {0};

    boot_options_read(draft->machine->boot_params, ATTACK_VECTORS_SINCE, &present);
    for (size_t at = 0; at < present.words.count; at++) {
        const char *word = present.words.items[at];

        if (catalog_protected_vectors(word) & draft->kept && text_is_shell_safe(word))
            add_on_parameter(draft, word);
        if (text_after(word, "mitigations=auto,nosmt") && draft->kept & CROSS_THREAD)
            draft->global.nosmt = true;
    }
}

/* A word is given only when it opens none of the vectors that are kept. */
static void add_off_parameters(struct draft *draft, unsigned arch)
{
    const struct machine *machine = draft->machine;

    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct known_vulnerability *known =
            catalog_vulnerability(machine->vulnerabilities[i].name);

        if (!known || !machine_is_affected(machine, known->name) ||
            machine_vectors_of(machine, known->name) & draft->kept)
            continue;

        const char *word = arch == ARCH_X86 ? known->switches.x86_off : known->switches.arm64_off;
        OWNED_MEMORY char *without = command_line(draft, "");
        OWNED_MEMORY char *with = command_line(draft, word ?: "");
        if (word && !count_opened(machine, with, without, draft->kept))
            buffer_format(&draft->off_parameters, " %s", word);
    }
}

static void drop_vectors(struct draft *draft, struct strlist *notes)
{
    draft->global.dropped_vectors = ANY_VECTOR & ~draft->kept;

    OWNED_MEMORY char *without = command_line(draft, "");
    OWNED_MEMORY char *with = command_line(draft, "spectre_bhi=on");
    bool is_unlisted = !machine_find(draft->machine, "spectre_v2") &&
                       machine_is_amd(draft->machine) != ANSWER_YES &&
                       (draft->kept & TO_KERNEL) == USER_KERNEL;
    if (!is_unlisted && !count_opened(draft->machine, without, with, draft->kept))
        return;
    add_on_parameter(draft, "spectre_bhi=on");
    strlist_add(notes,
                "spectre_bhi=on is needed because, on this kernel, no_guest_host can also turn off "
                "the protection against Branch History Injection (BHI) by processes.");
}

/* Whether turning SMT off closes something that no other mitigation can. */
static bool needs_smt_off(const struct draft *draft)
{
    /* SMT that is off now may be back after a reboot. This copy owns nothing. */
    struct machine machine = *draft->machine;
    OWNED_MEMORY char *line = command_line(draft, "");
    OWNED_MEMORY char *without_smt = command_line(draft, "nosmt");
    SCOPED(openings) opened = {0};

    machine.features_present |= CPU_SIBLINGS & ~machine.features_absent;
    exposure_beyond(&machine, line, without_smt, &opened);
    for (size_t i = 0; i < opened.count; i++) {
        const struct known_vulnerability *known = catalog_vulnerability(opened.items[i].name);

        if (known && known->smt_off_for & opened.items[i].vectors & draft->threat)
            return true;
    }
    return false;
}

static void turn_smt_off_if_needed(struct draft *draft)
{
    /* In a guest, the host decides who runs on the sibling. */
    if (!(draft->threat & CROSS_THREAD) || machine_is_guest(draft->machine) ||
        !needs_smt_off(draft))
        return;
    /* This form leaves SMT on where the kernel finds that the CPU does not need it off. */
    if (draft->has_global && draft->threat & ANY_DOMAIN && !draft->global.nosmt) {
        draft->global.nosmt = true;
        draft->global.nosmt = !needs_smt_off(draft);
        if (draft->global.nosmt)
            return;
    }
    add_on_parameter(draft, "nosmt");
}

/* Adds the word if the line then opens less than `opened`, and returns how much it opens. */
static int try_repair(struct draft *draft, const char *word, int opened)
{
    OWNED_MEMORY char *line = command_line(draft, word);
    int left = opened ? count_opened(draft->machine, line, NULL, draft->threat) : 0;

    if (left >= opened)
        return opened;
    add_on_parameter(draft, word);
    return left;
}

static void repair(struct draft *draft)
{
    OWNED_MEMORY char *line = command_line(draft, "");
    int opened = count_opened(draft->machine, line, NULL, draft->threat);

    if (machine_smt(draft->machine) == ANSWER_NO)
        opened = try_repair(draft, "nosmt", opened);
    for (size_t i = 0; i < COUNT(repairs); i++)
        opened = try_repair(draft, repairs[i], opened);
}

static bool check_line(const struct draft *draft, const char *line, struct strlist *notes)
{
    SCOPED(openings) opened = {0};
    SCOPED(strlist) names = {0};

    exposure_beyond(draft->machine, line, NULL, &opened);
    openings_names(&opened, draft->threat, &names);

    OWNED_MEMORY char *list = strlist_join(&names, ", ");
    if (names.count)
        strlist_format(notes,
                       "No boot parameters are suggested, because spectax knows none that are "
                       "certain to keep the present protection against %s.",
                       list);
    return !names.count;
}

char *advice_boot_line(const struct machine *machine, unsigned vectors, struct strlist *notes)
{
    unsigned arch = machine_arch(machine);
    unsigned version = boot_options_version(machine->kernel);
    SCOPED(draft)
    draft = {
        .machine = machine,
        .threat = vectors,
        .kept = advice_vectors_to_keep(vectors),
        /* The parameter was backported together with MDS's file. */
        .has_global = machine_find(machine, "mds") || version >= LINUX(5, 2),
    };

    if (!machine_os(machine)->has_command_line) {
        strlist_format(notes,
                       "No boot parameters are suggested: %s uses sysctls and loader tunables.",
                       machine_os(machine)->name);
        return NULL;
    }
    if (threat_rests_on_log(machine)) {
        strlist_add(notes,
                    "No boot parameters are suggested, because the kernel's log does not show "
                    "all that they would change. Give the output of lscpu too.");
        return NULL;
    }
    if (!draft.has_global && arch != ARCH_X86 && arch != ARCH_ARM64) {
        strlist_add(
            notes, "No boot parameters are suggested: spectax does not know those of this kernel.");
        return NULL;
    }
    if (draft.has_global && !vectors)
        return xstrdup("mitigations=off");
    keep_protecting_parameters(&draft);
    if (arch == ARCH_X86 && version >= ATTACK_VECTORS_SINCE)
        drop_vectors(&draft, notes);
    else if (arch == ARCH_X86 || arch == ARCH_ARM64)
        add_off_parameters(&draft, arch);
    turn_smt_off_if_needed(&draft);
    repair(&draft);

    OWNED_MEMORY char *line = command_line(&draft, "");
    if (!check_line(&draft, line, notes))
        return NULL;
    if (strstr(line, "nosmt") && machine_smt(machine) == ANSWER_NO)
        strlist_add(notes, "nosmt keeps SMT off, as it is now. With SMT on, the threads of a core "
                           "may be able to read each other's data on this CPU.");
    else if (strstr(line, "nosmt"))
        strlist_add(
            notes,
            "nosmt turns SMT off, which may cost more than all other mitigations together. With "
            "SMT on, the threads of a core may be able to read each other's data on this CPU.");
    if (draft.kept != vectors) {
        SCOPED(strlist) names = {0};

        catalog_vector_boundaries(draft.kept & ~vectors, &names);

        OWNED_MEMORY char *list = strlist_join_and(&names);
        strlist_format(notes,
                       "These parameters also keep the mitigations that protect %s, because this "
                       "threat model depends on them.",
                       list);
    }
    return TAKE(line);
}
