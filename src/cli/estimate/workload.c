#include "cli/estimate/workload.h"

#include "base/text.h"
#include "cli/console.h"
#include "cli/run/planning.h"
#include "plan/build.h"
#include "runner/runner.h"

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
        /* Which side limits the load does not matter, as the estimate covers both. */
        if (!text_equal(result->warnings.codes.items[i], "client-bound"))
            warnings_add(warnings, result->warnings.codes.items[i], "%s",
                         result->warnings.texts.items[i]);
}

struct cost_estimate *workload_estimate(const struct plan *plan, const struct site *site,
                                        json_t *host, const struct question *question,
                                        struct error *err)
{
    OWNED(writer) *writer = writer_in_memory(plan, host, err);

    if (plan->output == OUTPUT_INHERIT)
        console_hide_progress();
    if (!writer || !runner_resume(writer, site, venue_for(plan), &console_progress, err))
        return NULL;

    const struct result *result = writer->result;
    OWNED_MEMORY char *title = plan_title(plan);
    OWNED_MEMORY char *words = xformat("%s%s", plan->workload || plan->recipe ? "" : "-- ", title);
    SCOPED(activity) sum = activity_none();
    json_t *recorded = json_object_get(json_array_get(result->observations, 0), "machine");
    SCOPED(machine) machine = {0};
    struct question asked = *question;

    machine_from_json(recorded, &machine);
    asked.subject = title;
    asked.workload = words;
    asked.in_guest = plan_venue(plan)->is_isolated;
    asked.sources.basis = plan_basis(plan);
    asked.sources.machine = &machine;
    asked.sources.host = &site->machine;
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        SCOPED(activity) part = activity_of_cell(result, cell);

        activity_add(&sum, &part, 1);
    }
    add_run_warnings(result, &sum.warnings);

    struct cost_estimate *summary = summary_new(&asked, recorded, &sum);
    for (size_t cell = 0; plan->cell_count > 1 && cell < plan->cell_count; cell++) {
        SCOPED(activity) part = activity_of_cell(result, cell);

        summary_add_cell(summary, &asked, plan_cell_json(plan, cell, AXES_PARAMS), &part);
    }
    return summary;
}

struct cost_estimate *workload_estimate_builtin(struct site *site, const char *name,
                                                const char *param, struct error *err)
{
    OWNED(plan) *plan = plan_new();
    OWNED_JSON json_t *host = machine_to_json(&site->machine);
    SCOPED(calibrations) cached = {0};

    if (!plan_use_workload(plan, name, false, err) || !plan_add_axis(plan, param, false, err) ||
        !workload_prepare(plan, false, err) || !study_settle(plan, site, NULL, false, err))
        return NULL;
    cache_load(&cached);
    return workload_estimate(plan, site, host, &(struct question){.sources.cached = &cached}, err);
}
