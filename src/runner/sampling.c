#include "runner/steps.h"

#include "base/clock.h"
#include "plan/slices.h"
#include "runner/failure.h"
#include "runner/knobs.h"
#include "runner/proof.h"

/* Below this, loading the program is most of any sample, and staging would not help. */
#define LEAST_SHARE_WAIT_NS (20 * NS_PER_MS)

bool sampling_run_ahead(struct visit *visit, const size_t *cells, size_t count, struct error *err)
{
    struct ahead *ahead = &visit->ahead;
    struct job jobs[MOST_AHEAD] = {0};

    ahead_clear(ahead);
    for (size_t i = 0; i < count; i++) {
        ahead->cells[i] = cells[i];
        jobs_make_sample(visit->plan, cells[i], &jobs[i]);
        observing_ask(visit, PASS_TIMED, &jobs[i]);
    }
    ahead->count = visit->ops->run(visit->venue, jobs, count, ahead->outcomes, err);
    while (count)
        job_clear(&jobs[--count]);
    return ahead->count > 0;
}

#define LEAST_JUDGED_BURSTS_NS (NS_PER_S / 2)

static bool run(struct visit *visit, size_t cell, const struct job *job, struct outcome *outcome,
                struct error *err)
{
    struct ahead *ahead = &visit->ahead;

    if (ahead->next == ahead->count)
        return prepare_sample(visit, cell, job, err) && visit_run(visit, job, outcome, err);
    if (ahead->cells[ahead->next] != cell)
        return fail(err, ERROR_FAILED,
                    "internal error: a batched sample belongs to another configuration");
    *outcome = ahead->outcomes[ahead->next];
    ahead->outcomes[ahead->next++] = (struct outcome){0};
    return true;
}

static bool record_evidence(struct visit *visit, size_t cell, const struct outcome *outcome,
                            struct error *err)
{
    const struct result *result = visit->writer->result;
    SCOPED(evidence) evidence = {0};
    size_t axis = proof_find_unreached(visit->plan, cell,
                                       visit_readback(visit, STAGE_SAMPLE, outcome), &evidence);

    if (axis != NOT_FOUND) {
        OWNED_MEMORY char *reason =
            proof_describe_refusal(visit->plan, cell, axis, evidence.refusal);

        return fail(err, ERROR_FAILED, "%s", reason);
    }
    if (visit->evidence_written[cell] && (!evidence.doubt || result->cells[cell].doubted))
        return true;
    visit->evidence_written[cell] = true;
    knobs_add_evidence(visit, evidence.facts);
    return writer_add(visit->writer, err, "evidence", "{so so sb sO}", "block",
                      json_count(result->blocks), "cell", json_count(cell), "verified",
                      !evidence.doubt, "evidence", evidence.facts) &&
           (!evidence.doubt ||
            writer_warn(visit->writer, err, "not-verified",
                        "%s, so that level is not verified and the comparison may hide a cost",
                        evidence.doubt));
}

static bool warn_of_cpu_split(struct visit *visit, const struct outcome *outcome, struct error *err)
{
    struct cpu_split *sum = &visit->cpu_split;

    sum->client_ns += outcome->facts.user_ns + outcome->facts.system_ns;
    sum->server_ns += outcome->service.cpu_ns + outcome->service.cpu_step_ns;
    sum->wall_ns += outcome->facts.wall_ns;
    /* Among hundreds of bursts, one would look bad by chance. */
    if (slices_are_bursts(visit->plan) && sum->wall_ns < LEAST_JUDGED_BURSTS_NS)
        return true;

    int64_t client_ns = sum->client_ns;
    int64_t server_ns = sum->server_ns;
    double busy = (double)client_ns / (double)sum->wall_ns;

    *sum = (struct cpu_split){0};
    if (server_ns <= client_ns / 100)
        return writer_warn(visit->writer, err, "idle-server",
                           "the server used next to no CPU time during a sample: the load may be "
                           "going to a different server, which spectax did not start or switch");

    bool fills_one_cpu = busy > 0.9 && busy < 1.05;
    return !(fills_one_cpu || (client_ns > server_ns && busy > 0.25)) ||
           writer_warn(
               visit->writer, err, "client-bound",
               "the client is the limit: the load generator saturated a CPU or used more CPU time "
               "than the server, so the cost may look too low. 'spectax report --full' shows the "
               "server's own CPU time (server_cpu). On a larger machine, give the client CPUs of "
               "its own with --cpus, and the server others with --service-cpus");
}

static bool warn_of_conditions(struct visit *visit, const struct outcome *outcome,
                               struct error *err)
{
    int64_t share_ns = outcome->facts.share_wait_ns;

    if (visit->plan->service.script && !warn_of_cpu_split(visit, outcome, err))
        return false;
    if (outcome->facts.leftovers &&
        !writer_warn(visit->writer, err, "leftover-processes",
                     "the command left processes behind; they were killed after each sample, and "
                     "their work is not counted"))
        return false;
    /* Each request is priced as the fastest seen, which real ones exceed about twofold. */
    return share_ns < LEAST_SHARE_WAIT_NS || share_ns < outcome->facts.wall_ns / 4 ||
           writer_warn(visit->writer, err, "slow-share",
                       "a sample spent most of its time waiting for the file system that the guest "
                       "shares with the host, so it mostly measures that. Put the workload's "
                       "directory on a guest disk with --stage DIR");
}

/* Without this, a command that always fails seems to fail because of the level that came first. */
static bool say_if_first(const struct result *result, struct error *err)
{
    for (size_t cell = 0; cell < result->plan->cell_count; cell++)
        if (result->cells[cell].evidence || result->cells[cell].skipped)
            return false;
    return result->plan->cell_count > 1 &&
           fail(err, err->kind, "%s (on the first run, before any other configuration was tried)",
                err->message);
}

static bool take(struct visit *visit, size_t cell, enum pass pass, struct error *err)
{
    bool warmup = pass == PASS_WARMUP;
    SCOPED(job) job = {0};
    SCOPED(outcome) outcome = {0};
    SCOPED(evidence) at_start = {0};
    OWNED_JSON json_t *values = json_object();
    OWNED_JSON json_t *steps = json_object();

    jobs_make_sample(visit->plan, cell, &job);
    observing_ask(visit, pass, &job);
    job.how.watch_tree = warmup && (job_sets_speculation(&job) || job.how.find_allocators ||
                                    visit->plan->service.script);

    if (!run(visit, cell, &job, &outcome, err))
        return false;
    visit->last_cpu_s = clock_seconds(outcome.facts.user_ns + outcome.facts.system_ns);
    if (!failure_check(&job, &outcome, visit->plan->workload ? NULL : visit->plan->ok_status, err))
        return say_if_first(visit->writer->result, err);
    if (!knobs_have_held(visit, err))
        return false;

    if (warmup && !visit->plan->service.script) {
        struct readback seen = visit_readback(visit, STAGE_START, &outcome);
        size_t axis = proof_find_unreached(visit->plan, cell, seen, &at_start);

        if (axis != NOT_FOUND)
            return proof_skip(visit->writer, visit->site, cell, axis, at_start.refusal, err);
    }
    if (!record_evidence(visit, cell, &outcome, err) ||
        !values_read(visit, cell, &outcome, values, steps, err))
        return false;
    if (!warmup && !observing_record(visit, cell, pass, &outcome, err))
        return false;
    return pass != PASS_TIMED ||
           (warn_of_conditions(visit, &outcome, err) &&
            writer_add(visit->writer, err, "sample", "{so so so sO sO*}", "block",
                       json_count(visit->writer->result->blocks), "cell", json_count(cell), "round",
                       json_count(visit->writer->result->cells[cell].open_samples), "metrics",
                       values, "steps", json_object_size(steps) ? steps : NULL));
}

static bool take_counted_and_timed(struct visit *visit, size_t cell, struct error *err)
{
    return take(visit, cell, PASS_COUNTED, err) &&
           (take(visit, cell, PASS_TIMED, err) ||
            fail_within(err, "an estimate runs the command twice (--prepare can reset it), and the "
                             "second run failed"));
}

bool sampling_take(struct visit *visit, size_t cell, bool warmup, struct error *err)
{
    bool taken = !warmup && visit->plan->observe == OBSERVE_ESTIMATE
                     ? take_counted_and_timed(visit, cell, err)
                     : take(visit, cell, warmup ? PASS_WARMUP : PASS_TIMED, err);

    return taken || (err->kind != ERROR_UNAVAILABLE && failure_in_cell(visit->plan, cell, err));
}
