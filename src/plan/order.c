#include "plan/order.h"

#include <stdlib.h>

#include "base/random.h"
#include "plan/expand.h"

static size_t *permutation(struct random random, size_t count)
{
    size_t *order = xcalloc(count, sizeof(size_t));

    for (size_t i = 0; i < count; i++)
        order[i] = i;
    random_shuffle(&random, order, count);
    return order;
}

size_t *order_of_boots(const struct plan *plan, size_t block, size_t boot_count)
{
    return permutation(random_stream(plan->seed, block), boot_count);
}

size_t *order_of_cells(const struct plan *plan, size_t block, size_t round,
                       const struct cell_group *group)
{
    /* A group is known by its first cell. */
    struct random of_group = random_stream(random_stream(plan->seed, block).state, group->cells[0]);
    size_t *order = permutation(random_stream(of_group.state, round), group->count);

    for (size_t i = 0; i < group->count; i++)
        order[i] = group->cells[order[i]];
    return order;
}

/* Groups the cells that agree on the axes that matter, in the order in which they come. */
static struct cell_groups gather(const struct plan *plan, const struct cell_group *all,
                                 const bool *matters)
{
    struct cell_groups groups = {0};

    for (size_t i = 0; i < all->count; i++) {
        size_t at = 0;

        while (at < groups.count &&
               !plan_cells_agree(plan, groups.items[at].cells[0], all->cells[i], matters))
            at++;
        if (at == groups.count)
            *APPEND(groups.items, groups.count) = (struct cell_group){0};
        *APPEND(groups.items[at].cells, groups.items[at].count) = all->cells[i];
    }
    return groups;
}

/* The same, shuffled. Each kind of group has a seed of its own. */
static struct cell_groups split(const struct plan *plan, const struct cell_group *all,
                                const bool *matters, uint64_t seed)
{
    struct cell_groups found = gather(plan, all, matters);
    OWNED_MEMORY size_t *order = permutation(random_stream(seed, all->cells[0]), found.count);
    struct cell_groups groups = {0};

    for (size_t i = 0; i < found.count; i++)
        *APPEND(groups.items, groups.count) = found.items[order[i]];
    free(found.items);
    return groups;
}

struct cell_groups order_of_knob_settings(const struct plan *plan, size_t block,
                                          const struct cell_group *all)
{
    uint64_t seed = random_stream(plan->seed, SIZE_MAX).state;
    bool matters[PLAN_MOST_AXES];

    for (size_t axis = 0; axis < plan->axis_count; axis++)
        matters[axis] = plan->axes[axis].via->scope == SCOPE_MACHINE;
    return split(plan, all, matters, random_stream(seed, block).state);
}

bool server_depends_on(const struct plan *plan, size_t axis)
{
    return plan->axes[axis].via->scope == SCOPE_PROCESS ||
           expand_users(plan, plan->axes[axis].name) & USED_BY_SERVICE;
}

struct cell_groups order_of_servers(const struct plan *plan, size_t block,
                                    const struct cell_group *all)
{
    bool matters[PLAN_MOST_AXES];

    for (size_t axis = 0; axis < plan->axis_count; axis++)
        matters[axis] = server_depends_on(plan, axis);
    return split(plan, all, matters, random_stream(~plan->seed, block).state);
}

struct ranked_cell {
    uint64_t rank;
    size_t cell;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_cell *one = left;
    const struct ranked_cell *other = right;

    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    return (one->cell > other->cell) - (one->cell < other->cell);
}

size_t *order_of_cells_in_step(const struct plan *plan, size_t block, size_t round,
                               const struct cell_group *group, const bool *shared)
{
    OWNED_MEMORY struct ranked_cell *ranked = xcalloc(group->count, sizeof(*ranked));
    size_t *order = xcalloc(group->count, sizeof(size_t));

    for (size_t i = 0; i < group->count; i++) {
        struct random random = random_stream(random_stream(plan->seed, block).state, round);

        for (size_t axis = 0; axis < plan->axis_count; axis++)
            if (shared[axis])
                random = random_stream(random.state, plan_cell(plan, group->cells[i])[axis]);
        ranked[i] = (struct ranked_cell){random_next(&random), group->cells[i]};
    }
    qsort(ranked, group->count, sizeof(*ranked), compare_ranks);
    for (size_t i = 0; i < group->count; i++)
        order[i] = ranked[i].cell;
    return order;
}

struct cell_groups order_of_sets_in_step(const struct plan *plan, size_t block,
                                         const struct cell_group *all, const bool *shared)
{
    bool matters[PLAN_MOST_AXES];
    bool sorts[PLAN_MOST_AXES];

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        matters[axis] = plan->service.script && server_depends_on(plan, axis);
        sorts[axis] = matters[axis] && shared[axis];
    }

    OWNED_MEMORY size_t *cells = order_of_cells_in_step(plan, block, SIZE_MAX, all, sorts);
    return gather(plan, &(struct cell_group){cells, all->count}, matters);
}

void cell_groups_clear(struct cell_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].cells);
    free(groups->items);
}
