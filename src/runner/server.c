#include "runner/steps.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "reader/metrics.h"
#include "runner/failure.h"
#include "runner/workspace.h"

#define READY_TIMEOUT_S 30
#define STOP_TIMEOUT_S 10
#define EMULATION_SLOWDOWN 6
#define FIRST_PAUSE_S 0.01
#define LONGEST_PAUSE_S 0.25
/* With no check and no port, all that can be seen is that it does not end at once. */
#define UNCHECKED_WAIT_S 0.5

static double timeout_s(const struct plan *plan, double usual_s)
{
    if (plan->service.timeout_s > 0)
        return plan->service.timeout_s;
    usual_s *= plan_is_emulated(plan) ? EMULATION_SLOWDOWN : 1;
    return plan->timeout_s > 0 ? fmin(plan->timeout_s, usual_s) : usual_s;
}

static bool poll_server(struct visit *visit, double pause_s, int64_t port, struct outcome *outcome,
                        struct error *err)
{
    struct job job = {
        .how = {.kind = JOB_SERVICE_LOOK,
                .timeout_ns = (int64_t)(pause_s * NS_PER_S),
                .port = port},
    };

    return interrupt_check(err) && visit_run(visit, &job, outcome, err);
}

static bool check_ready(struct visit *visit, size_t cell, double left_s, struct outcome *outcome,
                        bool *ready, struct error *err)
{
    SCOPED(job) job = {.how.timeout_ns = (int64_t)(fmax(left_s, 1) * NS_PER_S)};

    jobs_make_hook(visit->plan, cell, visit->plan->service.ready, &job);
    if (!visit_run(visit, &job, outcome, err))
        return false;
    *ready = failure_check(&job, outcome, NULL, &(struct error){0});
    return true;
}

static bool await_ready(struct visit *visit, size_t cell, struct error *err)
{
    const struct plan *plan = visit->plan;
    double limit_s = timeout_s(plan, READY_TIMEOUT_S);
    int64_t start_ns = interrupt_awake_ns();
    int64_t port = strtol(plan_constant(plan, "port") ?: "0", NULL, 10);
    SCOPED(outcome) outcome = {0};
    bool ready = false;

    if (!plan->service.ready && !port)
        return poll_server(visit, UNCHECKED_WAIT_S, 0, &outcome, err) &&
               writer_warn(visit->writer, err, "no-ready-check",
                           "spectax cannot tell when the server is ready, so it waited %g s. Give "
                           "--ready, or make the server listen on {port}",
                           UNCHECKED_WAIT_S);
    while (!ready && interrupt_awake_seconds_since(start_ns) < limit_s) {
        double waited_s = interrupt_awake_seconds_since(start_ns);

        if (!poll_server(visit, fmin(FIRST_PAUSE_S + waited_s / 4, LONGEST_PAUSE_S), port, &outcome,
                         err))
            return false;
        ready = outcome.service.listens;
        if (plan->service.ready &&
            !check_ready(visit, cell, limit_s - waited_s, &outcome, &ready, err))
            return false;
    }
    if (ready)
        return true;
    error_add_output(err, outcome.service_log.data, outcome.service_log.length);
    metrics_show_output(&outcome, err);
    error_hint(err, "if it only needs longer, raise --service-timeout");
    return fail(err, ERROR_FAILED, "the server was not ready after %g s: %s", limit_s,
                plan->service.ready ? "--ready never succeeded" : "nothing listens on {port}");
}

static bool launch_server(struct visit *visit, size_t cell, struct outcome *outcome,
                          struct error *err)
{
    SCOPED(job) job = {0};

    if (!workspace_renew_port(visit->workspace, err) || !prepare_write_files(visit, cell, err))
        return false;
    jobs_make_service(visit->plan, cell, &job);
    return visit_run(visit, &job, outcome, err) && failure_check(&job, outcome, NULL, err) &&
           await_ready(visit, cell, err) &&
           visit_run(visit, &(struct job){.how = {.kind = JOB_SERVICE_LOOK, .watch_tree = true}},
                     outcome, err);
}

bool server_start(struct visit *visit, const struct cell_group *group, bool *running,
                  struct error *err)
{
    size_t cell = group->cells[0];
    SCOPED(evidence) evidence = {0};
    SCOPED(outcome) outcome = {0};

    if (!launch_server(visit, cell, &outcome, err))
        return failure_in_cell(visit->plan, cell, err);

    size_t axis = proof_find_unreached(visit->plan, cell,
                                       visit_readback(visit, STAGE_START, &outcome), &evidence);
    *running = axis == NOT_FOUND;
    return *running ||
           (server_stop(visit, err) &&
            proof_skip_group(visit->writer, visit->site, group, axis, evidence.refusal, err));
}

bool server_stop(struct visit *visit, struct error *err)
{
    double limit_s = timeout_s(visit->plan, STOP_TIMEOUT_S);
    int64_t start_ns = interrupt_awake_ns();
    SCOPED(outcome) outcome = {0};

    do {
        if (!interrupt_check(err) ||
            !visit_run(visit, &(struct job){.how.kind = JOB_SERVICE_STOP}, &outcome, err))
            return false;
        if (outcome.service.state == SERVICE_NONE)
            return true;
    } while (interrupt_awake_seconds_since(start_ns) < limit_s);
    error_add_output(err, outcome.service_log.data, outcome.service_log.length);
    error_hint(err, "it must end on SIGTERM; if it only needs longer, raise --service-timeout");
    return fail(err, ERROR_FAILED, "the server ignored SIGTERM for %g s, and was killed", limit_s);
}
