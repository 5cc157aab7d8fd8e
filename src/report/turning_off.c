#include "report/turning_off.h"

#include "base/text.h"
#include "catalog/factors.h"
#include "catalog/knob_switches.h"
#include "catalog/vulnerabilities.h"
#include "machine/exposure.h"
#include "machine/system.h"

bool turning_off_knows(const char *name)
{
    return catalog_find_mechanism(name) || catalog_find_vulnerability(name) ||
           text_equal(name, "mitigations");
}

/* A boot's own kernel speaks for it. */
static void describe_machine(const struct result *result, size_t cell, struct machine *machine)
{
    const json_t *evidence = result->cells[cell].evidence;

    machine_from_json(json_object_get(evidence, "vulnerabilities") ? evidence : result->machine,
                      machine);
}

static unsigned arch_of(const struct machine *machine)
{
    return catalog_arch(machine->arch) ?: ARCH_X86;
}

/* The boot parameters that give a cell's level, or have the same effect; NULL if there are none. */
static const char *parameters_of_level(const struct plan *plan, size_t cell, size_t axis,
                                       unsigned arch)
{
    const struct level *level = plan_level(plan, cell, axis);

    for (const struct knob_setting *row = catalog_knob_settings;
         level && level->knob_only && row->factor; row++)
        if (text_equal(row->factor, plan->axes[axis].name) && text_equal(row->level, level->name))
            return row->like;
    return !level ? NULL : arch == ARCH_X86 ? level->boot : level->boot_arm64;
}

/* The same, also for a level of `mitigations` that names attack vectors. */
static char *parameters_of_any_level(const struct plan *plan, size_t cell, size_t axis,
                                     unsigned arch)
{
    const struct factor *factor = catalog_factor(plan->axes[axis].name);
    const char *words = parameters_of_level(plan, cell, axis, arch);
    SCOPED(settings) settings = {0};

    if (words || !factor || !factor->is_group)
        return words ? xstrdup(words) : NULL;
    boot_switch.ask(factor, plan_value(plan, cell, axis), &settings);
    return settings.x86.words.count ? settings_boot_words(&settings, arch) : NULL;
}

/* The study's own off level keeps IBPB forced so as to isolate STIBP, which no user should copy. */
static const char *stibp_off_parameters(const struct machine *machine)
{
    static const char on_request[] = "spectre_v2_user=prctl";
    OWNED_MEMORY char *line = exposure_apply_words(machine->boot_params, on_request);
    SCOPED(machine) booted = {0};

    exposure_predict(machine, line, &booted);
    return machine->vulnerability_count && !machine_runs(&booted, "stibp") ? on_request
                                                                           : "spectre_v2_user=off";
}

static const char *off_parameters(const struct machine *machine, const char *name,
                                  const char *measured)
{
    const struct mechanism *mechanism = catalog_find_mechanism(name);
    const struct known_vulnerability *known = catalog_find_vulnerability(name);
    const struct freebsd_factor *on_freebsd = catalog_freebsd_factor(name);
    unsigned arch = arch_of(machine);

    if (!machine_os(machine)->has_command_line)
        return on_freebsd ? on_freebsd->off : NULL;
    if (text_equal(name, "mitigations"))
        return "mitigations=off";
    if (arch == ARCH_OTHER)
        return NULL;
    if (arch == ARCH_X86 && text_equal(name, "stibp"))
        return stibp_off_parameters(machine);
    if (measured)
        return measured;
    if (text_equal(name, "ib"))
        return arch == ARCH_X86 ? "spectre_v2_user=off" : NULL;
    if (mechanism)
        return mechanism == &catalog_smt ? "" : each_off_words(mechanism->name, arch);
    return arch == ARCH_X86 ? known->switches.x86_off : known->switches.arm64_off;
}

static bool is_unaffected(const struct machine *machine, const char *name)
{
    const struct vulnerability *one = machine_find(machine, name);

    return one && one->state == STATE_NOT_AFFECTED;
}

/* What going from the parameters `from` to `to` opens. An empty `to` takes `from` away. */
static void add_opened(const struct report *report, const struct machine *machine, const char *from,
                       const char *to, struct exposure *exposure)
{
    OWNED_MEMORY char *base = exposure_apply_words(*to ? machine->boot_params : "", from);
    OWNED_MEMORY char *line = *to ? exposure_apply_words(base, to) : xstrdup("");
    OWNED_MEMORY char *usual_line = exposure_apply_words(report->machine.boot_params, to);
    SCOPED(strlist) elsewhere = {0};
    unsigned vectors = typical_exposure(arch_of(machine), ANSWER_UNKNOWN, line, base, &elsewhere);

    if (machine->vulnerability_count)
        vectors = exposure_list(machine, line, machine_os(machine)->has_command_line ? base : NULL,
                                &exposure->opened);
    exposure->vectors = vectors;
    for (const char *const *name = strlist_view(&elsewhere); *name; name++)
        if (!machine->vulnerability_count)
            strlist_add(&exposure->opened, *name);
        else if (is_unaffected(machine, *name))
            strlist_add(&exposure->unaffected, *name);
    /* On the user's own kernel command line, the parameters may override more than in the study. */
    if (!plan_venue(report->plan)->is_isolated)
        exposure->vectors |= exposure_list(&report->machine, usual_line, NULL, &exposure->opened);
    strlist_sort(&exposure->opened);
}

/* Where no setting is known to open anything, whatever it guards counts as open. */
static void add_guarded(const struct machine *machine, const char *const *served, unsigned vectors,
                        struct exposure *exposure)
{
    for (; *served; served++) {
        if (is_unaffected(machine, *served)) {
            strlist_add_once(&exposure->unaffected, *served);
        } else if (machine_find(machine, *served) || !machine->vulnerability_count ||
                   !machine_os(machine)->has_command_line) {
            strlist_add_once(&exposure->opened, *served);
            exposure->vectors |= vectors;
        }
    }
}

void turning_off_assess(const struct report *report, size_t axis, size_t on, size_t off,
                        const char *name, struct exposure *exposure)
{
    const struct plan *plan = report->plan;
    const struct factor *factor = catalog_factor(name);
    const struct mechanism *mechanism = catalog_find_mechanism(name);
    const struct known_vulnerability *known = catalog_find_vulnerability(name);
    SCOPED(machine) machine = {0};

    describe_machine(report->result, on, &machine);

    unsigned arch = arch_of(&machine);
    const char *from =
        parameters_of_level(plan, on, axis, arch) ?: (mechanism == &catalog_smt ? "nosmt" : "");
    bool has_command_line = machine_os(&machine)->has_command_line;
    *exposure = (struct exposure){
        .boot = off_parameters(&machine, name, parameters_of_level(plan, off, axis, arch))};
    if (has_command_line && (mechanism || known))
        exposure->takes_along = (mechanism ? mechanism->switches : known->switches).takes_along;
    if (exposure->boot)
        add_opened(report, &machine, has_command_line ? from : "", exposure->boot, exposure);
    if (factor && factor->guards) {
        exposure->takes_along = NULL;
        strlist_add(&exposure->opened, factor->guards);
        exposure->vectors = catalog_find_unreported(factor->guards)->vectors;
    }
    if (!exposure->opened.count && mechanism)
        add_guarded(&machine, mechanism->serves, mechanism->vectors, exposure);
    else if (!exposure->opened.count && known)
        add_guarded(&machine, LIST(known->name), known->vectors, exposure);
    if (exposure->boot && mechanism && !plan_venue(plan)->is_isolated)
        exposure->vectors |= exposure_unlisted_for(&report->machine, mechanism, exposure->boot, "",
                                                   &exposure->opened);
}

bool turning_off_for_level(const struct report *report, size_t axis, size_t on, size_t other,
                           struct exposure *exposure)
{
    SCOPED(machine) machine = {0};

    describe_machine(report->result, on, &machine);

    OWNED_MEMORY char *from = parameters_of_any_level(report->plan, on, axis, arch_of(&machine));
    OWNED_MEMORY char *to = parameters_of_any_level(report->plan, other, axis, arch_of(&machine));
    *exposure = (struct exposure){0};
    if (!from || !to || !machine_os(&machine)->has_command_line)
        return false;
    add_opened(report, &machine, from, to, exposure);
    if (!plan_venue(report->plan)->is_isolated)
        exposure->vectors |= exposure_unlisted(&report->machine, to, from, &exposure->opened);
    return true;
}

const char *turning_off_parameters(const struct machine *machine, const char *mechanism)
{
    return off_parameters(machine, mechanism, NULL);
}

void turning_off_judge(const struct machine *machine, const char *words,
                       const struct strlist *stopped, struct exposure *exposure)
{
    *exposure = (struct exposure){.boot = words};
    if (words) {
        OWNED_MEMORY char *line = exposure_apply_words(machine->boot_params, words);

        exposure->vectors = exposure_list(machine, line, NULL, &exposure->opened);
        exposure->vectors |= exposure_unlisted(machine, line, NULL, &exposure->opened);
    }
    if (exposure->opened.count)
        return;
    for (size_t i = 0; i < stopped->count; i++) {
        const struct mechanism *mechanism = catalog_mechanism(stopped->items[i]);
        /* A process opts in against the main vulnerability alone. */
        bool is_opt_in = mechanism->process_factor && !machine_runs(machine, mechanism->name);

        add_guarded(machine, is_opt_in ? LIST(mechanism->serves[0]) : mechanism->serves,
                    mechanism->vectors, exposure);
    }
}

char *exposure_describe(const struct exposure *exposure, const struct questions *questions)
{
    unsigned present =
        exposure->vectors & (questions->has_threat ? questions->threat.vectors : ~0U);
    OWNED_MEMORY char *risk =
        catalog_describe_risk(strlist_view(&exposure->opened), present ?: exposure->vectors);
    OWNED_MEMORY char *unaffected = strlist_join(&exposure->unaffected, ", ");

    if (!exposure->opened.count && exposure->unaffected.count)
        return xformat("None that the kernel lists: it reports this CPU as not affected by %s.",
                       unaffected);
    if (!exposure->opened.count)
        return xstrdup("None that the kernel lists. 'spectax explain' says what the mitigation "
                       "protects against.");
    if (!present && questions->has_threat)
        return xformat("None within the threat model '%s'. Outside it: %s", questions->threat.name,
                       risk);
    return TAKE(risk);
}

void exposure_clear(struct exposure *exposure)
{
    strlist_clear(&exposure->opened);
    strlist_clear(&exposure->unaffected);
}

void exposure_copy(struct exposure *copy, const struct exposure *exposure)
{
    *copy = *exposure;
    copy->opened = copy->unaffected = (struct strlist){0};
    strlist_add_all(&copy->opened, strlist_view(&exposure->opened));
    strlist_add_all(&copy->unaffected, strlist_view(&exposure->unaffected));
}

char *turning_off_setting_title(const struct report *report)
{
    const struct os *os = machine_os(&report->machine);

    return xformat("%s %s", os->name, os->has_command_line ? "boot parameter" : "setting");
}
