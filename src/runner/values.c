#include "runner/steps.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "plan/expand.h"
#include "reader/metrics.h"
#include "reader/tools/tools.h"
#include "result/writer.h"

/* A built-in says so when one of its operations cannot run. */
static bool is_left_out(const struct plan *plan, const struct outcome *outcome,
                        const struct metric *metric)
{
    OWNED_MEMORY char *line =
        plan->workload && metric->regex ? xformat("%s=null", metric->name) : NULL;

    return line && text_has_word(buffer_text(&outcome->streams[STREAM_OUT].head), line);
}

/* In "1000 off", the word is the cell's level, unless that factor's levels are units. */
static bool is_level(const struct plan *plan, size_t cell, const char *word)
{
    for (size_t axis = 0; *word && axis < plan->axis_count; axis++) {
        const char *const *level = strlist_view(&plan->axes[axis].values);

        if (!text_equal(unit_after(plan_value(plan, cell, axis)).text, word))
            continue;
        while (*level && !unit_is_known(*level))
            level++;
        if (!*level)
            return true;
    }
    return false;
}

static bool read_own(struct visit *visit, size_t cell, const struct outcome *outcome,
                     struct number *numbers, struct error *err)
{
    for (size_t i = 0; i < visit->plan->metric_count; i++) {
        const struct metric *metric = &visit->plan->metrics[i];
        struct printed_value value;

        numbers[i] = (struct number){metrics_usage_value(outcome, metric->name), 0};
        if (!metric->regex || is_left_out(visit->plan, outcome, metric))
            continue;
        if (!metrics_read(outcome, visit->patterns[i], visit->plan->decimal, &value, err)) {
            if (text_equal(err->code ?: "", NUMBER_AMBIGUOUS))
                error_hint(err,
                           "give --decimal point or --decimal comma, or make the command print "
                           "it plainly, for example with LC_ALL=C");
            return fail_within(err, "metric %s, regex '%s'", metric->name, metric->regex);
        }
        if (value.doubt &&
            !writer_warn(visit->writer, err,
                         value.doubt == DOUBT_SEVERAL_VALUES ? "several-matches"
                                                             : "doubtful-number",
                         "metric %s: %s", metric->name, metrics_doubt_text(value.doubt)))
            return false;
        numbers[i] = value.number;
        if (is_level(visit->plan, cell, value.unit.text))
            value.unit = (struct printed_unit){""};
        if (!visit->plan->workload &&
            !printed_units_convert(visit->writer, i, value.unit.text, &numbers[i], err))
            return false;
    }
    return true;
}

static bool pass_on_warnings(struct visit *visit, size_t cell, const struct reading *reading,
                             struct error *err)
{
    OWNED_MEMORY char *name = plan_cell_name(visit->plan, cell, AXES_ALL);

    /* The first has this sample's count, and would be a new warning every time. */
    if (reading->errors > 0 &&
        !writer_warn(visit->writer, err, "failed-requests",
                     "requests failed%s%s: see the metric errors. A server that fails quickly is "
                     "not fast, so do not trust this rate",
                     *name ? " at " : "", name))
        return false;
    for (size_t i = reading->errors > 0; i < reading->warnings.texts.count; i++)
        if (!writer_warn(visit->writer, err, reading->warnings.codes.items[i], "%s",
                         reading->warnings.texts.items[i]))
            return false;
    return true;
}

static bool read_tool(struct visit *visit, size_t cell, const struct outcome *outcome,
                      struct number *numbers, double *requests, struct error *err)
{
    const struct plan *plan = visit->plan;
    const struct tool_reader *reader = tool_reader_find(plan->reader, err);
    OWNED_MEMORY char *text = metrics_output_text(outcome);
    SCOPED(reading) reading = {0};

    if (!reader)
        return false;
    if (reader->needs_whole_output && metrics_output_has_gap(outcome)) {
        error_hint(err, "send the result rows elsewhere, as psql -o /dev/null does");
        return fail(err, ERROR_FAILED,
                    "the output is over %zu KiB, so its times cannot all be added",
                    2 * OUTPUT_END_BYTES >> 10);
    }
    if (!tool_read(reader, text, &reading, err))
        return false;
    if (reader->note_command) {
        OWNED_MEMORY char *template = strlist_join(&plan->command, " ");
        OWNED_MEMORY char *command = expand_word(plan, cell, template);

        reader->note_command(command, clock_seconds(outcome->facts.wall_ns), &reading);
    }
    for (size_t i = 0; reader->metrics[i].name; i++) {
        size_t metric = plan_find_metric(plan, reader->metrics[i].name);

        if (metric != NOT_FOUND && !plan->metrics[metric].regex)
            numbers[metric] = reading.values[i];
    }
    *requests = reading.requests;
    return pass_on_warnings(visit, cell, &reading, err);
}

static void add_server(const struct plan *plan, const struct outcome *outcome, double requests,
                       struct number *numbers)
{
    size_t counted = plan_find_metric(plan, METRIC_REQUESTS);
    size_t total = plan_find_metric(plan, METRIC_SERVER_CPU);
    size_t each = plan_find_metric(plan, METRIC_SERVER_CPU_PER_REQUEST);
    struct number cpu = {fmax(0, clock_seconds(outcome->service.cpu_ns)),
                         clock_seconds(outcome->service.cpu_step_ns)};

    if (counted != NOT_FOUND && plan->metrics[counted].regex)
        requests = numbers[counted].value;
    if (total != NOT_FOUND)
        numbers[total] = cpu;
    if (each != NOT_FOUND && requests > 0)
        numbers[each] = (struct number){cpu.value / requests, cpu.step / requests};
}

static bool read_all(struct visit *visit, size_t cell, const struct outcome *outcome,
                     struct number *numbers, struct error *err)
{
    const struct plan *plan = visit->plan;
    double requests = NAN;

    if (!read_own(visit, cell, outcome, numbers, err))
        return false;
    if (plan->reader && !read_tool(visit, cell, outcome, numbers, &requests, err))
        return fail_within(err, "--read %s", plan->reader);
    if (plan->service.script)
        add_server(plan, outcome, requests, numbers);
    return isfinite(numbers[plan->headline].value) ||
           fail(err, ERROR_FAILED, "the sample gave no value for %s, the main metric",
                plan->metrics[plan->headline].name);
}

bool values_read(struct visit *visit, size_t cell, const struct outcome *outcome, json_t *values,
                 json_t *steps, struct error *err)
{
    struct number numbers[PLAN_MOST_METRICS] = {0};

    if (!read_all(visit, cell, outcome, numbers, err)) {
        metrics_show_output(outcome, err);
        return false;
    }
    for (size_t i = 0; i < visit->plan->metric_count; i++) {
        const struct metric *metric = &visit->plan->metrics[i];

        json_object_set_new_nocheck(values, metric->name, json_finite(numbers[i].value));
        if (numbers[i].step > 0 && isfinite(numbers[i].value))
            json_object_set_new_nocheck(steps, metric->name, json_finite(numbers[i].step));
    }
    return true;
}
