#include "plan/order.h"

#include <string.h>

#include "base/random.h"

size_t *order_of_boots(const struct plan *plan, size_t block, size_t boot_count)
{
    struct random random = random_stream(plan->seed, block);
    size_t *order = xcalloc(boot_count, sizeof(size_t));

    for (size_t i = 0; i < boot_count; i++)
        order[i] = i;
    random_shuffle(&random, order, boot_count);
    return order;
}

size_t *order_of_cells(const struct plan *plan, size_t block, size_t round, const size_t *cells,
                       size_t count)
{
    /* A boot is known by its first cell. */
    struct random of_boot = random_stream(random_stream(plan->seed, block).state, cells[0]);
    struct random random = random_stream(of_boot.state, round);
    size_t *order = memcpy(xcalloc(count, sizeof(size_t)), cells, count * sizeof(size_t));

    random_shuffle(&random, order, count);
    return order;
}
