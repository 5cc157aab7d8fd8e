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

/* Groups the cells that agree on the axes that matter. Each kind of group has a seed of its own. */
static struct cell_groups split(const struct plan *plan, const struct cell_group *all,
                                const bool *matters, uint64_t seed)
{
    OWNED_MEMORY struct cell_group *found = xcalloc(all->count, sizeof(*found));
    struct cell_groups groups = {0};
    size_t count = 0;

    for (size_t i = 0; i < all->count; i++) {
        size_t at = 0;

        while (at < count && !plan_cells_agree(plan, found[at].cells[0], all->cells[i], matters))
            at++;
        count += at == count;
        *APPEND(found[at].cells, found[at].count) = all->cells[i];
    }

    OWNED_MEMORY size_t *order = permutation(random_stream(seed, all->cells[0]), count);
    for (size_t i = 0; i < count; i++)
        *APPEND(groups.items, groups.count) = found[order[i]];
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

void cell_groups_clear(struct cell_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].cells);
    free(groups->items);
}
