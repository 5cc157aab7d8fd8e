/* What spectre-meltdown-checker's verdicts add to the kernel's words. */
#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "paste/gathering.h"

/* The reasons of a good verdict that name what runs. */
static const struct {
    const char *vulnerability;
    const char *words;
    const char *mechanism;
} reasons[] = {
    {"meltdown", "PTI mitigates", "pti"},
    {"spectre_v2", "Full retpoline", "retpoline"},
    {"spectre_v2", "Full generic retpoline", "retpoline"},
    {"spectre_v2", "retpoline mitigate", "retpoline"},
    {"spectre_v2", "Retpoline mitigate", "retpoline"},
    {"spectre_v2", "Full IBPB is mitigating", "ibpb"},
    {"spec_store_bypass", "SSBD mitigates", "ssbd"},
    {"spectre_v2", "Enhanced IBRS", "eibrs"},
    {"spectre_v2", "IBRS + IBPB are mitigating", "ibrs"},
    {"spectre_v2", "IBRS/IBPB are mitigating", "ibrs"},
    {"spectre_v2", "IBRS mitigates", "ibrs"},
    {"spectre_v2", "IBRS is mitigating", "ibrs"},
    {"spectre_v2", "Branch predictor hardening mitigates", "bp-harden"},
    {"mds",
     "Your microcode and kernel are both up to date for this mitigation, and mitigation is "
     "enabled",
     "verw"},
};

enum state verdicts_state_of_ok(const char *info)
{
    for (const char *const *words = LIST("not affected", "not vulnerable", "unaffected"); *words;
         words++)
        if (strcasestr(info, *words) && !text_after(info, "Mitigation"))
            return STATE_NOT_AFFECTED;
    return STATE_MITIGATED;
}

static const int severity[] = {
    [STATE_NOT_AFFECTED] = 0, [STATE_MITIGATED] = 1, [STATE_UNKNOWN] = 2, [STATE_VULNERABLE] = 3};

static const char *mechanism_named(const char *name, const struct verdict_on_cve *verdict)
{
    for (size_t i = 0; i < COUNT(reasons) && verdict->state == STATE_MITIGATED; i++)
        if (text_equal(reasons[i].vulnerability, name) &&
            text_after(verdict->info, reasons[i].words))
            return reasons[i].mechanism;
    return NULL;
}

/* A vulnerability with several CVEs is in the state of the worst. */
static void apply(struct machine *machine, const char *name, const struct verdict_on_cve *verdict)
{
    struct vulnerability *one = machine_find(machine, name);
    bool first = !one;

    one = one ?: machine_add(machine, name, "", SOURCE_CHECKER);
    if (one->source != SOURCE_CHECKER)
        return;
    if (first || severity[verdict->state] > severity[one->state]) {
        one->state = verdict->state;
        memory_replace(&one->raw, xformat("%s: %s", verdict->cve, verdict->info));
    }
    if (mechanism_named(name, verdict))
        strlist_add_once(&one->meaning.always, mechanism_named(name, verdict));
}

void verdicts_fill_gaps(struct gathering *gathering)
{
    struct machine *machine = gathering->machine;

    for (size_t i = 0; i < gathering->verdict_count; i++) {
        const struct verdict_on_cve *verdict = &gathering->verdicts[i];
        const struct known_vulnerability *known = catalog_find_vulnerability(verdict->cve);

        if (known)
            apply(machine, known->name, verdict);
        else
            *APPEND(machine->other_cves, machine->other_cve_count) =
                (struct vulnerability){.name = xstrdup(verdict->cve),
                                       .raw = xstrdup(verdict->info),
                                       .state = verdict->state,
                                       .source = SOURCE_CHECKER};
    }
}

void verdicts_list_differences(struct gathering *gathering)
{
    for (size_t i = 0; i < gathering->verdict_count; i++) {
        const struct verdict_on_cve *verdict = &gathering->verdicts[i];
        const struct known_vulnerability *known = catalog_find_vulnerability(verdict->cve);
        const struct vulnerability *one =
            known ? machine_find(gathering->machine, known->name) : NULL;

        if (!one || one->source >= SOURCE_CHECKER || one->state == verdict->state ||
            (one->state <= STATE_MITIGATED && verdict->state <= STATE_MITIGATED &&
             !mechanism_named(one->name, verdict)))
            continue;
        strlist_format(&gathering->machine->differences,
                       "%s: spectre-meltdown-checker calls %s %s (%s), but the kernel says '%s', "
                       "and spectax goes by the kernel",
                       one->name, verdict->cve, catalog_state_names[verdict->state], verdict->info,
                       one->raw);
    }
}
