/* What a tool with a reader printed: Go's and Google's benchmarks, pgbench and so on. */
#include <math.h>

#include "base/text.h"
#include "import/format.h"

static char *plain_text(const struct import_input *input)
{
    return text_plain(buffer_text(input->bytes), input->bytes->length);
}

static bool recognises(const struct import_input *input)
{
    if (import_names_columns(input->options) && !input->is_json)
        return false;

    OWNED_MEMORY char *text = plain_text(input);
    return tool_recognise(text) != NULL;
}

static bool add_sample(struct dataset *dataset, const struct benchmarks *set,
                       const struct benchmark_sample *sample, struct error *err)
{
    for (size_t i = 0; i < set->metric_count; i++) {
        /* The headline first, so that it is the result's. */
        size_t place = i ? i - (i <= set->headline) : set->headline;
        const struct tool_metric *one = &set->metrics[place];
        size_t metric;

        if (isnan(sample->values[place].value))
            continue;
        if (!dataset_find_metric(dataset, one->name, one->unit, one->better, &metric, err))
            return false;
        dataset->values[metric] = sample->values[place].value;
        /* Benchmarks differ too much in size to share the worth of a last digit. */
        if (metric == 0)
            dataset->next.step = sample->values[place].step;
        else if (set->names.count == 1)
            dataset->steps[metric] = fmax(dataset->steps[metric], sample->values[place].step);
    }
    return dataset_add_row(dataset, NULL, err);
}

static void note_conditions(struct dataset *dataset, const struct benchmarks *set)
{
    OWNED_MEMORY char *procs = xformat("%zu", set->procs);
    const char *name;
    json_t *value;

    if (set->procs)
        dataset_note_condition(dataset, "", "GOMAXPROCS", procs);
    for (size_t i = 0; i < set->sample_count; i++)
        json_object_foreach (set->samples[i].settings, name, value)
            /* A benchmark's place in its program does not change it. */
            if (!text_equal(name, "family"))
                dataset_note_condition(dataset, set->names.items[set->samples[i].benchmark], name,
                                       json_string_value(value) ?: "");
}

static bool read_log(struct dataset *dataset, const struct import_input *input, struct error *err)
{
    OWNED_MEMORY char *text = plain_text(input);
    const struct tool_reader *reader = input->options->reader ?: tool_recognise(text);
    SCOPED(benchmarks) set = {0};

    if (!tool_read_all(reader, text, &set, err)) {
        err->kind = ERROR_USAGE;
        return false;
    }

    OWNED_MEMORY char *title = xformat("the output of %s", reader->name);
    bool is_named = set.names.count > 1 || *set.names.items[0];
    strlist_add_once(&dataset->formats, title);
    if (set.sample_count > set.names.count)
        strlist_add_once(&dataset->assumptions, "each run in a file is a sample");
    /* Labels may well name the very conditions that differ. */
    if (!input->options->params.count)
        note_conditions(dataset, &set);
    for (size_t i = 0; i < set.sample_count; i++)
        if ((is_named &&
             !dataset_set_benchmark(dataset, set.names.items[set.samples[i].benchmark], err)) ||
            !add_sample(dataset, &set, &set.samples[i], err))
            return false;
    warnings_add_all(&dataset->warnings, &set.warnings,
                     dataset->sources.items[dataset->sources.count - 1]);
    return true;
}

const struct import_format log_import = {.recognises = recognises, .read = read_log};
