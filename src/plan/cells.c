#include "plan/cells.h"

#include <stdlib.h>

#include "base/text.h"
#include "machine/machine.h"
#include "plan/each.h"

static void add_default_levels(const struct plan *plan, struct axis *axis)
{
    const struct factor *factor = catalog_factor(axis->name);

    if (factor && factor->usual) {
        strlist_add_all(&axis->values, factor->usual);
        return;
    }
    strlist_add(&axis->values, "off");
    for (const struct level *level = factor ? factor->levels : NULL; level && level->name; level++)
        if (level->workload && plan->workload && text_equal(level->workload, plan->workload))
            strlist_add(&axis->values, level->name);
    strlist_add(&axis->values, "on");
}

static bool cross_axes(struct plan *plan, struct error *err)
{
    double product = 1;

    for (size_t i = 0; i < plan->axis_count; i++)
        product *= (double)plan->axes[i].values.count;
    if (product > PLAN_MOST_CELLS) {
        error_hint(err, "use fewer levels, or split the study");
        return fail(err, ERROR_USAGE, "this plan has %.0f cells, and the limit is 10,000", product);
    }

    free(plan->cells);
    plan->cell_count = (size_t)product;
    plan->cells = xcalloc(plan->cell_count * plan->axis_count, sizeof(size_t));
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        size_t rest = cell;

        for (size_t axis = plan->axis_count; axis--; rest /= plan->axes[axis].values.count)
            plan->cells[cell * plan->axis_count + axis] = rest % plan->axes[axis].values.count;
    }
    return true;
}

static bool settle_levels(const struct plan *plan, struct axis *axis, struct error *err)
{
    bool is_cmdline = text_equal(axis->name, "cmdline");

    if (text_equal(axis->name, "each"))
        each_spell_levels(axis);
    for (size_t i = 0; is_cmdline && i < axis->values.count; i++)
        if (!*text_trim(axis->values.items[i]))
            memory_replace(&axis->values.items[i], xstrdup("default"));
    if (axis->values.count)
        return true;
    if (is_cmdline || text_equal(axis->name, "kernel"))
        return fail(err, ERROR_USAGE, "'%s' needs its levels, as in %s", axis->name,
                    is_cmdline ? "'cmdline=default,nopti nospectre_v2'"
                               : "kernel=old/bzImage,new/bzImage");
    add_default_levels(plan, axis);
    return true;
}

bool cells_list(struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->axis_count; i++)
        if (!settle_levels(plan, &plan->axes[i], err))
            return false;
    /* A guest's probe boots to find out what runs; the real machine knows. */
    if (plan->system.reboot && each_is_open(plan)) {
        SCOPED(machine) machine = {0};

        machine_describe_this(&machine);
        return each_settle(plan, &machine.mechanisms, err);
    }
    return cross_axes(plan, err);
}
