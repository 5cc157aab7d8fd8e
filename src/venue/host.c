/* The venues on this machine: the running system, and a campaign's trial boot. */
#include <stdlib.h>

#include "machine/exposure.h"
#include "machine/system.h"
#include "plan/cells.h"
#include "system/kernel_log.h"
#include "venue/local_agent.h"
#include "venue/venue.h"

struct host {
    const struct plan *plan;
    const struct progress *progress;
    struct local_agent agent;
};

static bool reboot_probe(struct plan *plan, const struct site *site, bool dry_run,
                         const struct progress *progress, struct error *err)
{
    (void)dry_run;
    (void)progress;
    SCOPED(machine) by_default = {0};
    SCOPED(machine) on_request = {0};

    /* This differs from the running boot, whose parameters for the varied factors are dropped. */
    exposure_predict(&site->machine, "", &by_default);
    exposure_predict(&site->machine, STIBP_ON_REQUEST, &on_request);
    plan->stibp_always_on = machine_runs(&on_request, "stibp");
    return !each_is_open(plan) || each_settle(plan, &by_default.mechanisms, err);
}

static bool host_probe(struct plan *plan, const struct site *site, bool dry_run,
                       const struct progress *progress, struct error *err)
{
    (void)plan;
    (void)site;
    (void)dry_run;
    (void)progress;
    (void)err;
    return true;
}

static struct venue *host_open(const struct plan *plan, const struct progress *progress,
                               struct error *err)
{
    struct host *host = xcalloc(1, sizeof(*host));

    (void)err;
    host->plan = plan;
    host->progress = progress;
    return (struct venue *)host;
}

static struct venue *host_open_beside(struct venue *first, const struct plan *plan)
{
    return host_open(plan, ((struct host *)first)->progress, NULL);
}

static bool host_enter(struct venue *venue, struct snapshot *snapshot, struct error *err)
{
    struct host *host = (struct host *)venue;

    snapshot_take(snapshot);
    return local_agent_start(&host->agent, host->plan, host->plan->cpus, host->progress, err);
}

static bool reboot_enter(struct venue *venue, struct snapshot *snapshot, struct error *err)
{
    kernel_log_add_own(snapshot);
    return host_enter(venue, snapshot, err);
}

static size_t host_run(struct venue *venue, const struct job *jobs, size_t count,
                       struct outcome *outcomes, struct error *err)
{
    return link_run(&((struct host *)venue)->agent.link, jobs, count, outcomes, err);
}

static bool host_take_turn(struct venue *venue, struct job_turn *turn, struct outcome *outcome,
                           struct error *err)
{
    return link_take_turn(&((struct host *)venue)->agent.link, turn, outcome, err);
}

static void host_leave(struct venue *venue)
{
    local_agent_stop(&((struct host *)venue)->agent);
}

static void host_close(struct venue *venue)
{
    free(venue);
}

const struct venue_ops reboot_venue = {
    .probe = reboot_probe,
    .open = host_open,
    .open_beside = host_open_beside,
    .enter = reboot_enter,
    .run = host_run,
    .take_turn = host_take_turn,
    .leave = host_leave,
    .close = host_close,
};

const struct venue_ops host_venue = {
    .probe = host_probe,
    .open = host_open,
    .open_beside = host_open_beside,
    .enter = host_enter,
    .run = host_run,
    .take_turn = host_take_turn,
    .leave = host_leave,
    .close = host_close,
};
