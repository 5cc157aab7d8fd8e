#include "plan/settings.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "plan/expand.h"

static bool add_prctls(const struct plan *plan, size_t cell, struct job *job)
{
    bool any = false;

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const struct factor *factor = catalog_factor(plan->axes[axis].name);

        if (!factor || factor->proof != PROOF_PRCTL)
            continue;
        job->how.speculation[factor->control] = catalog_prctl_request(plan_level(plan, cell, axis));
        any = true;
    }
    return any;
}

static void add_variable(const struct plan *plan, size_t cell, size_t axis, struct job *job)
{
    OWNED_MEMORY char *variable = expand_variable_name(plan->axes[axis].name);

    strlist_format(&job->environment, "%s=%s", variable, plan_value(plan, cell, axis));
}

bool settings_probe_job(const struct plan *plan, size_t cell, struct job *job)
{
    job->how.kind = JOB_PROBE;
    return add_prctls(plan, cell, job);
}

static enum sink sink_of(const struct plan *plan)
{
    if (plan->output != OUTPUT_INHERIT)
        return plan->output == OUTPUT_NULL ? SINK_NULL : SINK_PIPE;
    return plan->guest.enabled || plan->metrics[0].regex ? SINK_FORWARD : SINK_INHERIT;
}

void settings_sample_job(const struct plan *plan, size_t cell, struct job *job)
{
    job->how.kind = plan->workload ? JOB_BUILTIN : JOB_COMMAND;
    job->how.sink = sink_of(plan);
    job->how.timeout_ns = (int64_t)(plan->timeout_s * NS_PER_S);
    job->input = plan->input ? expand_word(plan, cell, plan->input) : NULL;
    add_prctls(plan, cell, job);
    for (size_t i = 0; i < plan->command.count; i++)
        strlist_adopt(&job->argv, expand_word(plan, cell, plan->command.items[i]));

    /* Only on request: the size of the environment moves the stack, and with it the timing. */
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        bool named = false;

        for (size_t i = 0; i < plan->command.count; i++)
            named |= expand_names_variable(plan->command.items[i], plan->axes[axis].name);
        if (named)
            add_variable(plan, cell, axis, job);
    }
}

void settings_hook_job(const struct plan *plan, size_t cell, const char *script, struct job *job)
{
    job->how.kind = JOB_HOOK;
    strlist_add_all(&job->argv, LIST("/bin/sh", "-c"));
    strlist_adopt(&job->argv, expand_script(plan, cell, script));
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        add_variable(plan, cell, axis, job);
}
