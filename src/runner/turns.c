/* Gives several jobs the CPU in turn, and checks that the times which come of it are true. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "runner/failure.h"
#include "runner/lanes.h"
#include "runner/steps.h"

/* Turns vary in length by this share either way, so as not to keep step with a timer. */
#define JITTER 0.25
/*
 * A command waits too much if nothing of it is running at this share of its pauses, and two more.
 * The share is divided by the number of copies, as most of a wait passes in the others' turns.
 */
#define MOST_WAITING 0.3
#define CHANCE_WAITS 2
/* A sample that reports more than this many times its turns has counted the pauses too. */
#define MOST_CLOCK_EXCESS 1.25
#define CLOCK_SLACK_S 0.05
/* One that does less than this share of a whole run's work has stopped by the clock. */
#define LEAST_WORK 0.7
#define LEAST_COMPARED_CPU_S 0.1

struct sliced_job {
    struct lane *lane;
    struct job job;
    struct outcome outcome;
    double turns_s;
    double expected_s;
    bool has_started;
    bool has_ended;
    bool is_unstopped;
    bool has_waited;
};

struct sliced_jobs {
    struct sliced_job *items;
    size_t count;
};

static void sliced_jobs_clear(struct sliced_jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++) {
        job_clear(&jobs->items[i].job);
        outcome_clear(&jobs->items[i].outcome);
    }
    free(jobs->items);
}

static bool survive(struct lanes *lanes, struct lane *lane, struct error *err)
{
    failure_in_cell(lanes->run->plan, lane->cell, err);
    return lane_survives(lane, err);
}

static bool prepare(struct lanes *lanes, const struct lane_group *group, struct sliced_jobs *jobs,
                    struct error *err)
{
    bool all_known = true;

    for (size_t i = 0; i < group->count; i++) {
        struct lane *lane = group->items[i];

        if (lane->cell == NOT_FOUND)
            continue;

        struct sliced_job *one = APPEND(jobs->items, jobs->count);
        *one = (struct sliced_job){.lane = lane, .expected_s = lanes->times[lane->cell].sliced_s};
        all_known &= one->expected_s > 0;
        jobs_make_sample(lane->visit.plan, lane->cell, &one->job);
        observing_ask(&lane->visit, PASS_TIMED, &one->job);
        one->has_ended = !prepare_sample(&lane->visit, lane->cell, &one->job, err);
        if (one->has_ended && !survive(lanes, lane, err))
            return false;
    }
    for (size_t i = 0; i < jobs->count && !all_known; i++)
        jobs->items[i].expected_s = 1;
    return true;
}

/*
 * The one that is furthest behind, so that all end together. A longer job gets more turns and not
 * longer ones, so that the pauses cost each job the same share of its time.
 */
static struct sliced_job *find_next(const struct sliced_jobs *jobs)
{
    struct sliced_job *next = NULL;

    for (struct sliced_job *one = jobs->items; one < jobs->items + jobs->count; one++)
        if (!one->has_ended &&
            (!next || one->turns_s / one->expected_s < next->turns_s / next->expected_s))
            next = one;
    return next;
}

static bool take_turn(struct lanes *lanes, struct sliced_job *one, int64_t *cpu, struct error *err)
{
    struct visit *visit = &one->lane->visit;
    double jitter = JITTER * ((double)random_below(&lanes->random, 2001) / 1000 - 1);
    struct job_turn turn = {
        .job = one->has_started ? NULL : &one->job,
        .request = {llround(visit->plan->slices.length_s * (1 + jitter) * NS_PER_S), *cpu},
    };

    if (!visit->ops->take_turn(visit->venue, &turn, &one->outcome, err))
        return false;
    one->turns_s += clock_seconds(turn.took_ns);
    one->has_started = true;
    one->has_ended = turn.has_ended;
    if (turn.has_ended)
        return failure_check_server(&one->outcome, err);
    one->is_unstopped |= turn.report.is_unstopped != 0;
    one->has_waited |= turn.report.was_waiting != 0;
    lanes->times[one->lane->cell].pauses++;
    lanes->times[one->lane->cell].waiting_pauses += turn.report.was_waiting != 0;
    *cpu = turn.report.cpu >= 0 ? turn.report.cpu : *cpu;
    return true;
}

static bool take_turns(struct lanes *lanes, struct sliced_jobs *jobs, struct error *err)
{
    int64_t cpu = -1;

    for (struct sliced_job *one; (one = find_next(jobs));) {
        if (!interrupt_check(err))
            return false;
        lanes->run->progress->tick();
        if (take_turn(lanes, one, &cpu, err))
            continue;
        one->has_ended = true;
        if (!survive(lanes, one->lane, err))
            return false;
    }
    return true;
}

/* The first warm-up may have done extra work, such as filling a cache, so a second one decides. */
static bool check_work_done(struct lanes *lanes, const struct sliced_job *one, bool *is_short,
                            struct error *err)
{
    struct lane *lane = one->lane;
    double *whole_s = &lanes->times[lane->cell].warmup_cpu_s;
    double sliced_s = clock_seconds(one->outcome.facts.user_ns + one->outcome.facts.system_ns);

    *is_short = *whole_s > LEAST_COMPARED_CPU_S && sliced_s < LEAST_WORK * *whole_s;
    *whole_s = 0;
    if (!*is_short)
        return true;
    if (!sampling_take(&lane->visit, lane->cell, true, err))
        return false;
    *is_short = lane->cell != NOT_FOUND && sliced_s < LEAST_WORK * lane->visit.last_cpu_s;
    return true;
}

/* By how many the cell's pauses that found it waiting exceed the share that is allowed. */
static double excess_waits(const struct lanes *lanes, const struct sliced_job *one)
{
    const struct cell_times *times = &lanes->times[one->lane->cell];

    return (double)times->waiting_pauses -
           MOST_WAITING / (double)lanes->count * (double)times->pauses;
}

/* Sets `doubt` if the sample's time cannot be trusted. */
static bool find_doubt(struct lanes *lanes, const struct sliced_job *one, const char **doubt,
                       struct error *err)
{
    const struct plan *plan = lanes->run->plan;
    bool is_short = false;

    if (!failure_check(&one->job, &one->outcome, plan->workload ? NULL : plan->ok_status,
                       &(struct error){0})) {
        /* Otherwise it is reported like any sample's failure. */
        if (!plan->slices.is_required && !plan_boots(plan))
            *doubt = "the command failed while another copy of it was running";
        return true;
    }
    if (one->is_unstopped)
        *doubt = "the command starts a process of another user, which spectax cannot pause";
    else if (excess_waits(lanes, one) >= CHANCE_WAITS)
        *doubt = "the command spends much of its time waiting, as for a timer, a disk or another "
                 "program, and what it waits for goes on while it is paused";
    else if (clock_seconds(one->outcome.facts.wall_ns) >
             MOST_CLOCK_EXCESS * one->turns_s + CLOCK_SLACK_S)
        *doubt = "the clock that times a sample kept running while the sample was paused";
    else if (!plan_boots(plan) && !check_work_done(lanes, one, &is_short, err))
        return false;
    if (is_short)
        *doubt = "the command does less work in slices than by itself, so it probably stops after "
                 "a fixed time";
    return true;
}

static bool give_up(struct lanes *lanes, const char *doubt, struct error *err)
{
    if (lanes->run->plan->slices.is_required) {
        error_hint(err, "run it again with --no-slice");
        return fail(err, ERROR_USAGE, "--slice would give wrong times: %s", doubt);
    }
    lanes->takes_turns = false;
    return writer_warn(lanes->run->writer, err, "slices-dropped",
                       "spectax stopped using slices, so the intervals are wider: %s", doubt);
}

/* A round in which a command may be waiting too much leaves no samples, and sets `is_unsure`. */
static bool try_round(struct lanes *lanes, const struct lane_group *group, bool *is_unsure,
                      struct error *err)
{
    SCOPED(sliced_jobs) jobs = {0};
    const char *doubt = NULL;

    if (!prepare(lanes, group, &jobs, err) || !take_turns(lanes, &jobs, err))
        return false;
    for (struct sliced_job *one = jobs.items; one < jobs.items + jobs.count && !doubt; one++) {
        if (one->lane->cell == NOT_FOUND)
            continue;
        *is_unsure |= one->has_waited && excess_waits(lanes, one) > 0;
        if (!find_doubt(lanes, one, &doubt, err))
            return false;
    }
    if (doubt)
        return give_up(lanes, doubt, err);

    for (struct sliced_job *one = jobs.items; one < jobs.items + jobs.count && !*is_unsure; one++) {
        if (one->lane->cell == NOT_FOUND)
            continue;

        double *sliced_s = &lanes->times[one->lane->cell].sliced_s;
        *sliced_s = *sliced_s > 0 ? (2 * *sliced_s + one->turns_s) / 3 : one->turns_s;
        ahead_hold(&one->lane->visit.ahead, one->lane->cell, &one->outcome);
    }
    return true;
}

bool turns_run(struct lanes *lanes, const struct lane_group *group, struct error *err)
{
    for (bool is_unsure = true; is_unsure && lanes->takes_turns;) {
        is_unsure = false;
        if (!try_round(lanes, group, &is_unsure, err))
            return false;
    }
    return true;
}
