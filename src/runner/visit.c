#include "runner/visit.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "plan/cells.h"
#include "runner/failure.h"
#include "system/kernel_log.h"

#define CONSOLE_LINES 3

static bool prepare(struct visit *visit, const struct venue_ops *ops, struct error *err)
{
    const struct plan *plan = visit->workspace->plan;

    visit->plan = plan;
    visit->ops = ops;
    visit->evidence_written = xcalloc(plan->cell_count, sizeof(bool));
    for (size_t i = 0; i < plan->metric_count; i++) {
        if (!plan->metrics[i].regex)
            continue;
        visit->patterns[i] = pattern_new(plan->metrics[i].regex, err);
        if (!visit->patterns[i])
            return false;
    }
    return true;
}

bool visit_open(struct visit *visit, const struct venue_ops *ops, const struct progress *progress,
                struct error *err)
{
    visit->venue = prepare(visit, ops, err) ? ops->open(visit->plan, progress, err) : NULL;
    return visit->venue != NULL;
}

bool visit_open_beside(struct visit *visit, const struct visit *first, struct workspace *workspace,
                       struct error *err)
{
    *visit = (struct visit){.writer = first->writer, .workspace = workspace, .site = first->site};
    if (!prepare(visit, first->ops, err))
        return false;
    visit->venue = first->ops->open_beside(first->venue, visit->plan);
    return true;
}

struct readback visit_readback(const struct visit *visit, enum proof_stage stage,
                               const struct outcome *outcome)
{
    return (struct readback){
        .stage = stage,
        .site = visit->site,
        .machine = &visit->machine,
        .outcome = outcome,
        .knobs = visit->knob_values,
    };
}

bool visit_run(struct visit *visit, const struct job *job, struct outcome *outcome,
               struct error *err)
{
    outcome_clear(outcome);
    *outcome = (struct outcome){0};
    return visit->ops->run(visit->venue, job, 1, outcome, err) &&
           failure_check_server(outcome, err);
}

static bool probe(struct visit *visit, size_t cell, const struct snapshot *snapshot,
                  struct error *err)
{
    SCOPED(job) job = {0};
    SCOPED(outcome) outcome = {0};
    SCOPED(evidence) evidence = {0};
    struct readback seen = visit_readback(visit, STAGE_BOOT, &outcome);

    if (jobs_make_probe(visit->plan, cell, &job) && !visit_run(visit, &job, &outcome, err))
        return false;
    seen.snapshot = snapshot;

    size_t axis = proof_find_unreached(visit->plan, cell, seen, &evidence);
    if (axis != NOT_FOUND)
        return proof_skip(visit->writer, visit->site, cell, axis, evidence.refusal, err);
    return !evidence.note || writer_warn(visit->writer, err, "boot-note", "%s", evidence.note);
}

/* Turning off what does not run under all-on would be shown as a mechanism that costs nothing. */
static bool skip_idle_mechanisms(struct visit *visit, size_t all_on, struct error *err)
{
    const struct plan *plan = visit->plan;
    size_t axis = plan_find_axis(plan, "each");

    if (each_sibling(plan, all_on, EACH_ALL_ON) != all_on)
        return true;
    for (size_t i = 0; i < plan->axes[axis].values.count; i++) {
        const char *level = plan->axes[axis].values.items[i];
        const char *mechanism = each_mechanism(level);
        size_t cell = each_sibling(plan, all_on, level);

        if (!mechanism || cell == NOT_FOUND || visit->writer->result->cells[cell].skipped ||
            machine_runs(&visit->machine, mechanism))
            continue;

        OWNED_MEMORY char *reason =
            xformat("%s is not on by default (all-on), so there is nothing to turn off", mechanism);
        if (!proof_skip(visit->writer, visit->site, cell, axis, reason, err))
            return false;
    }
    return true;
}

/* The cause, and the end of the console on one line. */
static char *describe_failure(const struct error *cause)
{
    SCOPED(strlist) lines = {0};
    struct buffer text = {0};

    strlist_split(&lines, cause->output, "\n");
    buffer_add_text(&text, cause->message);
    for (size_t i = lines.count > CONSOLE_LINES ? lines.count - CONSOLE_LINES : 0; i < lines.count;
         i++)
        buffer_format(&text, " | %s", lines.items[i]);
    return buffer_take(&text);
}

/* The other boots go on. If too few are left, the run ends with this boot's own error. */
static bool skip_failed_boot(struct visit *visit, const struct boot *boot, struct error *err)
{
    const struct result *result = visit->writer->result;
    OWNED_MEMORY char *reason = describe_failure(err);
    struct error later = {0};

    if (err->kind == ERROR_INTERRUPTED || result->blocks)
        return false;
    visit->ops->leave(visit->venue);
    /* With no skip on record, a resume can try the boot again. */
    if (!proof_leaves_enough(result, &boot->group))
        return false;

    bool skipped = proof_skip_group(visit->writer, NULL, &boot->group, NOT_FOUND, reason, &later);
    *err = later;
    return skipped;
}

bool visit_skip_dead_boot(struct visit *visit, const struct boot *boot, struct error *err)
{
    return visit->ops->is_down && visit->ops->is_down(visit->venue) &&
           skip_failed_boot(visit, boot, err);
}

bool visit_enter(struct visit *visit, const struct boot *boot, struct error *err)
{
    const struct result *result = visit->writer->result;
    SCOPED(snapshot) snapshot = {0};
    OWNED_MEMORY char *name = boot_name(boot);
    int64_t start_ns = clock_now_ns();
    bool booted = !visit->ops->boot || visit->ops->boot(visit->venue, boot, err);

    if (!booted || !visit->ops->enter(visit->venue, &snapshot, err)) {
        if (*name)
            error_prefix(err, "booting with %s", name);
        return booted ? visit_skip_dead_boot(visit, boot, err) : skip_failed_boot(visit, boot, err);
    }
    visit->entered = true;
    kernel_log_describe(&snapshot, &visit->machine);
    /* The kernel's files do not say what it runs on. */
    if (!plan_venue(visit->plan)->is_isolated) {
        visit->machine.virtual |= visit->site->machine.virtual;
        memory_replace(&visit->machine.hypervisor, xstrdup(visit->site->machine.hypervisor ?: ""));
    }
    memset(visit->evidence_written, 0, visit->plan->cell_count * sizeof(bool));
    if (visit->plan->rule.unit == UNIT_BOOT &&
        !writer_add(visit->writer, err, "boot", "{so so* so sf}", "block",
                    json_count(result->blocks), "kernel",
                    boot->kernel ? json_text(boot->kernel) : NULL, "words",
                    json_text(boot_words_on(boot, catalog_arch(visit->machine.arch))), "seconds",
                    clock_seconds_since(start_ns)))
        return false;
    for (const size_t *cell = boot->group.cells; cell < boot->group.cells + boot->group.count;
         cell++)
        if (!result->cells[*cell].skipped &&
            !(probe(visit, *cell, &snapshot, err) && skip_idle_mechanisms(visit, *cell, err)))
            return visit_skip_dead_boot(visit, boot, err);
    return true;
}

void ahead_clear(struct ahead *ahead)
{
    for (size_t i = 0; i < MOST_AHEAD; i++)
        outcome_clear(&ahead->outcomes[i]);
    *ahead = (struct ahead){0};
}

void ahead_hold(struct ahead *ahead, size_t cell, struct outcome *outcome)
{
    ahead_clear(ahead);
    ahead->cells[0] = cell;
    ahead->outcomes[0] = *outcome;
    ahead->count = 1;
    *outcome = (struct outcome){0};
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
    json_decref(visit->knob_values);
    free(visit->voided_by);
}
