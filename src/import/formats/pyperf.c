/* What pyperf and pyperformance write with -o. Warm-ups and calibration runs are left out. */
#include "base/text.h"
#include "import/format.h"
#include "import/measurement.h"

static bool recognises(const struct import_input *input)
{
    return json_object_get(json_array_get(json_object_get(input->json, "benchmarks"), 0), "runs");
}

/* What all runs share is stored with their benchmark, and what all benchmarks share above them. */
static const char *metadata(const json_t *suite, const json_t *benchmark, const char *key,
                            const char *otherwise)
{
    const json_t *run = json_array_get(json_object_get(benchmark, "runs"), 0);
    const json_t *owners[] = {suite, benchmark, run};
    const char *value = json_text_at(json_object_get(benchmark, "common_metadata"), key, otherwise);

    for (size_t i = 0; i < COUNT(owners); i++)
        value = json_text_at(json_object_get(owners[i], "metadata"), key, value);
    return value;
}

static bool read_suite(struct dataset *dataset, const struct import_input *input, struct error *err)
{
    size_t index;
    json_t *benchmark;

    json_array_foreach (json_object_get(input->json, "benchmarks"), index, benchmark) {
        const char *name = metadata(input->json, benchmark, "name", "unnamed");
        const char *version = metadata(input->json, benchmark, "python_version", NULL);
        struct measurement scale = {.unit = metadata(input->json, benchmark, "unit", "second")};
        OWNED_JSON json_t *processes = json_array();
        size_t place;
        json_t *run;

        json_array_foreach (json_object_get(benchmark, "runs"), place, run) {
            json_t *values = json_object_get(run, "values") ?: json_object_get(run, "samples");

            if (json_array_size(values))
                json_array_append(processes, values);
        }
        if (version)
            dataset_note_condition(dataset, "", "python_version", version);
        if (!measurement_add_processes(dataset, name, processes, scale, err))
            return fail_within(err, "%.200s", name);
    }
    return true;
}

const struct import_format pyperf_import = {recognises, read_suite, "pyperf's JSON",
                                            .is_json = true};
