#include "runner/steps.h"

#include "base/clock.h"
#include "knob/knob.h"
#include "runner/failure.h"

static bool run(struct visit *visit, const struct job *job, struct error *err)
{
    SCOPED(outcome) outcome = {0};

    return visit_run(visit, job, &outcome, err) && failure_check(job, &outcome, NULL, err);
}

bool prepare_is_needed(const struct plan *plan)
{
    return plan->prepare.count || plan->template_count || plan->drop_caches;
}

bool prepare_write_files(struct visit *visit, size_t cell, struct error *err)
{
    const struct plan *plan = visit->plan;

    for (size_t i = 0; i < plan->template_count; i++) {
        SCOPED(job) job = {0};

        jobs_make_template(plan, cell, &plan->templates[i], &job);
        if (!run(visit, &job, err))
            return fail_within(err, "writing %s", plan->templates[i].name);
    }
    return true;
}

static bool drop_caches(struct visit *visit, const struct job *sample, struct error *err)
{
    const char *scratch = plan_constant(visit->plan, "dir");
    SCOPED(job) job = {.how.kind = JOB_DROP_FILES};

    if (visit->site->venue->is_isolated) {
        job.how.kind = JOB_DROP_CACHES;
        strlist_add(&job.argv, "/proc/sys/vm/drop_caches");
        return run(visit, &job, err);
    }
    if (visit->plan->system.change_system)
        return knob_drop_caches(err);
    strlist_add_all(&job.argv, strlist_view(&sample->argv) + 1);
    strlist_add_all(&job.argv, LIST(scratch ?: "", sample->input ?: ""));
    return run(visit, &job, err) &&
           writer_warn(visit->writer, err, "caches-partly-dropped",
                       "--drop-caches dropped only the files of {dir}, --input and the command's "
                       "arguments; the whole system's caches need --guest or --change-system");
}

bool prepare_sample(struct visit *visit, size_t cell, const struct job *sample, struct error *err)
{
    const struct plan *plan = visit->plan;

    if (!plan->service.script && !prepare_write_files(visit, cell, err))
        return false;
    for (size_t i = 0; i < plan->prepare.count; i++) {
        SCOPED(job) job = {.how.timeout_ns = (int64_t)(plan->timeout_s * NS_PER_S)};

        jobs_make_hook(plan, cell, plan->prepare.items[i], &job);
        if (!run(visit, &job, err))
            return fail_within(err, "--prepare");
    }
    return !plan->drop_caches || drop_caches(visit, sample, err) ||
           fail_within(err, "--drop-caches");
}
