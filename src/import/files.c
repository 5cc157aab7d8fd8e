/* What several files without labels are to each other: the sides to compare, or parts of one set.
 */
#include "base/text.h"
#include "import/names.h"
#include "import/steps.h"
#include "reader/number.h"

/* Whether two files have samples of one configuration. */
static bool files_overlap(const struct dataset *dataset)
{
    OWNED_MEMORY uint32_t *sources = xcalloc(dataset->cell_count, sizeof(uint32_t));

    for (size_t i = 0; i < dataset->row_count; i++) {
        const struct dataset_row *row = &dataset->rows[i];

        if (sources[row->cell] && sources[row->cell] != row->source + 1)
            return true;
        sources[row->cell] = row->source + 1;
    }
    return false;
}

static bool varies_in_a_file(const struct dataset *dataset, size_t axis)
{
    for (const struct dataset_row *row = dataset->rows + 1;
         row < dataset->rows + dataset->row_count; row++)
        if (row->source == row[-1].source &&
            dataset->cells[row->cell * PLAN_MOST_AXES + axis] !=
                dataset->cells[row[-1].cell * PLAN_MOST_AXES + axis])
            return true;
    return false;
}

/* Whether a factor inside the files is the comparison itself, and not a kind of work. */
static bool is_compared(const struct dataset *dataset, const struct import_options *options,
                        size_t axis)
{
    const struct dataset_axis *one = &dataset->axes[axis];
    bool all_numbers = true;
    bool all_switches = true;

    for (const char *const *value = strlist_view(&one->values); *value; value++) {
        all_numbers &= number_marks(*value) != 0;
        all_switches &= name_of_assignment(*value) || name_has_word(*value, "off on auto");
    }
    if (one->names_levels || name_is_setting(one->name) || all_switches ||
        !varies_in_a_file(dataset, axis))
        return true;
    /* Whoever names the columns has had the chance to name this one with --param. */
    return options->metrics.count && !all_numbers && !name_is_workload(one->name);
}

static bool add_file_axis(struct dataset *dataset, bool is_param, struct error *err)
{
    OWNED_MEMORY size_t *cells = TAKE(dataset->cells);
    size_t file = dataset->axis_count;
    bool is_taken = false;

    for (size_t i = 0; i < file; i++) {
        is_taken |= text_equal(dataset->axes[i].name, "file");
        dataset->axes[i].is_param |= !is_param && dataset->cell_count > 1;
    }

    struct dataset_axis *axis = APPEND(dataset->axes, dataset->axis_count);
    *axis = (struct dataset_axis){.name = xstrdup(is_taken ? "imported file" : "file"),
                                  .is_param = is_param};
    for (size_t i = 0; i < dataset->sources.count; i++)
        if (!strlist_add_once(&axis->values, dataset->sources.items[i]))
            strlist_format(&axis->values, "%s #%zu", dataset->sources.items[i], i + 1);
    dataset->cell_count = 0;
    json_object_clear(dataset->cell_places);
    for (struct dataset_row *row = dataset->rows; row < dataset->rows + dataset->row_count; row++) {
        for (size_t i = 0; i < file; i++)
            dataset->axes[i].current = cells[row->cell * PLAN_MOST_AXES + i];
        axis->current = row->source;
        if (!dataset_find_cell(dataset, &row->cell, err))
            return false;
    }
    strlist_add(&dataset->assumptions, is_param ? "each file has its own baseline"
                                                : "the files are compared with the first");
    return true;
}

bool files_settle(struct dataset *dataset, const struct import_options *options, struct error *err)
{
    const struct dataset_axis *compared = NULL;
    bool has_factor = false;
    bool has_benchmarks = false;

    if (options->files == FILES_COMPARED)
        return add_file_axis(dataset, false, err);
    if (dataset->sources.count < 2 || dataset->is_labelled || options->files == FILES_POOLED)
        return true;
    for (size_t i = 0; i < dataset->axis_count; i++) {
        const struct dataset_axis *axis = &dataset->axes[i];

        has_benchmarks |= axis->is_param;
        if (axis->values.count < 2 || dataset_is_param(axis, options))
            continue;
        has_factor = true;
        compared = !compared && is_compared(dataset, options, i) ? axis : compared;
    }
    if (!files_overlap(dataset)) {
        strlist_add(&dataset->assumptions, "the files hold different configurations of one study");
        if (has_factor || !has_benchmarks)
            return true;
        error_hint(err, "to list their benchmarks without comparing them, give --files pool");
        return fail(err, ERROR_USAGE, "the files have no benchmark in common");
    }
    if (!compared)
        return add_file_axis(dataset, false, err);
    if (compared->names_levels && varies_in_a_file(dataset, (size_t)(compared - dataset->axes)))
        return add_file_axis(dataset, true, err);
    warnings_add(&dataset->warnings, "files-pooled",
                 "the files' samples are pooled, and '%s' is what is compared; to compare the "
                 "files instead, give --files compare",
                 compared->name);
    return true;
}
