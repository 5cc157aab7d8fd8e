/* Whether the workload runs with a mitigation when spectax is not there. */
#include "report/turning_off.h"

#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "machine/exposure.h"
#include "platform/speculation.h"
#include "report/ranking/ranking.h"

bool in_force_is_assumed(const struct report *report, size_t axis)
{
    return result_is_imported(report->result) || !catalog_factor(report->plan->axes[axis].name);
}

/* Linux turns most mitigations on wherever they are needed, and the rest only on request. */
static bool is_assumed_on(const struct report *report, size_t axis, size_t on)
{
    const char *name = report->plan->axes[axis].name;
    const struct mechanism *mechanism = catalog_find_mechanism(name);
    const struct factor *factor =
        catalog_factor(name) ?: catalog_factor(mechanism ? mechanism->name : "");

    const char *value = plan_value(report->plan, on, axis);
    const struct level *level = plan_level(report->plan, on, axis);
    OWNED_MEMORY char *setting = xformat("%s=%s", name, value);
    SCOPED(strlist) named = {0};

    /* The reader has named the level that they run. */
    strlist_split(&named, report->questions.baseline ?: "", ", ");
    if (strlist_has(&named, setting))
        return true;
    if ((level && (level->runs || text_equal(value, "force"))) || strstr(value, "nosmt"))
        return false;
    return !(factor && factor->only_on_request) &&
           catalog_find_vulnerability(name) != catalog_vulnerability("spec_store_bypass");
}

static bool has_status_on(const struct factor *factor, const json_t *facts)
{
    const json_t *state;
    size_t index;

    json_array_foreach (json_object_get(facts, "status"), index, state)
        if (json_is_string(state) && factor->status_on &&
            text_index(factor->status_on, json_string_value(state)) >= 0)
            return true;
    return false;
}

/* A process pays if it inherits the protection, or turns it on although spectax turned it off. */
static bool is_on_for_the_task(const struct factor *factor, const struct level *level,
                               const json_t *on, const json_t *off)
{
    json_int_t inherited =
        json_integer_value(json_object_get(json_object_get(on, factor->name), "inherited"));
    json_int_t wanted =
        level->enable_protects ? PR_SPEC_ENABLE : PR_SPEC_DISABLE | PR_SPEC_FORCE_DISABLE;

    return (inherited > 0 && inherited & wanted) ||
           has_status_on(factor, json_object_get(off, factor->name));
}

/* Every switch that differs between the two cells must have begun as the protected cell has it. */
static bool knobs_began_on(const json_t *on, const json_t *off)
{
    const char *name;
    json_t *original;

    json_object_foreach (json_object_get(on, "original_knobs"), name, original) {
        const json_t *with = json_object_get(json_object_get(on, "knobs"), name);

        if (!json_equal(with, json_object_get(json_object_get(off, "knobs"), name)) &&
            !json_equal(with, original))
            return false;
    }
    return true;
}

/* The host in its usual boot. A guest has none, so its kernel's defaults stand for it. */
static void describe_usual(const struct result *result, const json_t *evidence,
                           struct machine *usual)
{
    SCOPED(machine) guest = {0};

    if (!plan_venue(result->plan)->is_isolated) {
        machine_from_json(result->machine, usual);
        return;
    }
    machine_from_json(evidence, &guest);
    if (!*guest.boot_params || text_equal(guest.boot_params, "mitigations=auto"))
        machine_from_json(evidence, usual);
    else
        exposure_predict(&guest, "", usual);
}

/* One mechanism can serve in several ways, as IBPB does, so each vulnerability is compared too. */
static bool mitigates_as_usual(const struct machine *usual, const json_t *on, const json_t *off)
{
    SCOPED(machine) with = {0};
    SCOPED(machine) without = {0};

    machine_from_json(on, &with);
    machine_from_json(off, &without);
    if (with.smt_known && with.smt != without.smt && with.smt != usual->smt)
        return false;
    for (size_t i = 0; i < with.vulnerability_count; i++) {
        const struct vulnerability *one = &with.vulnerabilities[i];
        const struct vulnerability *unprotected = machine_find(&without, one->name);
        const struct vulnerability *usually = machine_find(usual, one->name);

        for (const char *const *name = strlist_view(&one->meaning.always); *name; name++)
            if (usually && unprotected && !strlist_has(&unprotected->meaning.always, *name) &&
                !strlist_has(&usually->meaning.always, *name))
                return false;
    }
    return true;
}

/* All that the protected cell runs beyond the other must run in the usual boot too. */
static bool runs_as_usual(const struct result *result, const struct machine *usual,
                          const char *mechanism, size_t on, size_t off)
{
    SCOPED(strlist) added = {0};

    ranks_add_only_in(result, on, off, "", &added);
    for (size_t i = 0; i < added.count; i++)
        if (!machine_runs(usual, added.items[i]))
            return false;
    return added.count || machine_runs(usual, mechanism);
}

bool in_force(const struct report *report, size_t axis, size_t on, size_t off)
{
    const struct plan *plan = report->plan;
    const struct factor *factor = catalog_factor(plan->axes[axis].name);
    const struct level *level = plan_level(plan, on, axis);
    const json_t *with = report->result->cells[on].evidence;
    const json_t *without = report->result->cells[off].evidence;
    SCOPED(machine) usual = {0};

    if (in_force_is_assumed(report, axis))
        return is_assumed_on(report, axis, on);
    if (plan->axes[axis].via == &knob_switch && json_object_get(with, "original_knobs"))
        return knobs_began_on(with, without);
    if (plan->axes[axis].via == &task_switch && level && !level->boot)
        return is_on_for_the_task(factor, level, with, without);
    describe_usual(report->result, with, &usual);
    /* SMT protects by being off, which no guest's kernel chooses by itself. */
    if (text_equal(factor->name, catalog_smt.name))
        return !plan_venue(plan)->is_isolated && usual.smt_known && !usual.smt;
    if (level && level->conditional)
        return strlist_has(&usual.conditional_mechanisms, factor->name);
    return mitigates_as_usual(&usual, with, without) &&
           runs_as_usual(report->result, &usual, level && level->runs ? level->runs : factor->name,
                         on, off);
}
