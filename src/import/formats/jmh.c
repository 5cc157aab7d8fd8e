/* What JMH writes with -rf json. Warm-up iterations are not in it. */
#include <math.h>

#include "base/text.h"
#include "import/format.h"
#include "import/measurement.h"

static bool recognises(const struct import_input *input)
{
    return json_object_get(json_array_get(input->json, 0), "primaryMetric") != NULL;
}

static char *name_of(const json_t *result, bool modes_differ)
{
    const char *mode = json_text_at(result, "mode", "");
    double threads = json_number_value(json_object_get(result, "threads"));
    struct buffer name = {0};
    const char *key;
    json_t *value;

    buffer_add_text(&name, json_text_at(result, "benchmark", ""));
    json_object_foreach (json_object_get(result, "params"), key, value)
        buffer_format(&name, " %s=%s", key, json_string_value(value) ?: "");
    if (threads > 1)
        buffer_format(&name, " threads=%g", threads);
    /* Three modes give a time, and each another one. */
    if (modes_differ || text_index(LIST("thrpt", "avgt"), mode) < 0)
        buffer_format(&name, " mode=%s", mode);
    return buffer_take(&name);
}

/* In the mode `sample`, an iteration is a list of pairs: a time, and how often it was seen. */
static double iteration_value(const json_t *iteration)
{
    double sum = 0;
    double count = 0;

    if (json_is_number(iteration))
        return json_number_value(iteration);
    for (size_t i = 0; i < json_array_size(iteration); i++) {
        const json_t *pair = json_array_get(iteration, i);
        double times = json_number_value(json_array_get(pair, 1));

        sum += times * json_number_value(json_array_get(pair, 0));
        count += times;
    }
    return count > 0 ? sum / count : NAN;
}

static bool add_result(struct dataset *dataset, const json_t *result, const char *name,
                       struct error *err)
{
    const json_t *metric = json_object_get(result, "primaryMetric");
    const json_t *forks =
        json_object_get(metric, "rawData") ?: json_object_get(metric, "rawDataHistogram");
    OWNED_JSON json_t *processes = json_array();
    struct measurement scale = {
        .unit = json_text_at(metric, "scoreUnit", ""),
        .better =
            text_equal(json_text_at(result, "mode", ""), "thrpt") ? BETTER_HIGHER : BETTER_LOWER,
    };

    if (text_index(LIST("thrpt", "avgt", "sample", "ss"), json_text_at(result, "mode", "")) < 0)
        return fail(err, ERROR_USAGE, "its mode is unknown, and so is whether more is better");
    for (size_t fork = 0; fork < json_array_size(forks); fork++) {
        const json_t *iterations = json_array_get(forks, fork);
        json_t *values = json_array();

        for (size_t i = 0; i < json_array_size(iterations); i++)
            json_array_append_new(values,
                                  json_finite(iteration_value(json_array_get(iterations, i))));
        json_array_append_new(processes, values);
    }
    for (const char *const *key = LIST("jdkVersion", "vmName"); *key; key++)
        if (json_text_at(result, *key, NULL))
            dataset_note_condition(dataset, "", *key, json_text_at(result, *key, ""));
    return measurement_add_processes(dataset, name, processes, scale, err);
}

static bool read_results(struct dataset *dataset, const struct import_input *input,
                         struct error *err)
{
    const char *first_mode = json_text_at(json_array_get(input->json, 0), "mode", "");
    bool modes_differ = false;
    size_t index;
    json_t *result;

    json_array_foreach (input->json, index, result)
        modes_differ |= !text_equal(json_text_at(result, "mode", ""), first_mode);
    json_array_foreach (input->json, index, result) {
        OWNED_MEMORY char *name = name_of(result, modes_differ);

        if (!add_result(dataset, result, name, err))
            return fail_within(err, "%.200s", name);
    }
    return true;
}

const struct import_format jmh_import = {recognises, read_results, "JMH's JSON", .is_json = true};
