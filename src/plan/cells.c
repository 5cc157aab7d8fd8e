#include "plan/cells.h"

#include <stdlib.h>

#include "base/text.h"

size_t each_sibling(const struct plan *plan, size_t cell, const char *level)
{
    size_t axis = plan_find_axis(plan, "each");
    size_t indices[PLAN_MOST_AXES];

    if (axis == NOT_FOUND)
        return NOT_FOUND;
    memcpy(indices, plan_cell(plan, cell), plan->axis_count * sizeof(size_t));
    indices[axis] = strlist_find(&plan->axes[axis].values, level);
    return plan_find_cell(plan, indices);
}

/* Turns the mechanisms that the user named, if any, into levels. */
static void each_spell_levels(struct axis *axis)
{
    SCOPED(strlist) named = axis->values;

    axis->values = (struct strlist){0};
    strlist_add_all(&axis->values, LIST(EACH_ALL_OFF, EACH_ALL_ON));
    for (size_t i = 0; i < named.count; i++)
        if (text_index(LIST(EACH_ALL_OFF, EACH_ALL_ON), named.items[i]) < 0)
            strlist_format(&axis->values, EACH_PREFIX "%s",
                           each_mechanism(named.items[i]) ?: named.items[i]);
}

bool each_is_open(const struct plan *plan)
{
    size_t axis = plan_find_axis(plan, "each");

    return axis != NOT_FOUND && plan->axes[axis].values.count == 2;
}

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
        return fail(err, ERROR_USAGE, "this study has %.0f configurations, and the limit is 10,000",
                    product);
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
    if (text_equal(axis->name, "guest-cpu"))
        return fail(err, ERROR_USAGE, "'guest-cpu' needs its levels, as in guest-cpu=host,qemu64");
    add_default_levels(plan, axis);
    return true;
}

bool each_settle(struct plan *plan, const struct strlist *running, struct error *err)
{
    struct axis *axis = &plan->axes[plan_find_axis(plan, "each")];
    SCOPED(strlist) names = {0};

    each_list_mechanisms(&names);
    for (const char *const *name = strlist_view(&names); *name; name++)
        if (strlist_has(running, *name) && plan_find_axis(plan, *name) == NOT_FOUND &&
            catalog_factor(*name)->switches & plan_venue(plan)->switches & SWITCH_BOOT)
            strlist_format(&axis->values, EACH_PREFIX "%s", *name);
    if (!each_is_open(plan))
        return cross_axes(plan, err);
    error_hint(err, "'spectax factors' lists what can be forced on");
    return fail(err, ERROR_UNAVAILABLE,
                "--vary each has nothing to rank: no mitigation that can be switched is on by "
                "default here");
}

bool cells_list(struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->axis_count; i++)
        if (!settle_levels(plan, &plan->axes[i], err))
            return false;
    return cross_axes(plan, err);
}

struct row {
    size_t indices[PLAN_MOST_AXES];
    size_t cell;
};

static int by_indices(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;

    for (size_t axis = 0; axis < PLAN_MOST_AXES; axis++)
        if (a->indices[axis] != b->indices[axis])
            return a->indices[axis] < b->indices[axis] ? -1 : 1;
    return 0;
}

size_t *cells_sort(struct plan *plan)
{
    OWNED_MEMORY struct row *rows = xcalloc(plan->cell_count, sizeof(*rows));
    size_t *moved_to = xcalloc(plan->cell_count, sizeof(size_t));
    size_t row_bytes = plan->axis_count * sizeof(size_t);

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        memcpy(rows[cell].indices, plan_cell(plan, cell), row_bytes);
        rows[cell].cell = cell;
    }
    qsort(rows, plan->cell_count, sizeof(*rows), by_indices);
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        memcpy(plan->cells + cell * plan->axis_count, rows[cell].indices, row_bytes);
        moved_to[rows[cell].cell] = cell;
    }
    return moved_to;
}
