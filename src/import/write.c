/* The rows as the records of a result. */
#include <math.h>

#include "base/text.h"
#include "import/dataset.h"

static json_t *metrics_json(const struct dataset *dataset, const struct dataset_row *row)
{
    json_t *object = json_object();

    for (size_t metric = 0; metric < dataset->metric_count; metric++)
        json_object_set_new(object, dataset->metrics[metric].name,
                            json_finite(dataset_value(dataset, row, metric)));
    return object;
}

/* `step` is that of the row's own metric. NULL where there are none. */
static json_t *steps_json(const struct dataset *dataset, const struct dataset_row *row, double step)
{
    size_t own = row->scale ? dataset->scales[row->scale - 1].metric : 0;
    json_t *object = NULL;

    for (size_t metric = 0; metric < dataset->metric_count; metric++) {
        double size = fmax(metric == own ? step : 0, dataset->steps[metric]);

        if (row->scale && dataset->is_combined && metric == dataset->headline)
            size = step * dataset_value(dataset, row, metric) / dataset_value(dataset, row, own);
        if (!(size > 0) || !isfinite(size))
            continue;
        object = object ?: json_object();
        json_object_set_new(object, dataset->metrics[metric].name, json_real(size));
    }
    return object;
}

static json_t *assumed_json(const struct dataset *dataset)
{
    OWNED_MEMORY char *formats = strlist_join_and(&dataset->formats);
    OWNED_MEMORY char *rest = strlist_join(&dataset->assumptions, "; ");
    OWNED_MEMORY char *line = xformat("%s%s%s%s", *formats ? "read as " : "", formats,
                                      *formats && *rest ? "; " : "", rest);

    return *line ? json_text(line) : NULL;
}

/* The metrics that the headline is made of, or NULL. */
static json_t *combined_json(const struct dataset *dataset, const struct plan *plan)
{
    SCOPED(strlist) names = {0};

    if (!dataset->is_combined || plan->headline != dataset->headline)
        return NULL;
    for (size_t i = 0; i < dataset->scale_count; i++)
        strlist_add_once(&names, dataset->metrics[dataset->scales[i].metric].name);
    return json_text_list(&names);
}

/* The machine of each combination of levels, unless its samples name several. Or NULL. */
static json_t *systems_json(const struct dataset *dataset, const struct plan *plan)
{
    OWNED_JSON json_t *by_levels = json_object();
    json_t *systems = NULL;
    const char *key;
    json_t *system;

    for (size_t i = 0; i < dataset->row_count && json_array_size(dataset->machines); i++) {
        const struct dataset_row *row = &dataset->rows[i];

        if (i && row->cell == row[-1].cell && row->machine == row[-1].machine)
            continue;

        OWNED_MEMORY char *name = plan_cell_name(plan, row->cell, AXES_FACTORS);
        json_t *machine = row->machine ? json_array_get(dataset->machines, row->machine - 1) : NULL;
        system = json_object_get(by_levels, name);
        if (!system)
            json_object_set_new(by_levels, name,
                                json_pack("{so sO*}", "levels",
                                          plan_cell_json(plan, row->cell, AXES_FACTORS), "machine",
                                          machine));
        else if (!json_equal(machine, json_object_get(system, "machine")))
            json_object_del(system, "machine");
    }
    json_object_foreach (by_levels, key, system)
        if (json_object_get(system, "machine"))
            json_array_append(systems = systems ?: json_array(), system);
    return systems;
}

static bool write_notes(const struct dataset *dataset, struct writer *writer, struct error *err)
{
    const struct plan *plan = writer->result->plan;

    if (!writer_add(writer, err, "import", "{so* sb so* so*}", "assumed", assumed_json(dataset),
                    "benchmarks", dataset->has_benchmarks, "combined", combined_json(dataset, plan),
                    "systems", systems_json(dataset, plan)) ||
        !writer_warn_all(writer, &dataset->warnings, err))
        return false;
    for (size_t i = 0; i < dataset->metric_count; i++) {
        const char *unit = dataset->units[i];
        const char *other = dataset->other_units[i];

        if ((unit && (*unit || other) && !printed_units_record(writer, i, unit, err)) ||
            (other && !printed_units_warn(writer, i, other, err)))
            return false;
    }
    return true;
}

bool dataset_write(const struct dataset *dataset, struct writer *writer, struct error *err)
{
    OWNED_MEMORY uint32_t *last_blocks = xcalloc(dataset->cell_count, sizeof(uint32_t));
    OWNED_MEMORY double *steps = xcalloc(dataset->cell_count, sizeof(double));
    const struct dataset_row *end = dataset->rows + dataset->row_count;

    if (!write_notes(dataset, writer, err))
        return false;
    /* Tables and exports drop trailing zeros, so there a cell's longest value tells. */
    for (const struct dataset_row *row = dataset->rows; row < end; row++)
        steps[row->cell] =
            (row->scale && steps[row->cell] > 0 ? fmin : fmax)(steps[row->cell], row->step);
    for (const struct dataset_row *row = dataset->rows; row < end; row++) {
        const struct cell_result *cell = &writer->result->cells[row->cell];
        bool again = cell->units &&
                     (dataset->paired ? last_blocks[row->cell] == row->block : row->is_repeat);

        last_blocks[row->cell] = row->block;
        if (!writer_add(writer, err, "sample", "{so so so so so*}", "block",
                        json_count(cell->units - again), "cell", json_count(row->cell), "round",
                        json_count(again ? cell->open_samples : 0), "metrics",
                        metrics_json(dataset, row), "steps",
                        cell->units ? NULL : steps_json(dataset, row, steps[row->cell])))
            return false;
    }
    return writer_add_end(writer, STOP_RUNS, err) && writer_sync(writer, err);
}
