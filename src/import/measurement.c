#include "import/measurement.h"

#include <math.h>

#include "base/text.h"
#include "reader/unit.h"

#define MOST_SCALES 1000
/* Sums of squares of values and their inverses must fit a double. */
#define LARGEST 1e100

static const char *usual_name(const char *unit, enum better better)
{
    if (better == BETTER_HIGHER)
        return text_equal(unit, "1/s")       ? "throughput"
               : text_equal(unit, "bytes/s") ? "bandwidth"
                                             : "score";
    return text_equal(unit, "s") ? "time" : text_equal(unit, "bytes") ? "size" : "value";
}

static bool find_scale(struct dataset *dataset, const struct measurement *one, struct error *err)
{
    const char *name = one->name ?: usual_name(one->unit, one->better);
    size_t metric;
    size_t scale = 0;

    if (!dataset_find_metric(dataset, name, one->unit, one->better, &metric, err))
        return false;
    if (dataset->metrics[metric].better != one->better)
        return fail(err, ERROR_USAGE, "'%s' stands for both a time and a rate", name);
    if (!text_equal(dataset->metrics[metric].unit, one->unit))
        *dataset->metrics[metric].unit = '\0';
    while (scale < dataset->scale_count && (dataset->scales[scale].metric != metric ||
                                            !text_equal(dataset->scales[scale].unit, one->unit)))
        scale++;
    if (scale == MOST_SCALES)
        return fail(err, ERROR_USAGE, "there are more units than the limit of 1,000");
    if (scale == dataset->scale_count)
        *APPEND(dataset->scales, dataset->scale_count) =
            (struct dataset_scale){xstrdup(one->unit), metric};
    dataset->next.scale = (uint32_t)scale + 1;
    return true;
}

bool measurement_add(struct dataset *dataset, struct measurement one, struct error *err)
{
    OWNED_MEMORY char *shown = text_printable(one.unit);
    double factor;
    const char *base = unit_base(one.unit, &factor);

    if (!(fabs(one.number.value) < LARGEST))
        return fail(err, ERROR_USAGE, "a value is not a number, or is out of range");
    one.number = number_scaled(one.number, base ? factor : 1);
    one.unit = base ?: shown;
    if (!find_scale(dataset, &one, err))
        return false;
    dataset->values[dataset->scales[dataset->next.scale - 1].metric] = one.number.value;
    dataset->next.step = one.number.step;
    return dataset_add_row(dataset, one.block, err);
}

bool measurement_add_processes(struct dataset *dataset, const char *benchmark,
                               const json_t *processes, struct measurement scale, struct error *err)
{
    size_t count = json_array_size(processes);

    if (!count)
        dataset_leave_out(dataset, "not-samples", "%s, which has no raw values", benchmark);
    if (count == 1 && json_array_size(json_array_get(processes, 0)) > 1)
        warnings_add(&dataset->warnings, "one-process",
                     "a benchmark ran in only one process, so its interval does not allow for the "
                     "differences between processes, which are often larger");
    for (size_t process = 0; process < count; process++) {
        size_t index;
        json_t *value;

        dataset->next.is_repeat = false;
        json_array_foreach (json_array_get(processes, process), index, value) {
            scale.number.value = json_number_value(value);
            if (!json_is_number(value) || scale.number.value < 0) {
                dataset_leave_out(dataset, "failed-runs", "values of %s that are not measurements",
                                  benchmark);
                continue;
            }
            if (!dataset_set_benchmark(dataset, benchmark, err) ||
                !measurement_add(dataset, scale, err))
                return false;
            dataset->next.is_repeat = count > 1;
        }
    }
    return true;
}

static char *describe_scale(const struct dataset *dataset, const struct dataset_row *row)
{
    const struct dataset_scale *scale = row->scale ? &dataset->scales[row->scale - 1] : NULL;

    if (!scale)
        return xformat("'%s'", dataset->metrics[0].name);
    return xformat("%s (%s is better)", *scale->unit ? scale->unit : "no unit",
                   stats_better_names[dataset->metrics[scale->metric].better]);
}

static bool convert(struct dataset *dataset, const struct plan *plan, struct dataset_row *row,
                    const struct dataset_row *first, struct error *err)
{
    if (row->scale && first->scale) {
        const struct dataset_scale *from = &dataset->scales[row->scale - 1];
        const struct dataset_scale *to = &dataset->scales[first->scale - 1];
        double factor = unit_factor(from->unit, to->unit);

        if (from->metric == to->metric && !isnan(factor)) {
            dataset->row_values[row->first_value + from->metric] *= factor;
            row->step *= factor;
            return true;
        }
    }

    OWNED_MEMORY char *one = describe_scale(dataset, first);
    OWNED_MEMORY char *other = describe_scale(dataset, row);
    OWNED_MEMORY char *params = plan_cell_name(plan, row->cell, AXES_PARAMS);
    error_hint(err, "give them in one unit. A column that tells benchmarks apart needs --param");
    return fail(err, ERROR_USAGE, "values in %s cannot be compared with values in %s%s%s", one,
                other, *params ? " at " : "", params);
}

static bool match_units(struct dataset *dataset, const struct plan *plan, struct error *err)
{
    OWNED_MEMORY size_t *groups = xcalloc(plan->cell_count, sizeof(size_t));
    OWNED_MEMORY size_t *firsts = xcalloc(plan->cell_count, sizeof(size_t)); /* counted from 1 */

    for (size_t cell = 1; cell < plan->cell_count; cell++)
        groups[cell] = plan_same_params(plan, cell - 1, cell) ? groups[cell - 1] : cell;
    for (size_t i = 0; i < dataset->row_count; i++) {
        struct dataset_row *row = &dataset->rows[i];
        size_t *first = &firsts[groups[row->cell]];

        *first = *first ?: i + 1;
        if (row->scale != dataset->rows[*first - 1].scale &&
            !convert(dataset, plan, row, &dataset->rows[*first - 1], err))
            return false;
    }
    return true;
}

/*
 * The mean of inverses is above the inverse of the mean, and more so where the noise is larger.
 * Taking that away leaves each cost that of the means which the tool itself reports.
 */
static void match_means(struct dataset *dataset)
{
    OWNED_MEMORY struct {
        double own, combined, count;
    } *sums = xcalloc(dataset->cell_count, sizeof(*sums));

    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < dataset->row_count; i++) {
            const struct dataset_row *row = &dataset->rows[i];
            double *values = dataset->row_values + row->first_value;
            size_t own = row->scale ? dataset->scales[row->scale - 1].metric : dataset->headline;
            size_t cell = row->cell;

            if (dataset->metrics[own].better == dataset->metrics[dataset->headline].better)
                continue;
            if (pass) {
                values[dataset->headline] *=
                    sums[cell].count / sums[cell].own * sums[cell].count / sums[cell].combined;
                continue;
            }
            sums[cell].own += values[own];
            sums[cell].combined += values[dataset->headline];
            sums[cell].count++;
        }
    }
}

/* Where the directions differ, a rate counts as its inverse: the time for the same work. */
static bool combine(struct dataset *dataset, enum better better, struct error *err)
{
    OWNED_MEMORY double *old = TAKE(dataset->row_values);
    size_t known = dataset->metric_count;

    dataset->row_value_count = 0;
    if (!dataset_find_metric(dataset, better == BETTER_HIGHER ? "performance" : "cost", "", better,
                             &dataset->headline, err))
        return false;
    if (dataset->headline < known)
        return fail(err, ERROR_USAGE, "the name '%s' is needed for the benchmarks' common metric",
                    dataset->metrics[dataset->headline].name);
    dataset->is_combined = true;
    for (struct dataset_row *row = dataset->rows; row < dataset->rows + dataset->row_count; row++) {
        size_t own = row->scale ? dataset->scales[row->scale - 1].metric : known;
        const double *values = old + row->first_value;
        double value = row->scale ? values[own] : NAN;

        if (dataset->metrics[own].better != better && !(value > 1 / LARGEST))
            return fail(err, ERROR_USAGE, "%s: a rate of zero or less has no cost: delete it",
                        dataset->sources.items[row->source]);
        row->first_value = dataset->row_value_count;
        for (size_t metric = 0; metric < known; metric++)
            *APPEND(dataset->row_values, dataset->row_value_count) =
                metric < row->value_count ? values[metric] : NAN;
        *APPEND(dataset->row_values, dataset->row_value_count) =
            dataset->metrics[own].better == better ? value : 1 / value;
        row->value_count = (uint32_t)dataset->metric_count;
    }
    match_means(dataset);
    return true;
}

bool measurements_settle(struct dataset *dataset, const struct plan *plan, struct error *err)
{
    bool differ = false;
    bool all_higher = true;

    if (!dataset->scale_count)
        return true;
    for (size_t i = 0; i < dataset->scale_count; i++) {
        differ |= dataset->scales[i].metric != dataset->scales[0].metric;
        all_higher &= dataset->metrics[dataset->scales[i].metric].better == BETTER_HIGHER;
    }
    dataset->headline = dataset->scales[0].metric;
    return match_units(dataset, plan, err) &&
           (!differ || combine(dataset, all_higher ? BETTER_HIGHER : BETTER_LOWER, err));
}
