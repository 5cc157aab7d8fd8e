#include "runner/hooks.h"

#include <math.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/scratch.h"
#include "plan/expand.h"
#include "plan/jobs.h"
#include "plan/slices.h"
#include "runner/failure.h"

/* Whether an earlier cell has the same values for all that the script uses. */
static bool repeats_earlier(const struct plan *plan, size_t cell, const bool *used)
{
    for (size_t earlier = 0; earlier < cell; earlier++)
        if (plan_cells_agree(plan, earlier, cell, used))
            return true;
    return false;
}

static bool start_agent(struct hooks *hooks, struct error *err)
{
    return hooks->agent.pid ||
           local_agent_start(&hooks->agent, hooks->workspace->plan, NULL, hooks->progress, err);
}

static bool try_job(struct hooks *hooks, const struct job *job, struct error *err)
{
    SCOPED(outcome) outcome = {0};

    if (!start_agent(hooks, err))
        return false;
    if (link_run(&hooks->agent.link, job, 1, &outcome, err))
        return failure_check(job, &outcome, NULL, err);
    /* The hook is still running there. */
    local_agent_stop(&hooks->agent);
    return false;
}

/* The signal that ended the run may have reached the agent too, which then takes no more jobs. */
static bool run_job(struct hooks *hooks, const struct job *job, struct error *err)
{
    bool may_retry = hooks->is_cleaning_up && hooks->agent.pid;

    if (try_job(hooks, job, err))
        return true;
    if (!may_retry || !hooks->agent.link.closed)
        return false;
    *err = (struct error){0};
    return try_job(hooks, job, err);
}

static bool run_once(struct hooks *hooks, size_t cell, const char *script, struct error *err)
{
    size_t lane = slices_lane_of(hooks->workspace->plan, cell);
    const struct plan *plan = workspace_of_lane(hooks->workspace, lane)->plan;
    SCOPED(job) job = {0};

    for (size_t i = 0; i < plan->template_count; i++) {
        SCOPED(job) writing = {0};

        jobs_make_template(plan, cell, &plan->templates[i], &writing);
        if (strstr(script, plan->templates[i].name) && !run_job(hooks, &writing, err))
            return fail_within(err, "writing %s", plan->templates[i].name);
    }
    jobs_make_hook(plan, cell, script, &job);
    if (run_job(hooks, &job, err))
        return true;

    const char *expanded = job.argv.items[job.argv.count - 1];
    int shown = (int)strcspn(expanded, "\n");
    return err->kind != ERROR_INTERRUPTED &&
           fail_within(err, "'%.*s%s'", shown, expanded, expanded[shown] ? " ..." : "");
}

/* The programs that a script starts may read a variable that the script does not name. */
static bool uses_own_place(const struct plan *plan, const char *script)
{
    for (const char *const *name = LIST("dir", "port"); *name; name++)
        if (expand_hook_uses(plan, script, *name) || expand_environment_uses(plan, *name))
            return true;
    return false;
}

/* Runs each script once for each combination of the values that it uses, and in each {dir}. */
static bool run_all(struct hooks *hooks, const struct strlist *scripts, bool keep_going,
                    struct error *err)
{
    const struct plan *plan = hooks->workspace->plan;
    bool succeeded = true;

    for (size_t i = 0; i < scripts->count; i++) {
        bool used[PLAN_MOST_AXES] = {false};
        bool is_per_lane = hooks->workspace->lane_count && uses_own_place(plan, scripts->items[i]);

        for (size_t axis = 0; axis < plan->axis_count; axis++)
            used[axis] = expand_hook_uses(plan, scripts->items[i], plan->axes[axis].name) ||
                         (is_per_lane && slices_separate(plan, axis));
        for (size_t cell = 0; cell < plan->cell_count; cell++) {
            struct error cause = {0};

            if (repeats_earlier(plan, cell, used) ||
                run_once(hooks, cell, scripts->items[i], &cause))
                continue;
            if (succeeded)
                *err = cause;
            succeeded = false;
            if (!keep_going || cause.kind == ERROR_INTERRUPTED)
                return false;
        }
    }
    return succeeded;
}

bool hooks_set_up(struct hooks *hooks, struct workspace *workspace, struct error *err)
{
    if (!workspace_open(workspace, hooks->progress, err))
        return false;
    if (hooks->keeps_scratch)
        scratch_keep();
    hooks->workspace = workspace;
    if (hooks->workspace->plan->setup.count)
        hooks->progress->update("setting up", NAN, false);
    /* This agent is the one that removes the folder after kill -9. */
    if (scratch_held() && !start_agent(hooks, err))
        return false;
    return run_all(hooks, &hooks->workspace->plan->setup, false, err) ||
           fail_within(err, "--setup");
}

bool hooks_clean_up(struct hooks *hooks, struct error *err)
{
    interrupt_acknowledge();
    hooks->is_cleaning_up = true;
    if (hooks->workspace && hooks->workspace->plan->cleanup.count)
        hooks->progress->update("cleaning up", NAN, false);

    bool succeeded =
        !hooks->workspace || run_all(hooks, &hooks->workspace->plan->cleanup, true, err);
    local_agent_stop(&hooks->agent);
    scratch_release();
    return succeeded || fail_within(err, "--cleanup");
}
