#include "report/exposure.h"

#include "base/text.h"
#include "catalog/freebsd.h"
#include "catalog/vulnerabilities.h"
#include "plan/each.h"

/* More CVEs than this would drown the names. */
#define MOST_CVES 4

static const struct mechanism *mechanism_of(const char *name)
{
    if (text_equal(name, catalog_smt.name))
        return &catalog_smt;
    return catalog_find_mechanism(text_equal(name, "ib") ? "ibpb" : name);
}

bool exposure_knows(const char *name)
{
    return mechanism_of(name) || catalog_find_vulnerability(name) ||
           text_equal(name, "mitigations");
}

/* A guest's own kernel speaks for it. */
static const json_t *facts_of(const struct result *result, size_t cell)
{
    const json_t *evidence = result->cells[cell].evidence;

    return json_object_get(evidence, "vulnerabilities") ? evidence : result->machine;
}

/* Only the kernel's own word clears a CPU: one that predates a vulnerability has no file for it. */
static bool is_spared(const json_t *facts, const char *vulnerability)
{
    const json_t *state = json_object_get(json_object_get(facts, "vulnerabilities"), vulnerability);

    return text_equal(json_text_at(state, "state", ""), "not-affected");
}

static const char *boot_words_of(const char *name, const struct level *off, unsigned arch)
{
    const struct mechanism *mechanism = mechanism_of(name);
    const struct known_vulnerability *known = catalog_find_vulnerability(name);
    const char *words = !off ? NULL : arch == ARCH_X86 ? off->boot : off->boot_arm64;

    if (text_equal(name, "mitigations"))
        return "mitigations=off";
    if (arch == ARCH_OTHER)
        return NULL;
    if (words)
        return words;
    if (text_equal(name, "ib"))
        return arch == ARCH_X86 ? "spectre_v2_user=off" : NULL;
    if (mechanism)
        return mechanism == &catalog_smt ? "" : each_off_words(mechanism->name, arch);
    return arch == ARCH_X86 ? known->x86_off : known->arm64_off;
}

/* The vectors along which this is opened. The boot word may open more than the mechanism guards. */
static unsigned opened_along(const struct known_vulnerability *one, const char *name,
                             const char *boot, unsigned arch)
{
    const struct mechanism *mechanism = mechanism_of(name);
    const char *word = arch == ARCH_X86 ? one->x86_off : one->arm64_off;

    if (text_equal(name, "mitigations"))
        return one->arch & arch && (word || arch == ARCH_OTHER) ? one->vectors : 0;
    if ((!mechanism && catalog_find_vulnerability(name) == one) ||
        (word && boot && text_has_word(boot, word)))
        return one->vectors;

    int place = mechanism ? text_index(mechanism->serves, one->name) : -1;
    if (place < 0)
        return 0;
    if (!place || mechanism->vectors & CROSS_THREAD)
        return mechanism->vectors;
    return mechanism->vectors | (one->vectors & ANY_DOMAIN);
}

void exposure_assess(const struct report *report, size_t cell, const char *name,
                     const struct level *off, struct exposure *exposure)
{
    const json_t *facts = facts_of(report->result, cell);
    unsigned arch = catalog_arch(json_text_at(facts, "arch", "")) ?: ARCH_X86;
    const struct mechanism *mechanism = mechanism_of(name);
    const struct known_vulnerability *known = catalog_find_vulnerability(name);

    *exposure = (struct exposure){
        .boot = boot_words_of(name, off, arch),
        .takes_along = mechanism ? mechanism->switches.takes_along
                       : known   ? known->switches.takes_along
                                 : NULL,
    };
    if (exposure_is_freebsd(report)) {
        const struct freebsd_factor *factor = catalog_freebsd_factor(name);

        *exposure = (struct exposure){.boot = factor ? factor->off : NULL};
    }
    for (size_t i = 0; i < catalog_vulnerability_count; i++) {
        const struct known_vulnerability *one = &catalog_vulnerabilities[i];
        unsigned vectors = opened_along(one, name, exposure->boot, arch);

        if (!vectors)
            continue;
        strlist_add(is_spared(facts, one->name) ? &exposure->spared : &exposure->opened, one->name);
        exposure->vectors |= is_spared(facts, one->name) ? 0 : vectors;
    }
}

static char *name_vectors(unsigned vectors)
{
    SCOPED(strlist) names = {0};

    catalog_vector_names(vectors, &names);
    return strlist_join(&names, ", ");
}

static char *name_opened(const struct strlist *opened)
{
    struct buffer text = {0};
    SCOPED(strlist) all = {0};

    for (size_t i = 0; i < opened->count; i++)
        strlist_add_all(&all, catalog_vulnerability(opened->items[i])->cves);
    for (size_t i = 0; i < opened->count; i++) {
        const char *const *cves = catalog_vulnerability(opened->items[i])->cves;

        buffer_separate(&text, ", ");
        buffer_add_text(&text, opened->items[i]);
        for (size_t at = 0; all.count <= MOST_CVES && cves && cves[at]; at++)
            buffer_format(&text, "%s%s%s", at ? ", " : " (", cves[at], cves[at + 1] ? "" : ")");
    }
    return buffer_take(&text);
}

char *exposure_describe(const struct exposure *exposure, const struct questions *questions)
{
    unsigned present =
        exposure->vectors & (questions->has_threat ? questions->threat.vectors : ~0U);
    OWNED_MEMORY char *opened = name_opened(&exposure->opened);
    OWNED_MEMORY char *vectors = name_vectors(present ?: exposure->vectors);
    OWNED_MEMORY char *spared = strlist_join(&exposure->spared, ", ");

    if (!exposure->opened.count && exposure->spared.count)
        return xformat("nothing that the kernel lists: it calls this CPU not affected by %s",
                       spared);
    if (!exposure->opened.count)
        return xstrdup("not known: see 'spectax explain'");
    if (!present)
        return xformat("no vector of %s; elsewhere %s, along %s", questions->threat.name, opened,
                       vectors);
    return xformat("%s, along %s", opened, vectors);
}

void exposure_clear(struct exposure *exposure)
{
    strlist_clear(&exposure->opened);
    strlist_clear(&exposure->spared);
}

bool exposure_is_freebsd(const struct report *report)
{
    return text_equal(json_text_at(report->result->machine, "os", ""), "FreeBSD");
}
