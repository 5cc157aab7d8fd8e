/* Keeps only the blocks that have every cell. */
#include "import/steps.h"

#include <stdlib.h>

#include "base/units.h"

static int by_block(const void *left, const void *right)
{
    const struct dataset_row *a = left;
    const struct dataset_row *b = right;

    if (a->block != b->block)
        return a->block < b->block ? -1 : 1;
    return (a->first_value > b->first_value) - (a->first_value < b->first_value);
}

/* For each cell. A group is known by its first cell. */
struct tally {
    size_t group;
    size_t size;    /* of the group that it leads */
    size_t present; /* cells of that group in the block at hand */
    size_t seen_in; /* the last block that had this cell, known by its end */
    bool kept;
};

/* Keeps the rows from `first` up to `end` whose group is whole, after the `kept` before them. */
static size_t keep_whole_groups(struct dataset_row *rows, size_t first, size_t end, size_t kept,
                                struct tally *tallies)
{
    for (size_t i = first; i < end; i++)
        tallies[tallies[rows[i].cell].group].present = 0;
    for (size_t i = first; i < end; i++) {
        struct tally *cell = &tallies[rows[i].cell];

        tallies[cell->group].present += cell->seen_in != end;
        cell->seen_in = end;
    }
    for (size_t i = first; i < end; i++) {
        struct tally *cell = &tallies[rows[i].cell];

        if (tallies[cell->group].present == tallies[cell->group].size) {
            cell->kept = true;
            rows[kept++] = rows[i];
        }
    }
    return kept;
}

bool pairing_keep_whole_blocks(struct dataset *dataset, const struct plan *plan, struct error *err)
{
    OWNED_MEMORY struct tally *tallies = xcalloc(plan->cell_count, sizeof(*tallies));
    struct dataset_row *rows = dataset->rows;
    size_t kept = 0;

    for (size_t cell = 0, group = 0; cell < plan->cell_count; cell++) {
        group = plan_same_params(plan, group, cell) ? group : cell;
        tallies[cell].group = group;
        tallies[group].size++;
    }
    qsort(rows, dataset->row_count, sizeof(*rows), by_block);
    for (size_t first = 0, end = 0; first < dataset->row_count; first = end) {
        while (end < dataset->row_count && rows[end].block == rows[first].block)
            end++;
        kept = keep_whole_groups(rows, first, end, kept, tallies);
    }
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        if (tallies[cell].kept)
            continue;

        OWNED_MEMORY char *params = plan_cell_name(plan, cell, AXES_PARAMS);
        error_hint(err,
                   "each block needs one row for every configuration. If the block column does not "
                   "pair rows, or another column is not a factor, --ignore that column");
        return fail(err, ERROR_USAGE, "no block has a row for every configuration%s%s",
                    *params ? " at " : "", params);
    }

    size_t dropped = dataset->row_count - kept;
    if (dropped)
        warnings_add(&dataset->warnings, "incomplete-blocks",
                     "left out: %zu row%s in blocks that lack a configuration", dropped,
                     units_plural(dropped));
    dataset->row_count = kept;
    return true;
}
