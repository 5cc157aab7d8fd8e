#include "result/result.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "plan/store.h"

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

struct result *result_of_plan(struct plan *plan, json_t *machine)
{
    struct result *result = xcalloc(1, sizeof(*result));

    result->plan = plan;
    result->basis = plan_basis(plan);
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
    strlist_clear(&result->warnings);
    json_decref(result->machine);
    json_decref(result->observations);
    json_decref(result->estimate);
    plan_free(result->plan);
    free(result);
}

static struct cell_result *cell_of(struct result *result, const json_t *record, struct error *err)
{
    size_t cell;

    if (json_index_at(record, "cell", result->plan->cell_count, &cell))
        return &result->cells[cell];
    error_set(err, ERROR_USAGE, "the record names no cell of the plan");
    return NULL;
}

/* Lines that were pasted twice must not count as more evidence. */
static bool check_next(const json_t *record, const char *key, size_t expected, struct error *err)
{
    size_t number;

    if (!json_index_at(record, key, NOT_FOUND, &number) || number != expected)
        return fail(err, ERROR_USAGE, "%s %zu should be next: lines are missing or repeated", key,
                    expected);
    return true;
}

static void drop_open_block(struct result *result)
{
    result->raw_rows -= result->open_count;
    result->open_count = 0;
    for (size_t cell = 0; cell < result->plan->cell_count; cell++) {
        result->cells[cell].open_samples = 0;
        for (size_t metric = 0; metric < result->plan->metric_count; metric++)
            result->cells[cell].series[metric].open_sum = 0;
    }
}

static bool apply_start(struct result *result, const json_t *record, struct error *err)
{
    (void)record;
    (void)err;
    drop_open_block(result);
    memory_replace(&result->failure, NULL);
    return true;
}

static bool apply_skip(struct result *result, const json_t *record, struct error *err)
{
    struct cell_result *cell = cell_of(result, record, err);

    if (cell)
        memory_replace(&cell->skipped, text_printable(json_text_at(record, "reason", "")));
    return cell != NULL;
}

static bool apply_evidence(struct result *result, const json_t *record, struct error *err)
{
    struct cell_result *cell = cell_of(result, record, err);
    json_t *evidence = json_object_get(record, "evidence");

    if (!cell)
        return false;
    /* Evidence against a level is never covered by later evidence for it. */
    if (!cell->doubted) {
        json_decref(cell->evidence);
        cell->evidence = json_is_object(evidence) ? json_incref(evidence) : json_object();
        cell->doubted = !json_is_true(json_object_get(record, "verified"));
    }
    return true;
}

static void keep_sample(struct result *result, struct sample sample, const double *values)
{
    size_t size = result->plan->metric_count * sizeof(double);
    size_t count = result->sample_count + result->open_count;

    sample.raw_row = (uint32_t)result->raw_rows;
    *APPEND(result->samples, count) = sample;
    memcpy(memory_append(&result->raw, &result->raw_rows, size), values, size);
}

void result_add_unit(struct result *result, size_t cell, const double *values, size_t round)
{
    struct cell_result *one = &result->cells[cell];

    for (size_t metric = 0; metric < result->plan->metric_count; metric++) {
        struct series *series = &one->series[metric];
        size_t count = one->units;

        if (!round)
            APPEND(series->values, count);
        series->open_sum = (round ? series->open_sum : 0) + values[metric];
        series->values[count - 1] = series->open_sum / (double)(round + 1);
    }
    one->units += !round;
    one->samples++;
    one->open_samples = round + 1;
    keep_sample(result,
                (struct sample){(uint32_t)cell, (uint32_t)one->units - 1, (uint32_t)round, 0},
                values);
    result->sample_count++;
    result->blocks = one->units > result->blocks ? one->units : result->blocks;
}

static bool read_values(struct result *result, struct cell_result *cell, const json_t *record,
                        double *values, struct error *err)
{
    const json_t *metrics = json_object_get(record, "metrics");
    const json_t *steps = json_object_get(record, "steps");

    for (size_t i = 0; i < result->plan->metric_count; i++) {
        const char *name = result->plan->metrics[i].name;
        const json_t *value = json_object_get(metrics, name);

        if (!json_is_number(value) && (!json_is_null(value) || i == result->plan->headline))
            return fail(err, ERROR_USAGE, "the sample has no value for '%s'", name);
        values[i] = json_is_null(value) ? NAN : json_number_value(value);
        cell->series[i].coarsest_step =
            fmax(cell->series[i].coarsest_step, json_number_value(json_object_get(steps, name)));
    }
    return true;
}

static bool apply_sample(struct result *result, const json_t *record, struct error *err)
{
    struct cell_result *cell = cell_of(result, record, err);
    double values[PLAN_MOST_METRICS];

    if (!cell || !read_values(result, cell, record, values, err))
        return false;

    size_t index = (size_t)(cell - result->cells);
    size_t round = cell->open_samples;
    if (result->pairing != PAIRING_RUN) {
        round = json_integer_value(json_object_get(record, "round")) ? round : 0;
        if (!check_next(record, "round", round, err) ||
            !check_next(record, "block", cell->units - (round > 0), err))
            return false;
        result_add_unit(result, index, values, round);
        return true;
    }
    if (!check_next(record, "block", result->blocks, err) ||
        !check_next(record, "round", round, err))
        return false;
    for (size_t i = 0; i < result->plan->metric_count; i++)
        cell->series[i].open_sum += values[i];
    keep_sample(result,
                (struct sample){(uint32_t)index, (uint32_t)result->blocks, (uint32_t)round, 0},
                values);
    result->open_count++;
    cell->open_samples++;
    return true;
}

/* Where no cell has a second round, the series hold every value already. */
static void close_samples(struct result *result)
{
    size_t end = result->sample_count + result->open_count;
    bool alone = true;

    for (size_t i = result->sample_count; i < end; i++)
        alone &= !result->samples[i].round && !result->cells[result->samples[i].cell].skipped;
    for (size_t i = result->sample_count; i < end && alone; i++)
        result->samples[i].raw_row = UINT32_MAX;
    result->raw_rows -= alone ? result->open_count : 0;
    result->sample_count = end;
    result->open_count = 0;
}

static bool apply_block(struct result *result, const json_t *record, struct error *err)
{
    const struct plan *plan = result->plan;

    if (result->pairing != PAIRING_RUN)
        return fail(err, ERROR_USAGE, "an imported result has no 'block' records");
    if (!check_next(record, "block", result->blocks, err))
        return false;
    for (size_t i = 0; i < plan->cell_count; i++)
        if (!result->cells[i].skipped && !result->cells[i].open_samples)
            return fail(err, ERROR_USAGE, "the block lacks a sample of cell %zu", i);

    for (struct cell_result *cell = result->cells; cell < result->cells + plan->cell_count;
         cell++) {
        for (size_t metric = 0; metric < plan->metric_count && !cell->skipped; metric++) {
            struct series *series = &cell->series[metric];
            size_t count = result->blocks;

            *APPEND(series->values, count) = series->open_sum / (double)cell->open_samples;
        }
        cell->units += !cell->skipped;
        cell->samples += cell->open_samples;
    }
    close_samples(result);
    if (!result->blocks++)
        result->first_round_s = json_number_value(json_object_get(record, "round_s"));
    result->elapsed_s += json_number_value(json_object_get(record, "seconds"));
    drop_open_block(result);
    return true;
}

static bool apply_warning(struct result *result, const json_t *record, struct error *err)
{
    OWNED_MEMORY char *text = text_printable(json_text_at(record, "text", ""));

    (void)err;
    strlist_add_once(&result->warnings, text);
    return true;
}

static bool apply_failure(struct result *result, const json_t *record, struct error *err)
{
    (void)err;
    memory_replace(&result->failure, text_printable(json_text_at(record, "message", "")));
    return true;
}

static bool apply_end(struct result *result, const json_t *record, struct error *err)
{
    int stop = text_index(stats_stop_names, json_text_at(record, "reason", ""));

    if (stop <= STOP_NOT_YET)
        return fail(err, ERROR_USAGE, "the run ends for no known reason");
    if (result->open_count)
        return fail(err, ERROR_USAGE, "the run ends inside a block: lines are missing");
    result->stop = (enum stop)stop;
    return true;
}

static bool apply_observation(struct result *result, const json_t *record, struct error *err)
{
    return cell_of(result, record, err) &&
           json_array_append(result->observations, (json_t *)record) == 0;
}

static bool apply_estimate(struct result *result, const json_t *record, struct error *err)
{
    (void)err;
    json_decref(result->estimate);
    result->estimate = json_incref((json_t *)record);
    return true;
}

static bool refuse_plan(struct result *result, const json_t *record, struct error *err)
{
    (void)result;
    (void)record;
    return fail(err, ERROR_USAGE, "a second result starts here: keep one in each file");
}

bool result_apply(struct result *result, const json_t *record, struct error *err)
{
    static const struct {
        const char *name;
        bool (*apply)(struct result *result, const json_t *record, struct error *err);
    } kinds[] = {
        {"sample", apply_sample},     {"block", apply_block},
        {"evidence", apply_evidence}, {"start", apply_start},
        {"skip", apply_skip},         {"warning", apply_warning},
        {"failure", apply_failure},   {"end", apply_end},
        {"plan", refuse_plan},        {"observation", apply_observation},
        {"estimate", apply_estimate},
    };
    const char *name = json_text_at(record, "record", "");

    for (size_t i = 0; i < COUNT(kinds); i++)
        if (text_equal(kinds[i].name, name))
            return kinds[i].apply(result, record, err);
    return true;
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
    double sum = 0;

    if (series->coarsest_step <= 0 || !units || result->cells[cell].skipped)
        return false;
    for (size_t block = 0; block < units; block++)
        sum += series->values[block];
    /* A count is exact, and a side metric such as `errors` may well be zero throughout. */
    if (text_equal(result->plan->metrics[metric].unit, "count") ||
        (sum == 0 && metric != result->plan->headline))
        return false;
    return series->coarsest_step > 1.000001 * SAME_WITHIN * fabs(sum) / (double)units;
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
                                size_t count, size_t metric)
{
    struct contrast contrast = result_contrast(result, cells, count, metric);
    OWNED_MEMORY struct term *terms = contrast.terms;
    OWNED_MEMORY size_t *units = xcalloc(count, sizeof(size_t));
    size_t shared = result->blocks;

    for (size_t i = 0; i < count; i++) {
        units[i] = result->cells[cells[i].cell].units;
        shared = units[i] < shared ? units[i] : shared;
    }
    return result->pairing == PAIRING_NONE ? stats_estimate_unpaired(&contrast, units)
                                           : stats_estimate(&contrast, shared);
}
