/* From the rows to a plan, and into a result. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "import/dataset.h"
#include "import/steps.h"
#include "plan/cells.h"
#include "result/writer.h"

static double value_of(const struct dataset *dataset, const struct dataset_row *row, size_t metric)
{
    return metric < row->value_count ? dataset->row_values[row->first_value + metric] : NAN;
}

/* Files with no labels and nothing inside to tell them apart are what is compared. */
static void add_file_axis(struct dataset *dataset)
{
    struct dataset_axis *axis = APPEND(dataset->axes, dataset->axis_count);

    axis->name = xstrdup("file");
    for (size_t i = 0; i < dataset->sources.count; i++)
        if (!strlist_add_once(&axis->values, dataset->sources.items[i]))
            strlist_format(&axis->values, "%s #%zu", dataset->sources.items[i], i + 1);
    dataset->cell_count = dataset->sources.count;
    free(dataset->cells);
    dataset->cells = xcalloc(dataset->cell_count, PLAN_MOST_AXES * sizeof(size_t));
    for (size_t cell = 0; cell < dataset->cell_count; cell++)
        dataset->cells[cell * PLAN_MOST_AXES + dataset->axis_count - 1] = cell;
    for (size_t i = 0; i < dataset->row_count; i++)
        dataset->rows[i].cell = dataset->rows[i].source;
}

static bool check_params(const struct dataset *dataset, const struct import_options *options,
                         struct error *err)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; i < dataset->axis_count; i++)
        strlist_add(&names, dataset->axes[i].name);
    for (size_t i = 0; i < options->params.count; i++) {
        if (strlist_find_any_case(&names, options->params.items[i]) != NOT_FOUND)
            continue;

        OWNED_MEMORY char *list = strlist_join(&names, ", ");
        error_hint(err, "it can be one of: %s", names.count ? list : "none");
        return fail(err, ERROR_USAGE, "--param: there is no '%s'", options->params.items[i]);
    }
    return true;
}

static void add_cells(struct plan *plan, struct dataset *dataset, const struct strlist *params)
{
    size_t order[PLAN_MOST_AXES] = {0};

    for (int factors = 0; factors < 2; factors++) {
        for (size_t i = 0; i < dataset->axis_count; i++) {
            if ((strlist_find_any_case(params, dataset->axes[i].name) == NOT_FOUND) != factors)
                continue;
            order[plan->axis_count] = i;

            struct axis *axis = APPEND(plan->axes, plan->axis_count);
            *axis = (struct axis){.name = xstrdup(dataset->axes[i].name), .is_factor = factors};
            strlist_add_all(&axis->values, strlist_view(&dataset->axes[i].values));
        }
    }
    plan->cell_count = dataset->cell_count;
    plan->cells = xcalloc(plan->cell_count * plan->axis_count, sizeof(size_t));
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        for (size_t axis = 0; axis < plan->axis_count; axis++)
            plan->cells[cell * plan->axis_count + axis] =
                dataset->cells[cell * PLAN_MOST_AXES + order[axis]];

    OWNED_MEMORY size_t *moved_to = cells_sort(plan);
    for (size_t i = 0; i < dataset->row_count; i++)
        dataset->rows[i].cell = (uint32_t)moved_to[dataset->rows[i].cell];
}

static bool add_metrics(struct plan *plan, const struct dataset *dataset, const char *headline,
                        struct error *err)
{
    SCOPED(strlist) names = {0};

    for (const struct metric *one = dataset->metrics;
         one < dataset->metrics + dataset->metric_count; one++) {
        *APPEND(plan->metrics, plan->metric_count) = (struct metric){
            .name = xstrdup(one->name), .unit = xstrdup(one->unit), .better = one->better};
        strlist_add(&names, one->name);
    }
    plan->headline = headline ? strlist_find_any_case(&names, headline) : 0;
    if (plan->headline == NOT_FOUND) {
        OWNED_MEMORY char *list = strlist_join(&names, ", ");

        error_hint(err, "the metrics are: %s", list);
        return fail(err, ERROR_USAGE, "--headline: there is no metric '%s'", headline);
    }
    for (size_t i = 0; i < dataset->row_count; i++)
        if (isnan(value_of(dataset, &dataset->rows[i], plan->headline)))
            return fail(err, ERROR_USAGE, "%s: a sample has no value for '%s'",
                        dataset->sources.items[dataset->rows[i].source],
                        strlist_view(&names)[plan->headline]);
    return true;
}

struct plan *dataset_plan(struct dataset *dataset, const struct import_options *options,
                          struct error *err)
{
    OWNED(plan) *plan = plan_new();

    if (!check_params(dataset, options, err) || !add_metrics(plan, dataset, options->headline, err))
        return NULL;
    if (dataset->cell_count == 1 && dataset->sources.count > 1 && !dataset->is_labelled &&
        dataset->sources.count <= PLAN_MOST_CELLS)
        add_file_axis(dataset);
    add_cells(plan, dataset, &options->params);
    if (dataset->paired && !pairing_keep_whole_blocks(dataset, plan, err))
        return NULL;
    doubts_list(dataset, plan, &dataset->warnings);
    return TAKE(plan);
}

static json_t *metrics_json(const struct dataset *dataset, const struct dataset_row *row)
{
    json_t *object = json_object();

    for (size_t metric = 0; metric < dataset->metric_count; metric++)
        json_object_set_new(object, dataset->metrics[metric].name,
                            json_finite(value_of(dataset, row, metric)));
    return object;
}

/* NULL where there are none. */
static json_t *steps_json(const struct dataset *dataset)
{
    json_t *object = NULL;

    for (size_t metric = 0; metric < dataset->metric_count; metric++) {
        if (!(dataset->steps[metric] > 0))
            continue;
        object = object ?: json_object();
        json_object_set_new(object, dataset->metrics[metric].name,
                            json_finite(dataset->steps[metric]));
    }
    return object;
}

bool dataset_write(const struct dataset *dataset, struct writer *writer, struct error *err)
{
    OWNED_MEMORY uint32_t *last_blocks = xcalloc(dataset->cell_count, sizeof(uint32_t));

    if (!writer_warn_all(writer, &dataset->warnings, err))
        return false;
    for (size_t i = 0; i < dataset->metric_count; i++)
        if ((dataset->units[i] && !printed_units_record(writer, i, dataset->units[i], err)) ||
            (dataset->other_units[i] &&
             !printed_units_warn(writer, i, dataset->other_units[i], err)))
            return false;
    for (const struct dataset_row *row = dataset->rows; row < dataset->rows + dataset->row_count;
         row++) {
        const struct cell_result *cell = &writer->result->cells[row->cell];
        bool again = dataset->paired && cell->units && last_blocks[row->cell] == row->block;

        last_blocks[row->cell] = row->block;
        if (!writer_add(writer, err, "sample", "{so so so so so*}", "block",
                        json_count(cell->units - again), "cell", json_count(row->cell), "round",
                        json_count(again ? cell->open_samples : 0), "metrics",
                        metrics_json(dataset, row), "steps",
                        cell->units ? NULL : steps_json(dataset)))
            return false;
    }
    return writer_add_end(writer, STOP_RUNS, err) && writer_sync(writer, err);
}
