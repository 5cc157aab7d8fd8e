#include "plan/cells.h"

#include "base/text.h"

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

    plan->cell_count = (size_t)product;
    plan->cells = xcalloc(plan->cell_count * plan->axis_count, sizeof(size_t));
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        size_t rest = cell;

        for (size_t axis = plan->axis_count; axis--; rest /= plan->axes[axis].values.count)
            plan->cells[cell * plan->axis_count + axis] = rest % plan->axes[axis].values.count;
    }
    return true;
}

bool cells_list(struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->axis_count; i++)
        if (!plan->axes[i].values.count)
            add_default_levels(plan, &plan->axes[i]);
    return cross_axes(plan, err);
}
