#include "report/systems.h"

#include "report/change.h"

/* Those of `names` that the other machine does not run, or with `on_request` not even offer. */
static json_t *lacking(const struct strlist *names, const struct machine *other, bool on_request)
{
    SCOPED(strlist) found = {0};

    for (const char *const *name = strlist_view(names); *name; name++)
        if (!strlist_has(&other->mechanisms, *name) &&
            !(on_request && strlist_has(&other->conditional_mechanisms, *name)))
            strlist_add(&found, *name);
    return json_text_list(&found);
}

/* Whether the kernel's texts may stand for mechanisms that the lists lack. */
static bool is_partly_unknown(const struct machine *machine)
{
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];

        if (one->meaning.unrecognised.count || one->meaning.hides_fields)
            return true;
    }
    return false;
}

static json_t *difference_of(json_t *system, json_t *baseline)
{
    SCOPED(machine) after = {0};
    SCOPED(machine) before = {0};
    OWNED_JSON json_t *old = facts_of_machine(json_object_get(baseline, "machine"));
    OWNED_JSON json_t *new = facts_of_machine(json_object_get(system, "machine"));

    machine_from_json(json_object_get(baseline, "machine"), &before);
    machine_from_json(json_object_get(system, "machine"), &after);
    return json_pack("{sO sO so so so so sb so}", "levels", json_object_get(system, "levels"),
                     "baseline", json_object_get(baseline, "levels"), "added",
                     lacking(&after.mechanisms, &before, false), "removed",
                     lacking(&before.mechanisms, &after, false), "added_on_request",
                     lacking(&after.conditional_mechanisms, &before, true), "removed_on_request",
                     lacking(&before.conditional_mechanisms, &after, true), "complete",
                     !is_partly_unknown(&before) && !is_partly_unknown(&after), "differences",
                     facts_differences(old, new));
}

json_t *systems_differences(const struct report *report)
{
    const json_t *systems = json_object_get(report->result->import, "systems");
    const struct plan *plan = report->plan;
    OWNED_JSON json_t *first = json_object();
    json_t *list = json_array();
    json_t *baseline = NULL;
    size_t index;
    json_t *system;

    for (size_t axis = plan_param_count(plan); axis < plan->axis_count; axis++)
        json_object_set_new(first, plan->axes[axis].name,
                            json_text(plan->axes[axis].values.items[0]));
    json_array_foreach (systems, index, system)
        if (json_equal(json_object_get(system, "levels"), first))
            baseline = system;
    json_array_foreach (systems, index, system)
        if (baseline && system != baseline && json_is_object(json_object_get(system, "levels")))
            json_array_append_new(list, difference_of(system, baseline));
    return list;
}
