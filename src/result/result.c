#include "result/result.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "plan/plan.h"
#include "stats/shape.h"

static bool check_header(const json_t *header, struct error *err)
{
    json_int_t format = json_integer_value(json_object_get(header, "format"));

    if (format > RESULT_FORMAT) {
        error_hint(err, "a newer spectax wrote it: upgrade to read it");
        return fail(err, ERROR_USAGE,
                    "this result has format %lld, and this spectax reads up to %d",
                    (long long)format, RESULT_FORMAT);
    }
    if (format < 1 || !text_equal(json_text_at(header, "record", ""), "plan"))
        return fail(err, ERROR_USAGE, "this is not a spectax result file");
    return true;
}

const char *result_basis(const struct plan *plan, const json_t *host)
{
    /* A guest's kernel is real, whatever describes its host. */
    if (machine_json_is_stand_in(host) && !plan_venue(plan)->is_isolated)
        return BASIS_STAND_IN;
    return machine_json_basis(host, plan_basis(plan));
}

struct result *result_of_plan(struct plan *plan, json_t *machine)
{
    struct result *result = xcalloc(1, sizeof(*result));

    result->plan = plan;
    result->rule = plan->rule;
    result->basis = result_basis(plan, machine);
    result->observations = json_array();
    result->machine = json_is_object(machine) ? json_incref(machine) : json_object();
    result->cells = xcalloc(plan->cell_count, sizeof(*result->cells));
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        result->cells[cell].series = xcalloc(plan->metric_count, sizeof(struct series));
    return result;
}

struct result *result_new(const json_t *header, struct error *err)
{
    struct plan *plan =
        check_header(header, err) ? plan_from_json(json_object_get(header, "plan"), err) : NULL;
    if (!plan)
        return NULL;

    struct result *result = result_of_plan(plan, json_object_get(header, "machine"));
    result->created = text_printable(json_text_at(header, "created", ""));
    result->home = json_to_bytes(json_object_get(header, "home"));
    result->version = text_printable(json_text_at(header, "spectax", ""));
    if (text_equal(json_text_at(header, "basis", ""), "imported")) {
        result->basis = "imported";
        result->pairing =
            json_is_true(json_object_get(header, "paired")) ? PAIRING_BLOCKS : PAIRING_NONE;
    }
    return result;
}

void result_free(struct result *result)
{
    if (!result)
        return;
    for (size_t cell = 0; cell < result->plan->cell_count; cell++) {
        for (size_t metric = 0; metric < result->plan->metric_count; metric++)
            free(result->cells[cell].series[metric].values);
        free(result->cells[cell].series);
        free(result->cells[cell].skipped);
        json_decref(result->cells[cell].evidence);
    }
    free(result->cells);
    free(result->samples);
    free(result->raw);
    free(result->created);
    free(result->version);
    free(result->failure);
    free(result->home);
    for (size_t metric = 0; metric < PLAN_MOST_METRICS; metric++)
        free(result->printed_units[metric]);
    json_decref(result->fingerprint);
    warnings_clear(&result->warnings);
    json_decref(result->machine);
    json_decref(result->observations);
    json_decref(result->estimate);
    json_decref(result->import);
    plan_free(result->plan);
    free(result);
}

size_t result_sibling(const struct result *result, size_t cell, size_t axis, size_t value)
{
    size_t indices[PLAN_MOST_AXES];

    memcpy(indices, plan_cell(result->plan, cell), result->plan->axis_count * sizeof(size_t));
    indices[axis] = value;

    size_t found = plan_find_cell(result->plan, indices);
    return found == NOT_FOUND || result->cells[found].skipped ? NOT_FOUND : found;
}

bool result_is_imported(const struct result *result)
{
    return text_equal(result->basis, "imported");
}

double result_sample_value(const struct result *result, const struct sample *sample, size_t metric)
{
    if (sample->raw_row == UINT32_MAX)
        return result->cells[sample->cell].series[metric].values[sample->block];
    return result->raw[sample->raw_row * result->plan->metric_count + metric];
}

bool result_is_verified(const struct result *result, size_t cell)
{
    return result->cells[cell].evidence && !result->cells[cell].doubted;
}

bool result_has_metric(const struct result *result, size_t cell, size_t metric)
{
    const double *values = result->cells[cell].series[metric].values;

    if (result->cells[cell].skipped)
        return false;
    for (size_t block = 0; block < result->cells[cell].units; block++)
        if (isnan(values[block]))
            return false;
    return true;
}

bool result_is_coarse(const struct result *result, size_t cell, size_t metric)
{
    const struct series *series = &result->cells[cell].series[metric];
    size_t units = result->cells[cell].units;

    if (series->coarsest_step <= 0 || !units || result->cells[cell].skipped)
        return false;

    double mean = stats_mean(series->values, units);
    /* A count is exact, and a side metric such as `errors` may well be zero throughout. */
    if (text_equal(result->plan->metrics[metric].unit, "count") ||
        (mean == 0 && metric != result->plan->headline))
        return false;
    return series->coarsest_step > 1.000001 * SAME_WITHIN * fabs(mean);
}

void result_comparisons(const struct result *result, struct comparisons *list)
{
    OWNED_MEMORY bool *ran = xcalloc(result->plan->cell_count, sizeof(bool));

    for (size_t cell = 0; cell < result->plan->cell_count; cell++)
        ran[cell] = !result->cells[cell].skipped;
    comparisons_list(result->plan, ran, list);
}

struct contrast result_contrast(const struct result *result, const struct weighted_cell *cells,
                                size_t count, size_t metric)
{
    struct term *terms = xcalloc(count, sizeof(*terms));

    for (size_t i = 0; i < count; i++)
        terms[i] =
            (struct term){result->cells[cells[i].cell].series[metric].values, cells[i].weight};
    return (struct contrast){terms, count};
}

struct estimate result_estimate(const struct result *result, const struct weighted_cell *cells,
                                size_t count, size_t metric, size_t baseline)
{
    struct contrast contrast = result_contrast(result, cells, count, metric);
    const double *against =
        baseline == NOT_FOUND ? NULL : result->cells[baseline].series[metric].values;
    OWNED_MEMORY size_t *units = xcalloc(count, sizeof(size_t));
    size_t shared = against ? result->cells[baseline].units : result->blocks;

    for (size_t i = 0; i < count; i++) {
        units[i] = result->cells[cells[i].cell].units;
        shared = units[i] < shared ? units[i] : shared;
    }

    struct estimate estimate = result->pairing == PAIRING_NONE
                                   ? stats_estimate_unpaired(&contrast, units)
                                   : stats_estimate_against(&contrast, shared, against);
    free(contrast.terms);
    return estimate;
}

struct judging result_judging(const struct result *result, size_t metric, size_t comparisons)
{
    return (struct judging){
        .unit = result->plan->rule.unit,
        .stop = result->stop,
        .is_extendable = result->plan->rule.is_extendable,
        .extensions = result->extensions,
        .better = result->plan->metrics[metric].better,
        .comparisons = comparisons,
    };
}

bool result_is_sliced(const struct result *result)
{
    return result->plan->slices.enabled && !warnings_has(&result->warnings, "slices-dropped");
}
