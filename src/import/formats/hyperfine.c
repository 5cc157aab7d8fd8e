/* What `hyperfine --export-json` writes. Version 1 has a list of times, and 2 of measurements. */
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "import/format.h"
#include "reader/unit.h"

/* Others, such as cpu_cycles, are counts and keep their names. */
static const struct {
    const char *key;
    const char *name;
    const char *unit;
} known_metrics[] = {
    {"time_wall_clock", "wall", "s"},
    {"time_cpu", "cpu", "s"},
    {"time_user", "user", "s"},
    {"time_system", "system", "s"},
    {"memory_peak_resident", "max_rss", "bytes"},
};

/* Version 1 has the name from --command-name in place of the command. */
static const char *name_of(const json_t *result)
{
    return json_text_at(result, "name", json_text_at(result, "command", ""));
}

/* Version 2 wraps a value in an object. */
static const json_t *unwrapped(const json_t *value)
{
    return json_object_get(value, "value") ?: value;
}

static char *parameter_text(const json_t *value)
{
    return json_is_number(value) ? xformat("%.15g", json_number_value(value))
                                 : xstrdup(json_string_value(value) ?: "");
}

/* The command with each parameter's value turned back into its name. */
static char *template_of(const json_t *result)
{
    const char *command = name_of(result);
    struct buffer text = {0};

    while (*command) {
        size_t length = 0;
        const char *found = NULL;
        const char *name;
        json_t *value;

        json_object_foreach (json_object_get(result, "parameters"), name, value) {
            const char *spelt = json_string_value(unwrapped(value)) ?: "";

            if (strlen(spelt) > length && text_after(command, spelt)) {
                length = strlen(spelt);
                found = name;
            }
        }
        if (found)
            buffer_format(&text, "{%s}", found);
        else
            buffer_add(&text, command, 1);
        command += length ?: 1;
    }
    return buffer_take(&text);
}

/*
 * Under a parameter scan, a command is known by its turn among those with the same values. Fills
 * each result's turn, and a name for each turn.
 */
static void name_commands(const json_t *results, size_t *turns, struct strlist *names)
{
    OWNED_JSON json_t *counts = json_object();
    SCOPED(strlist) templates = {0};

    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const json_t *parameters = json_object_get(result, "parameters");
        SCOPED(buffer) key = {0};
        OWNED_MEMORY char *template = template_of(result);

        if (json_object_size(parameters))
            json_add_line(&key, parameters, JSON_SORT_KEYS);
        turns[i] = (size_t)json_integer_value(json_object_get(counts, buffer_text(&key)));
        json_object_set_new(counts, buffer_text(&key), json_count(turns[i] + 1));
        if (turns[i] >= templates.count)
            strlist_add(&templates, template);
        /* A value that also stands in the command by chance gives one name too many. */
        else if (strlen(template) < strlen(templates.items[turns[i]]))
            memory_replace(&templates.items[turns[i]], xstrdup(template));
    }
    for (size_t turn = 0; turn < templates.count; turn++)
        if (!strlist_add_once(names, templates.items[turn]))
            strlist_format(names, "%s #%zu", templates.items[turn], turn + 1);
}

static bool find_metric(struct dataset *dataset, const char *key, size_t *metric, struct error *err)
{
    for (size_t i = 0; i < COUNT(known_metrics); i++)
        if (text_equal(known_metrics[i].key, key))
            return dataset_find_metric(dataset, known_metrics[i].name, known_metrics[i].unit,
                                       BETTER_LOWER, metric, err);
    return dataset_find_metric(dataset, key, "count", BETTER_LOWER, metric, err);
}

static bool set_value(struct dataset *dataset, const char *key, const json_t *quantity,
                      struct error *err)
{
    const char *unit = json_text_at(quantity, "unit", NULL);
    const json_t *value = unwrapped(quantity);
    double factor = 1;
    size_t metric;

    if (!find_metric(dataset, key, &metric, err))
        return false;
    if (unit && !text_equal(unit_base(unit, &factor) ?: "count", dataset->metrics[metric].unit))
        return fail(err, ERROR_USAGE, "%s has the unexpected unit '%s'", key, unit);
    if (!json_is_number(value) || json_number_value(value) < 0 || json_number_value(value) > 1e100)
        return fail(err, ERROR_USAGE, "its %s is not a number of zero or more",
                    dataset->metrics[metric].name);
    dataset->values[metric] = json_number_value(value) * (isnan(factor) ? 1 : factor);
    return true;
}

static bool add_run(struct dataset *dataset, json_t *run, struct error *err)
{
    const char *key;
    json_t *quantity;

    if (!json_is_object(run) && !set_value(dataset, "time_wall_clock", run, err))
        return false;
    json_object_foreach (run, key, quantity)
        if (json_is_object(quantity) && !set_value(dataset, key, quantity, err))
            return false;
    return dataset_add_row(dataset, NULL, err);
}

static bool add_runs(struct dataset *dataset, const json_t *result, struct error *err)
{
    const json_t *runs =
        json_object_get(result, "measurements") ?: json_object_get(result, "times");
    size_t failed = 0;

    if (!json_array_size(runs))
        return fail(err, ERROR_USAGE, "'%s' has no times, and a summary alone cannot be imported",
                    name_of(result));
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        const json_t *status = json_object_get(run, "exit_code")
                                   ?: json_array_get(json_object_get(result, "exit_codes"), i);

        /* null is a signal. */
        if (status && (!json_is_number(status) || json_number_value(status) != 0))
            failed++;
        else if (!add_run(dataset, run, err))
            return fail_within(err, "run %zu of '%s'", i + 1, name_of(result));
    }
    if (failed == json_array_size(runs))
        return fail(err, ERROR_USAGE, "every run of '%s' failed, so there is nothing to import",
                    name_of(result));
    if (failed)
        dataset_leave_out(dataset, "failed-runs", "%zu failed run%s of '%s'", failed,
                          units_plural(failed), name_of(result));
    return true;
}

static bool set_parameters(struct dataset *dataset, const json_t *result, const json_t *axes,
                           struct error *err)
{
    const json_t *parameters = json_object_get(result, "parameters");
    const char *name;
    json_t *axis;

    json_object_foreach ((json_t *)axes, name, axis) {
        OWNED_MEMORY char *value = parameter_text(unwrapped(json_object_get(parameters, name)));

        if (!json_object_get(parameters, name))
            return fail(err, ERROR_USAGE, "only some of its results have the parameter '%s'", name);
        if (!dataset_set_level(dataset, (size_t)json_integer_value(axis), value, err))
            return false;
    }
    return json_object_size(parameters) == json_object_size(axes) ||
           fail(err, ERROR_USAGE, "its results differ in their parameters");
}

static bool add_results(struct dataset *dataset, const json_t *results, struct error *err)
{
    OWNED_MEMORY size_t *turns = xcalloc(json_array_size(results), sizeof(size_t));
    OWNED_JSON json_t *axes = json_object();
    SCOPED(strlist) commands = {0};
    size_t command_axis = NOT_FOUND;
    const char *name;
    json_t *value;

    name_commands(results, turns, &commands);
    json_object_foreach (json_object_get(json_array_get(results, 0), "parameters"), name, value) {
        size_t axis;

        if (!dataset_claim_axis(dataset, *name ? name : "parameter", &axis, err))
            return false;
        json_object_set_new(axes, name, json_count(axis));
    }
    /* A label or a parameter tells what is compared, unless there are several commands besides. */
    if ((commands.count > 1 || (!json_object_size(axes) && !dataset->is_labelled)) &&
        !dataset_claim_axis(dataset, json_object_get(axes, "command") ? "program" : "command",
                            &command_axis, err))
        return false;
    for (size_t i = 0; i < json_array_size(results); i++)
        if (!set_parameters(dataset, json_array_get(results, i), axes, err) ||
            (command_axis != NOT_FOUND &&
             !dataset_set_level(dataset, command_axis, strlist_view(&commands)[turns[i]], err)) ||
            !add_runs(dataset, json_array_get(results, i), err))
            return false;
    return true;
}

static bool recognises(const struct import_input *input)
{
    const json_t *first = json_array_get(json_object_get(input->json, "results"), 0);

    return json_object_get(first, "command") || json_object_get(first, "times");
}

static bool read_export(struct dataset *dataset, const struct import_input *input,
                        struct error *err)
{
    const json_t *results = json_object_get(input->json, "results");
    double version = json_number_value(json_object_get(input->json, "schema_version"));
    size_t primary;

    if (version > 2)
        return fail(err, ERROR_USAGE,
                    "this hyperfine export has schema %g, and this spectax reads up to 2", version);
    if (json_array_size(results) > PLAN_MOST_CELLS)
        return fail(err, ERROR_USAGE, "the file has more results than the limit of 10,000");
    /* The first metric of the first file is the headline. */
    return find_metric(dataset, json_text_at(input->json, "primary_metric", "time_wall_clock"),
                       &primary, err) &&
           add_results(dataset, results, err);
}

const struct import_format hyperfine_import = {recognises, read_export, "hyperfine's JSON",
                                               .is_json = true};
