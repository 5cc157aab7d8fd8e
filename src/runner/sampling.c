#include "runner/sampling.h"

#include "base/clock.h"
#include "reader/metrics.h"
#include "runner/failure.h"
#include "runner/proof.h"

/* Below this, loading the program is most of any sample, and staging would not help. */
#define LEAST_SHARE_WAIT_NS (20 * NS_PER_MS)

static bool prepare(struct visit *visit, size_t cell, struct error *err)
{
    const struct plan *plan = visit->plan;

    for (size_t i = 0; i < plan->prepare.count; i++) {
        SCOPED(job) job = {.how.timeout_ns = (int64_t)(plan->timeout_s * NS_PER_S)};
        SCOPED(outcome) outcome = {0};

        settings_hook_job(plan, cell, plan->prepare.items[i], &job);
        if (!visit->ops->run(visit->venue, &job, 1, &outcome, err) ||
            !failure_check(&job, &outcome, NULL, err))
            return fail_within(err, "--prepare");
    }
    return true;
}

bool sampling_run_ahead(struct visit *visit, const size_t *cells, size_t count, struct error *err)
{
    struct ahead *ahead = &visit->ahead;
    struct job jobs[MOST_AHEAD] = {0};

    ahead_clear(ahead);
    for (size_t i = 0; i < count; i++) {
        ahead->cells[i] = cells[i];
        settings_sample_job(visit->plan, cells[i], &jobs[i]);
    }
    ahead->count = visit->ops->run(visit->venue, jobs, count, ahead->outcomes, err);
    while (count)
        job_clear(&jobs[--count]);
    return ahead->count > 0;
}

static bool run(struct visit *visit, size_t cell, const struct job *job, struct outcome *outcome,
                struct error *err)
{
    struct ahead *ahead = &visit->ahead;

    if (ahead->next == ahead->count)
        return prepare(visit, cell, err) && visit->ops->run(visit->venue, job, 1, outcome, err);
    if (ahead->cells[ahead->next] != cell)
        return fail(err, ERROR_FAILED, "a sample that was taken ahead belongs to another cell");
    *outcome = ahead->outcomes[ahead->next];
    ahead->outcomes[ahead->next++] = (struct outcome){0};
    return true;
}

static bool record_evidence(struct visit *visit, size_t cell, const struct outcome *outcome,
                            struct error *err)
{
    const struct plan *plan = visit->plan;
    const struct result *result = visit->writer->result;
    SCOPED(refusal) refusal = {0};

    if (!proof_reached(plan, cell, &visit->machine, outcome, &refusal))
        return fail(err, ERROR_FAILED, "%s", refusal.reason);

    size_t drift = proof_find_drift(plan, cell, outcome);
    if (visit->evidence_written[cell] && (drift == NOT_FOUND || result->cells[cell].doubted))
        return true;
    visit->evidence_written[cell] = true;
    return writer_add(visit->writer, err, "evidence", "{so so sb so}", "block",
                      json_count(result->blocks), "cell", json_count(cell), "verified",
                      drift == NOT_FOUND, "evidence",
                      proof_evidence(plan, cell, &visit->machine, outcome)) &&
           (drift == NOT_FOUND ||
            writer_warn(visit->writer, err,
                        "the workload changed %s itself after spectax had set it to %s, so that "
                        "level is not verified and the comparison may hide a cost",
                        plan->axes[drift].name, plan_value(plan, cell, drift)));
}

static bool read_metrics(struct visit *visit, const struct outcome *outcome, json_t *values,
                         json_t *steps, struct error *err)
{
    for (size_t i = 0; i < visit->plan->metric_count; i++) {
        const struct metric *metric = &visit->plan->metrics[i];
        struct number number = {metrics_usage_value(outcome, metric->name), 0};
        enum doubt doubt = DOUBT_NONE;

        if (metric->regex && !metrics_read(outcome, visit->patterns[i], &number, &doubt, err)) {
            metrics_show_output(outcome, err);
            return fail_within(err, "metric %s, regex '%s'", metric->name, metric->regex);
        }
        if (doubt && !writer_warn(visit->writer, err, "metric %s: %s", metric->name,
                                  metrics_doubt_text(doubt)))
            return false;
        json_object_set_new_nocheck(values, metric->name, json_finite(number.value));
        if (metric->regex)
            json_object_set_new_nocheck(steps, metric->name, json_finite(number.step));
    }
    return true;
}

static bool warn_of_conditions(struct visit *visit, const struct outcome *outcome,
                               struct error *err)
{
    int64_t share_ns = visit->ops->share_wait_ns(visit->venue, outcome);

    if (outcome->facts.leftovers &&
        !writer_warn(visit->writer, err,
                     "the command left processes behind; they were ended after each sample, and "
                     "their work is not in its time"))
        return false;
    /* Each request is priced as the fastest seen, which real ones exceed about twofold. */
    return share_ns < LEAST_SHARE_WAIT_NS || share_ns < outcome->facts.wall_ns / 4 ||
           writer_warn(visit->writer, err,
                       "a sample mostly waited on the share through which the guest sees the "
                       "host's files, so it measures that share: put the workload's folder on a "
                       "guest disk with --stage DIR");
}

static bool take(struct visit *visit, size_t cell, bool warmup, struct error *err)
{
    SCOPED(job) job = {0};
    SCOPED(outcome) outcome = {0};
    OWNED_JSON json_t *values = json_object();
    OWNED_JSON json_t *steps = json_object();

    settings_sample_job(visit->plan, cell, &job);
    job.how.watch_tree = warmup && (job.how.speculation[0] || job.how.speculation[1]);
    if (!run(visit, cell, &job, &outcome, err) ||
        !failure_check(&job, &outcome, visit->plan->workload ? NULL : visit->plan->ok_status,
                       err) ||
        !record_evidence(visit, cell, &outcome, err) ||
        !read_metrics(visit, &outcome, values, steps, err))
        return false;
    return warmup ||
           (warn_of_conditions(visit, &outcome, err) &&
            writer_add(visit->writer, err, "sample", "{so so so sO sO*}", "block",
                       json_count(visit->writer->result->blocks), "cell", json_count(cell), "round",
                       json_count(visit->writer->result->cells[cell].open_samples), "metrics",
                       values, "steps", json_object_size(steps) ? steps : NULL));
}

bool sampling_take(struct visit *visit, size_t cell, bool warmup, struct error *err)
{
    if (take(visit, cell, warmup, err))
        return true;

    OWNED_MEMORY char *name = plan_cell_name(visit->plan, cell, AXES_ALL);
    return *name && err->kind != ERROR_INTERRUPTED ? fail_within(err, "%s", name) : false;
}
