#include "cli/estimate/workload.h"

#include "base/parse.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/run/planning.h"
#include "estimate/opt_in.h"
#include "plan/build.h"
#include "runner/runner.h"

bool workload_parse_duration(const char *text, double *seconds, struct error *err)
{
    return parse_duration(text, seconds, err) &&
           ((*seconds >= 0.1 && *seconds <= 7 * 86400) ||
            fail(err, ERROR_USAGE, "'%s' must be from 0.1 s to a week", text));
}

bool workload_prepare(struct plan *plan, bool has_warmup, struct error *err)
{
    for (size_t i = 0; i < plan->axis_count; i++) {
        const struct axis *axis = &plan->axes[i];

        if (!axis->is_factor && (!catalog_factor(axis->name) || axis->values.count == 1))
            continue;
        error_hint(err, "use 'spectax run' to compare settings");
        return fail(err, ERROR_USAGE,
                    "an estimate covers the machine as it is now, so it cannot vary %s",
                    axis->name);
    }
    plan->observe = OBSERVE_ESTIMATE;
    plan->rule.runs = plan->rule.runs ?: 1;
    /* A guest has yet to read the program, and a server to fill its caches. */
    if (!has_warmup && !plan_venue(plan)->is_isolated && !plan->service.script)
        plan->warmup = 0;
    return true;
}

/* The record of a counted run, which has the machine, comes just before that of its timed one. */
static struct activity activity_of_cell(const struct result *result, size_t cell)
{
    struct activity mean = activity_none();

    for (size_t i = 0; i + 1 < json_array_size(result->observations); i++) {
        const json_t *counted = json_array_get(result->observations, i);
        const json_t *timed = json_array_get(result->observations, i + 1);

        if (!json_object_get(counted, "machine") || number_at(counted, "cell") != (double)cell)
            continue;

        SCOPED(activity)
        one = activity_of_runs(json_object_get(counted, "observed"),
                               json_object_get(timed, "observed"));
        activity_add(&mean, &one, 1 / (double)result->cells[cell].samples);
    }
    return mean;
}

static void add_run_warnings(const struct result *result, struct warnings *warnings)
{
    for (size_t i = 0; i < result->warnings.texts.count; i++)
        /* Neither matters here: the estimate covers client and server, and prices IBPB itself. */
        if (text_index(LIST("client-bound", "ib-without-stibp"), result->warnings.codes.items[i]) <
            0)
            warnings_add(warnings, result->warnings.codes.items[i], "%s",
                         result->warnings.texts.items[i]);
}

bool workload_observe(const struct plan *plan, const struct site *site, json_t *host,
                      struct observations *observations, struct error *err)
{
    OWNED(writer) *writer = writer_in_memory(plan, host, err);

    if (plan->output == OUTPUT_INHERIT)
        console_hide_progress();
    if (!writer || !runner_resume(writer, site, venue_for(plan), &console_progress, err))
        return false;

    const struct result *result = writer->result;
    const json_t *counted = json_array_get(result->observations, 0);
    const json_t *timed = json_object_get(json_array_get(result->observations, 1), "observed");

    *observations = (struct observations){
        .subject = plan_title(plan),
        .basis = plan_venue(plan)->is_isolated ? result->basis : plan_basis(plan),
        .machine = json_incref(json_object_get(counted, "machine")),
        .primitives = json_deep_copy(json_object_get(timed, "primitives")),
        .whole = activity_none(),
    };
    observations->workload =
        xformat("%s%s", plan->workload || plan->recipe ? "" : "-- ", observations->subject);
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        struct activity activity = activity_of_cell(result, cell);

        activity_add(&observations->whole, &activity, 1);
        if (plan->cell_count > 1)
            *APPEND(observations->parts, observations->part_count) = (struct observed_part){
                plan_cell_json(plan, cell, AXES_PARAMS), .activity = activity};
        else
            activity_clear(&activity);
    }
    add_run_warnings(result, &observations->whole.warnings);
    return true;
}

struct cost_estimate *workload_estimate_builtin(struct site *site, const char *name,
                                                const char *param, struct error *err)
{
    OWNED(plan) *plan = plan_new();
    OWNED_JSON json_t *host = machine_to_json(&site->machine);
    SCOPED(calibrations) cached = {0};
    SCOPED(observations) observations = {0};
    struct question question = {&site->machine, .cached = &cached};

    if (!plan_use_workload(plan, name, false, err) || !plan_add_axis(plan, param, false, err) ||
        !workload_prepare(plan, false, err) || !study_settle(plan, site, NULL, false, err) ||
        !workload_observe(plan, site, host, &observations, err))
        return NULL;
    cache_load(&cached);
    opt_in_add_prices(&observations, &question.with);
    return summary_new(&observations, &question);
}
