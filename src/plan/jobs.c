#include "plan/jobs.h"

#include "base/clock.h"
#include "base/environment.h"
#include "plan/expand.h"
#include "plan/levels.h"
#include "plan/order.h"
#include "plan/variables.h"
#include "system/user.h"

/* With `words`, only if one of them names the variable. */
static void add_variable(const char *name, const char *value, const struct strlist *words,
                         struct job *job)
{
    OWNED_MEMORY char *variable = expand_variable_name(name);
    bool wanted = !words;

    for (size_t i = 0; words && i < words->count; i++)
        wanted |= expand_names_variable(words->items[i], name);
    if (wanted)
        environment_export(&job->environment, variable, value);
}

static void add_variables(const struct plan *plan, size_t cell, const struct strlist *words,
                          struct job *job)
{
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        /* Cells that share a server may differ on other axes, whose values it must not see. */
        if (job->how.kind != JOB_SERVICE_START || plan->axes[axis].values.count == 1 ||
            server_depends_on(plan, axis))
            add_variable(plan->axes[axis].name, plan_value(plan, cell, axis), words, job);
    for (size_t i = 0; i < plan->constant_count; i++)
        add_variable(plan->constants[i].name, plan->constants[i].value, words, job);
}

static void add_user(const struct plan *plan, struct job *job)
{
    struct user_ids account;

    if (!user_find_ids(plan->user, &account, &(struct error){0}) || !account.uid)
        return;
    job->how.uid = account.uid;
    job->how.gid = account.gid;
    strlist_format(&job->environment, "USER=%s", plan->user);
    strlist_format(&job->environment, "LOGNAME=%s", plan->user);
    strlist_format(&job->environment, "HOME=%s", plan_constant(plan, "dir") ?: "/");
}

static void add_user_and_environment(const struct plan *plan, size_t cell, struct job *job)
{
    add_user(plan, job);
    strlist_add_all(&job->unset, strlist_view(&plan->unset));
    for (size_t i = 0; i < plan->environment.count; i++)
        variables_set(&job->environment, expand_word(plan, cell, plan->environment.items[i]));
}

static void add_task_levels(const struct plan *plan, size_t cell, struct job *job)
{
    SCOPED(settings) settings = {0};

    levels_settings(plan, cell, &settings);
    settings_apply_to_job(&settings, job);
}

bool jobs_make_probe(const struct plan *plan, size_t cell, struct job *job)
{
    job->how.kind = JOB_PROBE;
    add_task_levels(plan, cell, job);
    return job_sets_speculation(job) || job->how.pti;
}

static enum sink sink_of(const struct plan *plan)
{
    if (plan->output != OUTPUT_INHERIT)
        return plan->output == OUTPUT_NULL ? SINK_NULL : SINK_PIPE;
    return plan_venue(plan)->is_isolated || plan_reads_output(plan) ? SINK_FORWARD : SINK_INHERIT;
}

void jobs_make_sample(const struct plan *plan, size_t cell, struct job *job)
{
    job->how.kind = plan->workload ? JOB_BUILTIN : JOB_COMMAND;
    job->how.sink = sink_of(plan);
    job->how.timeout_ns = (int64_t)(plan->timeout_s * NS_PER_S);
    job->input = plan->input ? expand_word(plan, cell, plan->input) : NULL;
    if (!plan->service.script)
        add_task_levels(plan, cell, job);
    add_user_and_environment(plan, cell, job);
    expand_command(plan, cell, &job->argv);
    /* Only on request: the size of the environment moves the stack, and with it the timing. */
    add_variables(plan, cell, &job->argv, job);
}

static void make_script(const struct plan *plan, size_t cell, enum job_kind kind,
                        const char *script, struct job *job)
{
    job->how.kind = kind;
    strlist_add_all(&job->argv, LIST("/bin/sh", "-c"));
    strlist_adopt(&job->argv, expand_script(plan, cell, script));
    add_user_and_environment(plan, cell, job);
    add_variables(plan, cell, NULL, job);
}

void jobs_make_hook(const struct plan *plan, size_t cell, const char *script, struct job *job)
{
    make_script(plan, cell, JOB_HOOK, script, job);
}

void jobs_make_service(const struct plan *plan, size_t cell, struct job *job)
{
    make_script(plan, cell, JOB_SERVICE_START, plan->service.script, job);
    job->cpus = plan->service.cpus ? xstrdup(plan->service.cpus) : NULL;
    add_task_levels(plan, cell, job);
}

void jobs_make_template(const struct plan *plan, size_t cell, const struct template *template,
                        struct job *job)
{
    job->how.kind = JOB_HOOK;
    strlist_add_all(&job->argv, LIST("/bin/sh", "-c", "printf %s \"$1\" >\"$0\""));
    strlist_format(&job->argv, "%s/%s", plan_constant(plan, "dir"), template->name);
    strlist_adopt(&job->argv, expand_word(plan, cell, template->text));
    add_user_and_environment(plan, cell, job);
}
