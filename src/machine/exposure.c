#include "machine/exposure.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/boot_parameters.h"
#include "catalog/vulnerabilities.h"
#include "machine/predict.h"

/* Beside the parts of a text: protection that can be lost without a gap appearing in the text. */
enum {
    NOT_EVEN_ATTEMPTED = SUBISSUE_COUNT,
    TASKS_THAT_DO_NOT_ASK,
    TASKS_UNDER_SECCOMP,
    ASPECT_COUNT,
};

/* The open vectors of one vulnerability. */
struct aspects {
    unsigned open[ASPECT_COUNT];
};

static void read_spectre_v2(const struct machine *machine, const struct vulnerability *one,
                            unsigned *open)
{
    const struct meaning *meaning = &one->meaning;

    if (one->state != STATE_MITIGATED && !meaning->has_field[SUBISSUE_BHI])
        open[SUBISSUE_BHI] = TO_KERNEL;
    if (one->state != STATE_MITIGATED &&
        (meaning->has_field[SUBISSUE_IBPB] || meaning->has_field[SUBISSUE_STIBP]))
        open[SUBISSUE_MAIN] &= TO_KERNEL;
    if (machine_arch(machine) != ARCH_X86)
        return;
    if (!catalog_has_field(one->raw, "IBPB: always-on"))
        open[TASKS_THAT_DO_NOT_ASK] |= USER_USER | GUEST_GUEST;
    if (open[SUBISSUE_STIBP] || strlist_has(&meaning->conditional, "stibp"))
        open[TASKS_THAT_DO_NOT_ASK] |= CROSS_THREAD;
}

static void read_store_bypass(const struct machine *machine, const struct vulnerability *one,
                              unsigned *open)
{
    bool forced =
        machine_arch(machine) == ARCH_ARM64 && text_has_word(machine->boot_params, "ssbd=force-on");

    if (one->state == STATE_MITIGATED && (one->meaning.always.count || forced))
        return;
    open[TASKS_THAT_DO_NOT_ASK] = USER_USER;
    if (!catalog_has_field(one->raw, "Speculative Store Bypass disabled via prctl and seccomp"))
        open[TASKS_UNDER_SECCOMP] = USER_USER;
}

/* The next combination of the guesses that have mattered so far. */
static bool next_guesses(struct guesses *guesses)
{
    do
        guesses->chosen++;
    while (guesses->chosen < GUESS_LIMIT && guesses->chosen & ~guesses->needed);
    return guesses->chosen < GUESS_LIMIT;
}

static void read_kvm(const struct vulnerability *one, unsigned *open)
{
    if (catalog_has_field(one->raw, "VMX: vulnerable") ||
        catalog_has_field(one->raw, "L1D vulnerable"))
        open[NOT_EVEN_ATTEMPTED] |= FROM_GUEST;
    open[SUBISSUE_VMX] |= one->meaning.open[SUBISSUE_VMX];
    if (one->state == STATE_VULNERABLE)
        open[SUBISSUE_MAIN] |= GUEST_HOST;
}

/* Until KVM is loaded, the kernel says nothing of what a guest would meet, so the model does. */
static void read_unloaded_kvm(const struct machine *machine, const char *name, unsigned *open)
{
    struct guesses guesses = {0};

    do {
        SCOPED(machine) modelled = {0};

        predict_boot(machine, NULL, &guesses, true, &modelled);
        read_kvm(machine_find(&modelled, name), open);
    } while (next_guesses(&guesses));
}

static struct aspects read_aspects(const struct machine *machine, const struct vulnerability *one)
{
    struct aspects aspects = {0};
    unsigned *open = aspects.open;
    const struct known_vulnerability *known = catalog_vulnerability(one->name);
    /* In a guest, the host may run anyone on the sibling thread. */
    bool no_sibling = machine_smt(machine) == ANSWER_NO &&
                      !(known && known->smt_off_for & ANY_DOMAIN && machine_is_guest(machine));

    if (one->state == STATE_NOT_AFFECTED)
        return aspects;
    memcpy(open, one->meaning.open, sizeof(one->meaning.open));
    if (one->state != STATE_MITIGATED)
        open[SUBISSUE_MAIN] |= machine_vectors_of(machine, one->name) & ~one->meaning.closed;
    if (text_equal(one->name, "spectre_v2"))
        read_spectre_v2(machine, one, open);
    if (text_equal(one->name, "spec_store_bypass"))
        read_store_bypass(machine, one, open);
    if (catalog_has_field(one->raw, "VMX disabled") ||
        (catalog_has_field(one->raw, "PTE Inversion") && !one->meaning.has_field[SUBISSUE_VMX]))
        read_unloaded_kvm(machine, one->name, open);
    else if (text_equal(one->name, "l1tf"))
        read_kvm(one, open);
    if (one->state == STATE_MITIGATED || !one->meaning.always.count)
        open[NOT_EVEN_ATTEMPTED] |= open[SUBISSUE_MAIN];
    for (size_t i = 0; no_sibling && i < ASPECT_COUNT; i++)
        open[i] &= ~(unsigned)CROSS_THREAD;
    return aspects;
}

static bool hides_fields(const struct machine *machine)
{
    const struct vulnerability *one = machine_find(machine, "spectre_v2");

    return one && one->meaning.hides_fields;
}

static struct aspects *read_all(const struct machine *machine)
{
    struct aspects *all = xcalloc(machine->vulnerability_count + 1, sizeof(*all));

    for (size_t i = 0; i < machine->vulnerability_count; i++)
        all[i] = read_aspects(machine, &machine->vulnerabilities[i]);
    return all;
}

static struct aspects *read_prediction(const struct machine *machine, const char *line,
                                       struct guesses *guesses, bool model_only)
{
    SCOPED(machine) booted = {0};

    predict_boot(machine, line, guesses, model_only, &booted);
    return read_all(&booted);
}

/*
 * What is open now although the present line should close it stays open: the cause lies elsewhere,
 * as in how the kernel was built.
 */
static struct aspects *predict_aspects(const struct machine *machine, const char *line,
                                       const struct aspects *now, struct guesses *guesses)
{
    struct aspects *next = read_prediction(machine, line, guesses, false);

    if (!machine->boot_known)
        return next;

    OWNED_MEMORY struct aspects *expected = read_prediction(machine, NULL, guesses, true);
    for (size_t i = 0; i < machine->vulnerability_count; i++)
        for (size_t part = 0;
             part < SUBISSUE_COUNT && !machine->vulnerabilities[i].meaning.hides_fields; part++)
            next[i].open[part] |= now[i].open[part] & ~expected[i].open[part] & ANY_DOMAIN;
    return next;
}

static void list_openings(const struct machine *machine, const unsigned *vectors,
                          struct openings *openings)
{
    *openings = (struct openings){0};
    for (size_t i = 0; i < machine->vulnerability_count; i++)
        if (vectors[i])
            *APPEND(openings->items, openings->count) =
                (struct opening){machine->vulnerabilities[i].name, vectors[i]};
}

void exposure_of(const struct machine *machine, const char *line, struct openings *openings)
{
    OWNED_MEMORY unsigned *vectors = xcalloc(machine->vulnerability_count + 1, sizeof(*vectors));
    OWNED_MEMORY struct aspects *now = read_all(machine);
    struct guesses guesses = {0};

    do {
        OWNED_MEMORY struct aspects *next =
            line ? predict_aspects(machine, line, now, &guesses) : NULL;

        for (size_t i = 0; i < machine->vulnerability_count; i++)
            for (size_t part = 0; part < SUBISSUE_COUNT; part++)
                vectors[i] |= (next ?: now)[i].open[part];
    } while (next_guesses(&guesses));
    list_openings(machine, vectors, openings);
}

void exposure_beyond(const struct machine *machine, const char *line, const char *base,
                     struct openings *openings)
{
    OWNED_MEMORY unsigned *vectors = xcalloc(machine->vulnerability_count + 1, sizeof(*vectors));
    OWNED_MEMORY struct aspects *now = read_all(machine);
    struct guesses guesses = {0};

    do {
        /* A hidden field counts as open, which would hide that a line turns it off. */
        OWNED_MEMORY struct aspects *before =
            base || hides_fields(machine) ? predict_aspects(machine, base, now, &guesses) : NULL;
        OWNED_MEMORY struct aspects *after =
            line || hides_fields(machine) ? predict_aspects(machine, line, now, &guesses) : NULL;

        for (size_t i = 0; i < machine->vulnerability_count; i++)
            for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++)
                vectors[i] |= (after ?: now)[i].open[aspect] & ~(before ?: now)[i].open[aspect];
    } while (next_guesses(&guesses));
    list_openings(machine, vectors, openings);
}

unsigned exposure_unlisted_for(const struct machine *machine, const struct mechanism *mechanism,
                               const char *line, const char *base, struct strlist *names)
{
    SCOPED(strlist) unlisted = {0};
    SCOPED(strlist) typical = {0};
    unsigned vectors = 0;

    for (const char *const *name = mechanism->serves; machine->vulnerability_count && *name; name++)
        if (!machine_find(machine, *name))
            strlist_add(&unlisted, *name);
    if (unlisted.count)
        typical_exposure(catalog_arch(machine->arch) ?: ARCH_X86, machine_is_amd(machine), line,
                         base, &typical);
    for (size_t i = 0; i < unlisted.count; i++) {
        if (!strlist_has(&typical, unlisted.items[i]))
            continue;
        strlist_add_once(names, unlisted.items[i]);
        vectors = mechanism->vectors;
    }
    strlist_sort(names);
    return vectors;
}

unsigned exposure_unlisted(const struct machine *machine, const char *line, const char *base,
                           struct strlist *names)
{
    SCOPED(machine) before = {0};
    unsigned vectors = 0;

    exposure_predict(machine, base, &before);
    for (const char *const *name = strlist_view(&before.mechanisms); *name; name++)
        vectors |= exposure_unlisted_for(machine, catalog_mechanism(*name), line,
                                         base ?: machine->boot_params, names);
    return vectors;
}

unsigned openings_vectors(const struct openings *openings, const char *name)
{
    unsigned vectors = 0;

    for (size_t i = 0; i < openings->count; i++)
        if (!name || text_equal(openings->items[i].name, name))
            vectors |= openings->items[i].vectors;
    return vectors;
}

void openings_names(const struct openings *openings, unsigned vectors, struct strlist *names)
{
    for (size_t i = 0; i < openings->count; i++)
        if (openings->items[i].vectors & vectors)
            strlist_add_once(names, openings->items[i].name);
}

unsigned exposure_list(const struct machine *machine, const char *line, const char *base,
                       struct strlist *names)
{
    SCOPED(openings) openings = {0};

    exposure_beyond(machine, line, base, &openings);
    openings_names(&openings, ANY_VECTOR, names);
    return openings_vectors(&openings, NULL);
}

void openings_clear(struct openings *openings)
{
    free(openings->items);
    *openings = (struct openings){0};
}

void exposure_predict(const struct machine *machine, const char *line, struct machine *booted)
{
    predict_boot(machine, line, &(struct guesses){0}, false, booted);
}

char *exposure_apply_words(const char *line, const char *words)
{
    OWNED_MEMORY char *filtered = catalog_filter_boot_line(line);
    SCOPED(strlist) old = {0};
    SCOPED(strlist) new = {0};
    SCOPED(strlist) kept = {0};

    cmdline_split_normalized(filtered, &old);
    cmdline_split_normalized(words, &new);
    for (size_t i = 0; i < old.count; i++)
        if (!cmdline_conflicts(old.items[i], &new))
            strlist_add(&kept, old.items[i]);
    if (*words)
        strlist_add(&kept, words);
    return strlist_join(&kept, " ");
}
