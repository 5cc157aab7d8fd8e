#include "plan/comparisons.h"

#include <stdlib.h>
#include <string.h>

/* The cells that share their parameter values. They stand together in a plan. */
struct group {
    const struct plan *plan;
    const bool *ran;
    size_t first;
    size_t end;
    size_t base_levels[PLAN_MOST_AXES]; /* on each axis, the first level that ran */
};

static void add_term(struct comparison *comparison, size_t cell, double weight)
{
    *APPEND(comparison->terms, comparison->term_count) = (struct weighted_cell){cell, weight};
}

static void compare_cells(const struct group *group, struct comparisons *list)
{
    size_t baseline = NOT_FOUND;

    for (size_t cell = group->first; cell < group->end; cell++) {
        if (!group->ran[cell])
            continue;
        if (baseline == NOT_FOUND) {
            baseline = cell;
            continue;
        }
        struct comparison *comparison = APPEND(list->items, list->count);
        comparison->kind = COMPARE_CELL;
        /* With one factor, its effects are these same comparisons. */
        comparison->decides = plan_factor_count(group->plan) > 1;
        add_term(comparison, cell, 1);
        add_term(comparison, baseline, -1);
    }
}

/* The cells that differ from `cell` by having some `axes` at their base level. All must have run.
 */
static bool find_corners(const struct group *group, size_t cell, const size_t *axes, size_t order,
                         size_t *corners)
{
    const struct plan *plan = group->plan;

    for (size_t i = 0; i < order; i++)
        if (plan_cell(plan, cell)[axes[i]] == group->base_levels[axes[i]])
            return false;
    for (size_t corner = 0; corner < (size_t)1 << order; corner++) {
        size_t indices[PLAN_MOST_AXES];

        memcpy(indices, plan_cell(plan, cell), plan->axis_count * sizeof(size_t));
        for (size_t i = 0; i < order; i++)
            if (corner >> i & 1)
                indices[axes[i]] = group->base_levels[axes[i]];
        corners[corner] = plan_find_cell(plan, indices);
        if (corners[corner] == NOT_FOUND || !group->ran[corners[corner]])
            return false;
    }
    return true;
}

/* Order 1 gives the effects of axes[0]; order 2 its interactions with axes[1]. */
static void compare_levels(const struct group *group, const size_t axes[2], size_t order,
                           struct comparisons *list)
{
    static const double signs[] = {1, -1, -1, 1};
    const struct plan *plan = group->plan;
    size_t width = order == 2 ? plan->axes[axes[1]].values.count : 1;
    size_t count = plan->axes[axes[0]].values.count * width;
    size_t corner_count = (size_t)1 << order;

    if (count > PLAN_MOST_CELLS)
        return;

    OWNED_MEMORY struct comparison *by_level = xcalloc(count, sizeof(*by_level));
    for (size_t cell = group->first; cell < group->end; cell++) {
        const size_t *indices = plan_cell(plan, cell);
        size_t place = indices[axes[0]] * width + (order == 2 ? indices[axes[1]] : 0);
        size_t corners[COUNT(signs)];

        if (!find_corners(group, cell, axes, order, corners))
            continue;
        for (size_t corner = 0; corner < corner_count; corner++)
            add_term(&by_level[place], corners[corner], signs[corner]);
    }
    for (struct comparison *one = by_level; one < by_level + count; one++) {
        if (!one->term_count)
            continue;
        for (size_t i = 0; i < one->term_count; i++)
            one->terms[i].weight *= (double)corner_count / (double)one->term_count;
        one->kind = order == 1 ? COMPARE_EFFECT : COMPARE_INTERACTION;
        one->decides = order == 1;
        memcpy(one->axes, axes, sizeof(one->axes));
        *APPEND(list->items, list->count) = *one;
    }
}

static void compare_group(struct group *group, struct comparisons *list)
{
    const struct plan *plan = group->plan;

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        group->base_levels[axis] = NOT_FOUND;
        for (size_t cell = group->first; cell < group->end; cell++)
            if (group->ran[cell] && plan_cell(plan, cell)[axis] < group->base_levels[axis])
                group->base_levels[axis] = plan_cell(plan, cell)[axis];
    }
    compare_cells(group, list);
    for (size_t axis = plan_param_count(plan); axis < plan->axis_count; axis++) {
        compare_levels(group, (size_t[]){axis, NOT_FOUND}, 1, list);
        for (size_t other = axis + 1; other < plan->axis_count; other++)
            compare_levels(group, (size_t[]){axis, other}, 2, list);
    }
}

void comparisons_list(const struct plan *plan, const bool *ran, struct comparisons *list)
{
    struct group group = {.plan = plan, .ran = ran};

    for (; group.first < plan->cell_count; group.first = group.end) {
        while (group.end < plan->cell_count && plan_same_params(plan, group.first, group.end))
            group.end++;
        compare_group(&group, list);
    }
}

void comparisons_clear(struct comparisons *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].terms);
    free(list->items);
    *list = (struct comparisons){0};
}
