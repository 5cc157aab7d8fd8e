#include "runner/visit.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

bool visit_open(struct visit *visit, struct writer *writer, const struct venue_ops *ops,
                const struct observer *observer, struct error *err)
{
    const struct plan *plan = writer->result->plan;

    *visit = (struct visit){.writer = writer, .plan = plan, .ops = ops};
    visit->evidence_written = xcalloc(plan->cell_count, sizeof(bool));
    for (size_t i = 0; i < plan->metric_count; i++) {
        if (!plan->metrics[i].regex)
            continue;
        visit->patterns[i] = pattern_new(plan->metrics[i].regex, err);
        if (!visit->patterns[i])
            return false;
    }
    visit->venue = ops->open(plan, observer, err);
    return visit->venue != NULL;
}

static bool has_enough_levels(const struct result *result, size_t axis)
{
    const struct plan *plan = result->plan;
    size_t seen = NOT_FOUND;

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        if (result->cells[cell].skipped)
            continue;
        if (!plan->axes[axis].is_factor ||
            (seen != NOT_FOUND && seen != plan_cell(plan, cell)[axis]))
            return true;
        seen = plan_cell(plan, cell)[axis];
    }
    return false;
}

bool visit_skip(struct visit *visit, size_t cell, const struct refusal *refusal, struct error *err)
{
    const struct result *result = visit->writer->result;
    const struct plan *plan = visit->plan;

    if (result->blocks)
        return fail(err, ERROR_FAILED, "a level that was reached before is not now: %s",
                    refusal->reason);
    if (!writer_add(visit->writer, err, "skip", "{so so}", "cell", json_count(cell), "reason",
                    json_text(refusal->reason)))
        return false;

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        if (has_enough_levels(result, axis))
            continue;
        proof_advise(plan, refusal->axis, err);
        return fail(err, ERROR_UNAVAILABLE, "%s", refusal->reason);
    }
    return true;
}

static bool probe(struct visit *visit, size_t cell, struct error *err)
{
    SCOPED(job) job = {0};
    SCOPED(outcome) outcome = {0};
    SCOPED(refusal) refusal = {0};

    if (settings_probe_job(visit->plan, cell, &job) &&
        !visit->ops->run(visit->venue, &job, 1, &outcome, err))
        return false;
    return proof_reached(visit->plan, cell, &visit->machine, &outcome, &refusal) ||
           visit_skip(visit, cell, &refusal, err);
}

bool visit_enter(struct visit *visit, const struct boot *boot, struct error *err)
{
    const struct result *result = visit->writer->result;
    SCOPED(snapshot) snapshot = {0};
    int64_t start_ns = clock_now_ns();

    if (!visit->ops->enter(visit->venue, boot->words, &snapshot, err))
        return *boot->words ? fail_within(err, "booting with %s", boot->words) : false;
    visit->entered = true;
    machine_describe(&snapshot, &visit->machine);
    memset(visit->evidence_written, 0, visit->plan->cell_count * sizeof(bool));
    if (visit->plan->rule.unit == UNIT_BOOT &&
        !writer_add(visit->writer, err, "boot", "{so ss sf}", "block", json_count(result->blocks),
                    "words", boot->words, "seconds", clock_seconds_since(start_ns)))
        return false;
    for (size_t i = 0; i < boot->cell_count; i++)
        if (!result->cells[boot->cells[i]].skipped && !probe(visit, boot->cells[i], err))
            return false;
    return true;
}

void ahead_clear(struct ahead *ahead)
{
    for (size_t i = 0; i < MOST_AHEAD; i++)
        outcome_clear(&ahead->outcomes[i]);
    *ahead = (struct ahead){0};
}

void visit_leave(struct visit *visit)
{
    ahead_clear(&visit->ahead);
    if (visit->venue)
        visit->ops->leave(visit->venue);
    machine_clear(&visit->machine);
    visit->entered = false;
}

void visit_clear(struct visit *visit)
{
    visit_leave(visit);
    if (visit->venue)
        visit->ops->close(visit->venue);
    for (size_t i = 0; i < COUNT(visit->patterns); i++)
        pattern_free(visit->patterns[i]);
    free(visit->evidence_written);
    *visit = (struct visit){0};
}
