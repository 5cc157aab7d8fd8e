/* From the rows to a plan. */
#include <math.h>

#include "base/text.h"
#include "import/measurement.h"
#include "import/names.h"
#include "import/steps.h"
#include "plan/cells.h"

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

/* The levels "pti=off" and "pti=on" become "off" and "on" of the factor pti. */
static void split_assignments(const struct dataset *dataset, struct dataset_axis *axis)
{
    const char *first = *strlist_view(&axis->values);
    size_t length = axis->names_levels ? name_of_assignment(first) : 0;
    bool fits = length > 0;

    for (size_t i = 0; fits && i < axis->values.count; i++)
        fits = name_of_assignment(axis->values.items[i]) == length &&
               strncmp(axis->values.items[i], first, length) == 0;
    if (!fits)
        return;

    OWNED_MEMORY char *name = xmemdup(first, length - 1);
    for (size_t i = 0; i < dataset->axis_count; i++)
        if (text_equal(dataset->axes[i].name, name))
            return;
    memory_replace(&axis->name, TAKE(name));
    for (size_t i = 0; i < axis->values.count; i++)
        memory_replace(&axis->values.items[i], xstrdup(axis->values.items[i] + length));
}

static void add_cells(struct plan *plan, struct dataset *dataset,
                      const struct import_options *options)
{
    size_t order[PLAN_MOST_AXES] = {0};

    for (int factors = 0; factors < 2; factors++) {
        for (size_t i = 0; i < dataset->axis_count; i++) {
            if (dataset_is_param(&dataset->axes[i], options) == factors)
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

    OWNED_MEMORY char *list = strlist_join(&names, ", ");
    plan->headline = headline ? strlist_find_any_case(&names, headline) : dataset->headline;
    if (plan->headline == NOT_FOUND) {
        error_hint(err, "the metrics are: %s", list);
        return fail(err, ERROR_USAGE, "--headline: there is no metric '%s'", headline);
    }
    for (size_t i = 0; i < dataset->row_count; i++) {
        if (!isnan(dataset_value(dataset, &dataset->rows[i], plan->headline)))
            continue;
        error_hint(err, "--headline chooses among: %s", list);
        return fail(err, ERROR_USAGE, "%s: a sample has no value for '%s'",
                    dataset->sources.items[dataset->rows[i].source],
                    strlist_view(&names)[plan->headline]);
    }
    return true;
}

static void describe_params(struct dataset *dataset, const struct import_options *options)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; i < dataset->axis_count; i++) {
        const struct dataset_axis *axis = &dataset->axes[i];

        if (axis->values.count < 2 || !dataset_is_param(axis, options))
            continue;
        dataset->has_benchmarks |=
            name_is_benchmark(axis->name) || (axis->is_param && !name_is_workload(axis->name) &&
                                              !isdigit((unsigned char)*axis->values.items[0]));
        if (strlist_find_any_case(&options->params, axis->name) == NOT_FOUND)
            strlist_format(&names, "'%s'", axis->name);
    }

    OWNED_MEMORY char *list = strlist_join_and(&names);
    if (names.count)
        strlist_format(&dataset->assumptions, "%s %s", list,
                       names.count == 1 ? "is a parameter" : "are parameters");
}

struct plan *dataset_plan(struct dataset *dataset, const struct import_options *options,
                          struct error *err)
{
    OWNED(plan) *plan = plan_new();

    if (!files_settle(dataset, options, err))
        return NULL;
    for (size_t i = 0; i < dataset->axis_count; i++) {
        struct dataset_axis *axis = &dataset->axes[i];

        split_assignments(dataset, axis);
        axis->is_param |= axis->is_guessed && axis->values.count == 1;
    }
    if (!check_params(dataset, options, err))
        return NULL;
    describe_params(dataset, options);
    add_cells(plan, dataset, options);
    if (!measurements_settle(dataset, plan, err) ||
        !add_metrics(plan, dataset, options->headline, err) ||
        (dataset->paired && !pairing_keep_whole_blocks(dataset, plan, err)))
        return NULL;
    if (!options->metrics.count && !options->headline)
        strlist_format(&dataset->assumptions, "the main metric is %s (%s is better)",
                       plan->metrics[plan->headline].name,
                       stats_better_names[plan->metrics[plan->headline].better]);
    doubts_list(dataset, plan, &dataset->warnings);
    return TAKE(plan);
}
