#include "result/arrange.h"

#include <stdlib.h>

struct row {
    const size_t *indices;
    size_t count;
    size_t cell;
};

static int by_indices(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;

    for (size_t axis = 0; axis < a->count; axis++)
        if (a->indices[axis] != b->indices[axis])
            return a->indices[axis] < b->indices[axis] ? -1 : 1;
    return 0;
}

size_t *arrange_cells(struct plan *plan)
{
    OWNED_MEMORY struct row *rows = xcalloc(plan->cell_count, sizeof(*rows));
    size_t *sorted = xcalloc(plan->cell_count * plan->axis_count, sizeof(size_t));
    size_t *moved_to = xcalloc(plan->cell_count, sizeof(size_t));

    for (size_t cell = 0; cell < plan->cell_count; cell++)
        rows[cell] = (struct row){plan_cell(plan, cell), plan->axis_count, cell};
    qsort(rows, plan->cell_count, sizeof(*rows), by_indices);
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        for (size_t axis = 0; axis < plan->axis_count; axis++)
            sorted[cell * plan->axis_count + axis] = rows[cell].indices[axis];
        moved_to[rows[cell].cell] = cell;
    }
    free(plan->cells);
    plan->cells = sorted;
    return moved_to;
}
