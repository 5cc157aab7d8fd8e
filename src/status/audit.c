#include "status/audit.h"

#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "machine/inference.h"

bool audit_parse_required(const char *text, struct strlist *required, struct error *err)
{
    SCOPED(strlist) words = {0};

    strlist_split(&words, text, ", ");
    for (size_t i = 0; i < words.count; i++) {
        const struct known_vulnerability *known = catalog_find_vulnerability(words.items[i]);
        const struct named_subissue *subissue = catalog_find_subissue(words.items[i]);

        if (subissue)
            strlist_add_once(required, subissue->name);
        else
            strlist_add_once(required, known ? known->name : words.items[i]);
    }
    return words.count || fail(err, ERROR_USAGE, "give 'all' or names of vulnerabilities");
}

static void require_state(struct audit *audit, const char *name, enum state state)
{
    OWNED_MEMORY char *phrase = xformat("%s is %s", name, catalog_state_names[state]);

    if (state == STATE_VULNERABLE || state == STATE_UNKNOWN)
        strlist_add_once(&audit->unmet, phrase);
}

static bool refuse_name(const char *name, struct error *err)
{
    SCOPED(strlist) names = {0};
    const struct mechanism *mechanism = catalog_find_mechanism(name);

    for (size_t i = 0; i < catalog_vulnerability_count; i++)
        strlist_add(&names, catalog_vulnerabilities[i].name);

    OWNED_MEMORY char *all = strlist_join(&names, ", ");
    error_hint(err, "the names are: all, %s", all);
    error_suggest(err, strlist_view(&names), mechanism ? mechanism->serves[0] : name);
    return fail(err, ERROR_USAGE, "--require: '%s' is not a vulnerability", name);
}

static void warn_of_partial(struct audit *audit, const char *name, const struct vulnerability *one)
{
    OWNED_MEMORY char *open = strlist_join(&one->meaning.exposures, "; ");

    warnings_add(&audit->warnings, "partly-mitigated",
                 "%s meets --require, but is mitigated only in part: %s", name, open);
}

static void require_subissue(struct audit *audit, const struct named_subissue *named)
{
    const struct vulnerability *one = machine_find(&audit->machine, named->vulnerability);
    enum state state = one ? vulnerability_subissue_state(one, named->subissue) : STATE_UNKNOWN;

    if (state == STATE_UNKNOWN)
        strlist_format(&audit->unmet, "%s is unknown (%s does not report on it)", named->name,
                       named->vulnerability);
    else
        require_state(audit, named->name, state);
    if (state == STATE_MITIGATED && named->subissue == SUBISSUE_VMX &&
        vulnerability_is_partial(one))
        warn_of_partial(audit, named->name, one);
}

static bool require(struct audit *audit, const char *name, struct error *err)
{
    const struct machine *machine = &audit->machine;
    bool all = text_equal(name, "all");
    bool listed = false;

    if (catalog_find_subissue(name)) {
        require_subissue(audit, catalog_find_subissue(name));
        return true;
    }
    for (size_t i = 0; machine_entry(machine, i); i++) {
        const struct vulnerability *one = machine_entry(machine, i);
        bool is_cve = i >= machine->vulnerability_count;

        if (!all && (is_cve ? strcasecmp(one->name, name) : strcmp(one->name, name)) != 0)
            continue;
        listed = true;
        require_state(audit, one->name, one->state);
        if (vulnerability_is_partial(one))
            warn_of_partial(audit, one->name, one);
    }
    if (all && machine->incomplete)
        strlist_add(&audit->unmet, "part of the input is unknown (it could not be read)");
    if (all && threat_rests_on_log(machine))
        strlist_add(&audit->unmet, "the rest is unknown (the kernel's log does not list them all)");
    if (!listed && !all && !catalog_vulnerability(name) && !catalog_find_unreported(name))
        return refuse_name(name, err);
    if (!listed)
        strlist_format(&audit->unmet, "%s is unknown (not listed)",
                       all ? "every vulnerability" : name);
    return true;
}

static void warn_of(const struct vulnerability *one, struct warnings *warnings)
{
    OWNED_MEMORY char *unrecognised = strlist_join(&one->meaning.unrecognised, "; ");

    if (!catalog_vulnerability(one->name))
        warnings_add(warnings, "unknown-vulnerability",
                     "%s is a vulnerability that spectax does not know: it is shown as given",
                     one->name);
    if (*unrecognised)
        warnings_add(
            warnings, "unknown-wording",
            "%s: the wording '%s' is not known, so spectax cannot tell which mitigation it means",
            one->name, unrecognised);
    if (one->reason && one->source == SOURCE_KERNEL)
        warnings_add(warnings, "state-unknown", "%s is unknown: %s", one->name, one->reason);
}

/* eibrs shows under retbleed=off too, because it runs for spectre_v2. */
static const char *find_own_mechanism(const struct vulnerability *one)
{
    for (size_t i = 0; i < one->meaning.always.count; i++) {
        const struct mechanism *mechanism = catalog_mechanism(one->meaning.always.items[i]);

        if (text_equal(mechanism->serves[0], one->name) || text_equal(mechanism->name, "verw"))
            return mechanism->name;
    }
    return NULL;
}

static void compare_with_boot_line(const struct machine *machine, struct strlist *differences)
{
    SCOPED(strlist) words = {0};

    catalog_parameters_in_force(machine->boot_params, machine_accumulates_params(machine), &words);
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];
        const struct known_vulnerability *known = catalog_vulnerability(one->name);
        const char *running = find_own_mechanism(one);

        for (size_t at = 0; known && running && at < words.count; at++) {
            if (!catalog_parameter_turns_off(words.items[at], known))
                continue;
            strlist_format(differences,
                           "%s: the kernel command line says %s, but %s runs anyway (%s): another "
                           "setting overrides it, or this kernel ignores the parameter",
                           one->name, words.items[at], running, one->raw);
            break;
        }
    }
}

bool audit_conclude(struct audit *audit, struct error *err)
{
    const struct machine *machine = &audit->machine;

    if (!machine_entry(machine, 0))
        warnings_add(&audit->warnings, "no-vulnerabilities",
                     "the kernel lists no vulnerabilities, so their state is "
                     "unknown: it is too old, or /sys is not mounted");
    for (size_t i = 0; i < machine->vulnerability_count; i++)
        warn_of(&machine->vulnerabilities[i], &audit->warnings);
    strlist_add_all(&audit->differences, strlist_view(&machine->differences));
    compare_with_boot_line(machine, &audit->differences);
    for (size_t i = 0; i < audit->differences.count; i++)
        warnings_add(&audit->warnings, "sources-differ", "%s", audit->differences.items[i]);
    for (size_t i = 0; i < audit->required.count; i++)
        if (!require(audit, audit->required.items[i], err))
            return false;
    return true;
}

void audit_list_remarks(const struct machine *machine, struct strlist *remarks)
{
    const struct vulnerability *meltdown = machine_find(machine, "meltdown");

    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];
        OWNED_MEMORY char *paid = strlist_join(&one->meaning.always, " and ");

        if (one->state == STATE_VULNERABLE && *paid)
            strlist_format(
                remarks, "%s: %s is active and costs time, but it does not close the vulnerability",
                one->name, paid);
        if (one->meaning.remark)
            strlist_format(remarks, "%s: %s", one->name, one->meaning.remark);
        if (one->reason && one->source != SOURCE_KERNEL)
            strlist_format(remarks, "%s: %s", one->name, one->reason);
    }
    if (threat_rests_on_log(machine))
        strlist_add(remarks, "the kernel's log shows what was chosen at boot. It leaves out some "
                             "mitigations and most that are off, so the sysfs files tell more");
    if (machine_runs(machine, "pti") && meltdown && meltdown->state == STATE_NOT_AFFECTED)
        strlist_add(remarks, "pti runs although the CPU is not affected by meltdown");
    if (machine_runs(machine, "pti") && machine->pcid_known && !machine->pcid)
        strlist_add(remarks,
                    "pti runs without PCID, so every kernel entry and exit also flushes the TLB");
    if (text_has_word(machine->boot_params, "ssbd=force-on") && !machine_runs(machine, "ssbd"))
        strlist_add(remarks, "ssbd=force-on turns ssbd on for every process, although the arm64 "
                             "kernel still says \"via prctl\"");
    if (catalog_arch(machine->arch) == ARCH_ARM64 && meltdown &&
        meltdown->state == STATE_NOT_AFFECTED)
        strlist_add(remarks, "on arm64, KASLR or kpti=1 can keep pti on where meltdown is \"Not "
                             "affected\": only the kernel's log shows that");
}

void audit_clear(struct audit *audit)
{
    machine_clear(&audit->machine);
    threat_clear(&audit->threat);
    warnings_clear(&audit->warnings);
    strlist_clear(&audit->differences);
    strlist_clear(&audit->required);
    strlist_clear(&audit->unmet);
}
