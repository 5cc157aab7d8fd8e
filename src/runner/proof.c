#include "runner/proof.h"

#include "catalog/workloads.h"
#include "plan/levels.h"
#include "switch/choice.h"
#include "switch/switch.h"

size_t proof_find_unreached(const struct plan *plan, size_t cell, struct readback seen,
                            struct evidence *evidence)
{
    const struct workload *workload = plan->workload ? catalog_workload(plan->workload) : NULL;
    SCOPED(strlist) forced = {0};

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const struct level *level = plan_level(plan, cell, axis);

        if (level && level->protects)
            strlist_add(&forced, level->runs ?: plan->axes[axis].name);
    }
    seen.forced = &forced;
    seen.thread_factor = workload ? workload->thread_factor : NULL;
    seen.has_server = plan->service.script != NULL;
    seen.is_emulated =
        plan_is_emulated(plan) || (seen.site && machine_is_emulated(&seen.site->machine));
    evidence->facts = plan_boots(plan) ? boot_evidence(seen.machine) : json_object();
    json_object_set_new(evidence->facts, "substituted", json_object());
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        struct factor factor = levels_factor(plan, axis);

        evidence->refusal =
            plan->axes[axis].via->prove(&factor, plan_value(plan, cell, axis), &seen, evidence);
        if (evidence->refusal)
            return axis;
    }
    return NOT_FOUND;
}

char *proof_describe_refusal(const struct plan *plan, size_t cell, size_t axis, const char *why)
{
    if (axis == NOT_FOUND)
        return xstrdup(why);
    return xformat("%s=%s cannot be set: %s", plan->axes[axis].name, plan_value(plan, cell, axis),
                   why);
}

static bool has_enough_levels(const struct plan *plan, const bool *gone, size_t axis)
{
    size_t seen = NOT_FOUND;

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        if (gone[cell])
            continue;
        if (!plan->axes[axis].is_factor ||
            (seen != NOT_FOUND && seen != plan_cell(plan, cell)[axis]))
            return true;
        seen = plan_cell(plan, cell)[axis];
    }
    return false;
}

bool proof_leaves_enough(const struct result *result, const struct cell_group *without)
{
    const struct plan *plan = result->plan;
    OWNED_MEMORY bool *gone = xcalloc(plan->cell_count, sizeof(bool));

    for (size_t cell = 0; cell < plan->cell_count; cell++)
        gone[cell] = result->cells[cell].skipped;
    for (size_t i = 0; i < without->count; i++)
        gone[without->cells[i]] = true;
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        if (!has_enough_levels(plan, gone, axis))
            return false;
    return plan->axis_count > 0;
}

bool proof_skip(struct writer *writer, const struct site *site, size_t cell, size_t axis,
                const char *reason, struct error *err)
{
    const struct plan *plan = writer->result->plan;
    OWNED_MEMORY char *text = proof_describe_refusal(plan, cell, axis, reason);

    if (writer->result->cells[cell].skipped)
        return true;
    if (writer->result->blocks)
        return fail(err, ERROR_FAILED, "a level that worked earlier in this run no longer does: %s",
                    text);
    if (!writer_add(writer, err, "skip", "{so so}", "cell", json_count(cell), "reason",
                    json_text(text)))
        return false;
    if (proof_leaves_enough(writer->result, &(struct cell_group){0}))
        return true;
    if (axis != NOT_FOUND) {
        struct factor factor = levels_factor(plan, axis);

        plan->axes[axis].via->hint(&factor, site, err);
    }
    error_set(err, ERROR_UNAVAILABLE, "%s", text);
    err->code = axis == NOT_FOUND ? NULL : ERROR_CODE_REFUSED;
    return false;
}

bool proof_skip_group(struct writer *writer, const struct site *site,
                      const struct cell_group *group, size_t axis, const char *reason,
                      struct error *err)
{
    for (size_t i = 0; i < group->count; i++)
        if (!proof_skip(writer, site, group->cells[i], axis, reason, err))
            return false;
    return true;
}

bool proof_skip_refused(struct writer *writer, const struct site *site, struct error *err)
{
    const struct plan *plan = writer->result->plan;

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        SCOPED(refusal) refusal = {0};
        size_t axis = levels_find_refused(plan, cell, site, &refusal);

        if (axis != NOT_FOUND && !proof_skip(writer, site, cell, axis, refusal.reason, err))
            return false;
    }
    return true;
}
