/* What each kind of record does to a result. */
#include <math.h>

#include "base/text.h"
#include "result/result.h"

#define RELEASED_LEAST_BLOCKS 3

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
    result->elapsed_s += json_number_value(json_object_get(record, "seconds"));
    if (!result->blocks++) {
        result->first_round_s = json_number_value(json_object_get(record, "round_s"));
        result->first_block_s = result->elapsed_s;
    }
    drop_open_block(result);
    return true;
}

static void apply_warning(struct result *result, const json_t *record)
{
    const char *code = json_text_at(record, "code", WARNING_NO_CODE);
    size_t metric = plan_find_metric(result->plan, json_text_at(record, "metric", ""));

    warnings_add(&result->warnings, code, "%s", json_text_at(record, "text", ""));
    if (metric != NOT_FOUND && text_equal(code, "unit-changed"))
        result->unit_changed[metric] = true;
}

static bool apply_unit(struct result *result, const json_t *record, struct error *err)
{
    size_t metric = plan_find_metric(result->plan, json_text_at(record, "metric", ""));

    if (metric == NOT_FOUND)
        return fail(err, ERROR_USAGE, "the record names no metric of the plan");
    memory_replace(&result->printed_units[metric],
                   text_printable(json_text_at(record, "text", "")));
    return true;
}

/* Version 0.1.0 wrote no count of samples, but its stopping rule says how far a run must get. */
static bool is_whole(const struct result *result, const json_t *end, enum stop stop)
{
    const struct stopping_rule *rule = &result->plan->rule;
    double blocks = (double)result->blocks;
    size_t samples;

    if (json_index_at(end, "samples", NOT_FOUND, &samples))
        return result->sample_count >= samples;
    if (result->pairing != PAIRING_RUN || result->estimate)
        return true;
    if (stop == STOP_RUNS)
        return result->blocks >= rule->runs;
    return result->blocks >= RELEASED_LEAST_BLOCKS &&
           (stop != STOP_BUDGET ||
            result->elapsed_s * (1 + 1 / blocks) > 0.999999 * rule->budget_s);
}

static bool apply_end(struct result *result, const json_t *record, struct error *err)
{
    int stop = text_index(stats_stop_names, json_text_at(record, "reason", ""));

    if (stop <= STOP_NOT_YET)
        return fail(err, ERROR_USAGE, "the run ends for no known reason");
    if (result->open_count)
        return fail(err, ERROR_USAGE, "the run ends inside a block: lines are missing");
    if (is_whole(result, record, (enum stop)stop))
        result->stop = (enum stop)stop;
    else
        warnings_add(&result->warnings, "missing-blocks",
                     "lines were cut out before the file's 'end' record, which therefore does not "
                     "count as the end of the run");
    return true;
}

static bool apply_observation(struct result *result, const json_t *record, struct error *err)
{
    return cell_of(result, record, err) &&
           json_array_append(result->observations, (json_t *)record) == 0;
}

static void keep_record(json_t **slot, const json_t *record)
{
    json_decref(*slot);
    *slot = json_incref((json_t *)record);
}

bool result_apply(struct result *result, const json_t *record, struct error *err)
{
    /* The kinds that are checked against the plan and the records before them. */
    static const struct {
        const char *name;
        bool (*apply)(struct result *result, const json_t *record, struct error *err);
    } kinds[] = {
        {"sample", apply_sample},     {"block", apply_block},
        {"evidence", apply_evidence}, {"skip", apply_skip},
        {"end", apply_end},           {"extension", extension_apply},
        {"unit", apply_unit},         {"observation", apply_observation},
    };
    const char *name = json_text_at(record, "record", "");

    for (size_t i = 0; i < COUNT(kinds); i++)
        if (text_equal(kinds[i].name, name))
            return kinds[i].apply(result, record, err);
    if (text_equal(name, "plan"))
        return fail(err, ERROR_USAGE, "a second result starts here: keep one in each file");
    if (text_equal(name, "start")) {
        drop_open_block(result);
        failures_begin_attempt(result);
    } else if (text_equal(name, "warning")) {
        apply_warning(result, record);
    } else if (text_equal(name, "failure")) {
        failures_apply(result, record);
    } else if (text_equal(name, "estimate")) {
        keep_record(&result->estimate, record);
    } else if (text_equal(name, "import")) {
        keep_record(&result->import, record);
    } else if (text_equal(name, "fingerprint")) {
        keep_record(&result->fingerprint, record);
    } else if (text_equal(name, "calibration")) {
        result->is_calibration = true;
    }
    return true;
}
