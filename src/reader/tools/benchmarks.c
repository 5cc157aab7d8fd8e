#include "reader/tools/benchmarks.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

void benchmarks_clear(struct benchmarks *set)
{
    for (size_t i = 0; i < set->sample_count; i++)
        json_decref(set->samples[i].settings);
    free(set->samples);
    free(set->failure);
    strlist_clear(&set->names);
    strlist_clear(&set->texts);
    warnings_clear(&set->warnings);
    json_decref(set->places);
    *set = (struct benchmarks){0};
}

struct number *benchmarks_means(const struct benchmarks *set, size_t metric)
{
    struct number *means = xcalloc(set->names.count, sizeof(*means));
    OWNED_MEMORY double *counts = xcalloc(set->names.count, sizeof(*counts));

    for (size_t i = 0; i < set->sample_count; i++) {
        size_t place = set->samples[i].benchmark;

        means[place].value += set->samples[i].values[metric].value;
        means[place].step += set->samples[i].values[metric].step;
        counts[place]++;
    }
    for (size_t i = 0; i < set->names.count; i++)
        means[i] = (struct number){means[i].value / counts[i], means[i].step / counts[i]};
    return means;
}

struct number benchmarks_geometric_mean(const struct benchmarks *set, size_t metric)
{
    OWNED_MEMORY struct number *means = benchmarks_means(set, metric);
    double count = (double)set->names.count;
    double logarithm = 0;
    double relative_step = 0;

    if (set->names.count == 1)
        return means[0];
    for (size_t i = 0; i < set->names.count; i++) {
        if (!(means[i].value > 0))
            return (struct number){NAN, 0};
        logarithm += log(means[i].value) / count;
        relative_step += means[i].step / means[i].value / count;
    }
    return (struct number){exp(logarithm), exp(logarithm) * relative_step};
}

static bool find_name(struct benchmarks *set, const char *name, size_t *place, struct error *err)
{
    OWNED_MEMORY char *shown = text_printable(name);

    set->places = set->places ?: json_object();
    if (json_index_at(set->places, shown, set->names.count, place))
        return true;
    if (set->names.count == BENCHMARKS_MOST)
        return fail(err, ERROR_FAILED, "there are more than %d benchmarks", BENCHMARKS_MOST);
    *place = set->names.count;
    json_object_set_new(set->places, shown, json_count(*place));
    strlist_adopt(&set->names, TAKE(shown));
    return true;
}

struct number *benchmarks_add(struct benchmarks *set, const char *name, json_t *settings,
                              struct error *err)
{
    size_t place;

    if (set->sample_count == BENCHMARKS_MOST_SAMPLES) {
        error_set(err, ERROR_FAILED, "there are more than %d samples", BENCHMARKS_MOST_SAMPLES);
        return NULL;
    }
    if (!find_name(set, name, &place, err))
        return NULL;

    struct benchmark_sample *sample = APPEND(set->samples, set->sample_count);
    sample->benchmark = place;
    sample->settings = json_incref(settings);
    for (size_t i = 0; i < TOOL_MOST_METRICS; i++)
        sample->values[i].value = NAN;
    return sample->values;
}

static const char *keep(struct benchmarks *set, const char *text)
{
    strlist_adopt(&set->texts, text_printable(text));
    return set->texts.items[set->texts.count - 1];
}

size_t benchmarks_find_metric(struct benchmarks *set, struct tool_metric metric)
{
    for (size_t i = 0; i < set->metric_count; i++)
        if (text_equal(set->metrics[i].name, metric.name))
            return text_equal(set->metrics[i].unit, metric.unit) ? i : NOT_FOUND;
    if (set->metric_count == TOOL_MOST_METRICS)
        return NOT_FOUND;
    set->metrics[set->metric_count] =
        (struct tool_metric){keep(set, metric.name), keep(set, metric.unit), metric.better};
    return set->metric_count++;
}

void benchmarks_leave_out(struct benchmarks *set, const char *what, const char *reason)
{
    if (set->warnings.texts.count < BENCHMARKS_MOST_WARNINGS)
        warnings_add(&set->warnings, "tool-output", "%.200s is left out: %.200s", what, reason);
    else
        warnings_add(&set->warnings, "tool-output", "more is left out than these warnings name");
}

void benchmarks_note_failure(struct benchmarks *set, const char *name, const char *message)
{
    OWNED_MEMORY char *detail = *message ? xformat(" (%.150s)", message) : xstrdup("");
    OWNED_MEMORY char *reason = xformat("it failed%s", detail);

    set->failure = set->failure ?: xformat("%.200s%s", name, detail);
    benchmarks_leave_out(set, name, reason);
}

/* Adds the settings of `one` that `other` has with another value, or lacks. */
static void add_differences(json_t *names, json_t *one, const json_t *other)
{
    const char *name;
    json_t *value;

    json_object_foreach (one, name, value)
        if (!json_equal(value, json_object_get(other, name)))
            json_object_set_new(names, name, json_true());
}

static char *full_name(const char *name, json_t *differing, const json_t *settings)
{
    struct buffer text = {0};
    const char *key;
    json_t *unused;

    buffer_add_text(&text, name);
    json_object_foreach (differing, key, unused) {
        if (!json_object_get(settings, key))
            continue;
        buffer_separate(&text, " ");
        buffer_format(&text, "%s=%.100s", key, json_text_at(settings, key, ""));
    }
    return buffer_take(&text);
}

bool benchmarks_finish(struct benchmarks *set, struct error *err)
{
    SCOPED(strlist) names = set->names;
    OWNED_JSON json_t *differing = json_array();
    OWNED_MEMORY size_t *firsts = xcalloc(names.count, sizeof(*firsts));

    set->names = (struct strlist){0};
    json_object_clear(set->places);
    for (size_t i = 0; i < set->sample_count; i++) {
        size_t place = set->samples[i].benchmark;

        if (place == json_array_size(differing)) {
            json_array_append_new(differing, json_object());
            firsts[place] = i;
        }

        json_t *first = set->samples[firsts[place]].settings;
        add_differences(json_array_get(differing, place), first, set->samples[i].settings);
        add_differences(json_array_get(differing, place), set->samples[i].settings, first);
    }
    for (struct benchmark_sample *one = set->samples; one < set->samples + set->sample_count;
         one++) {
        OWNED_MEMORY char *name = full_name(
            names.items[one->benchmark], json_array_get(differing, one->benchmark), one->settings);

        if (!find_name(set, name, &one->benchmark, err))
            return false;
    }
    return true;
}
