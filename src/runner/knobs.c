#include "runner/knobs.h"

#include <sched.h>
#include <unistd.h>

#include "base/cpus.h"
#include "base/text.h"
#include "knob/knob.h"
#include "plan/levels.h"

#define MOST_RETAKES 2

_Static_assert(PLAN_MOST_AXES <= MOST_KNOB_FACTORS, "a request has room for every axis");

bool knobs_are_needed(const struct plan *plan)
{
    return plan->system.knob_factors.count || plan->system.tune;
}

bool knobs_open(struct visit *visit, struct error *err)
{
    if (!knobs_are_needed(visit->plan))
        return true;
    visit->knob_hold = knob_hold(visit->plan->system.tune, err);
    return visit->knob_hold != NULL;
}

bool knobs_close(struct visit *visit, bool done, struct error *err)
{
    struct error cause = {0};

    if (knob_release(TAKE(visit->knob_hold), &cause))
        return done;
    if (!done)
        error_prefix(&cause, "%s; then", err->message);
    *err = cause;
    return false;
}

static bool check_cpus(const struct plan *plan, struct strlist *notes, struct error *err)
{
    cpu_set_t allowed;

    if (!strlist_has(&plan->system.knob_factors, "smt"))
        return true;
    for (const char *const *cpus = LIST(plan->cpus ?: "", plan->service.cpus ?: ""); *cpus;
         cpus++) {
        if (**cpus && !cpus_check(*cpus, err)) {
            err->kind = ERROR_UNAVAILABLE;
            return fail_within(err, "smt=off takes a CPU offline that the run is pinned to");
        }
    }
    if (plan->cpus || (sched_getaffinity(0, sizeof(allowed), &allowed) == 0 &&
                       CPU_COUNT(&allowed) < sysconf(_SC_NPROCESSORS_ONLN)))
        strlist_add(notes, "the workload may use only some of the CPUs, so turning SMT off may "
                           "affect it less than it would affect the whole machine");
    return true;
}

static bool set_knobs(struct visit *visit, struct error *err)
{
    SCOPED(strlist) notes = {0};

    if (!knob_set(visit->knob_hold, &visit->knob_request, &notes, err) ||
        !check_cpus(visit->plan, &notes, err))
        return false;
    json_decref(visit->knob_values);
    visit->knob_values = knob_evidence(visit->knob_hold);
    for (size_t i = 0; i < notes.count; i++)
        if (!writer_warn(visit->writer, err, "knob-note", "%s", notes.items[i]))
            return false;
    return true;
}

bool knobs_enter(struct visit *visit, const struct cell_group *group, struct error *err)
{
    SCOPED(settings) settings = {0};
    struct error cause = {0};

    levels_settings(visit->plan, group->cells[0], &settings);
    visit->knob_request = settings.knobs;
    if (set_knobs(visit, &cause))
        return true;
    if (cause.kind == ERROR_UNAVAILABLE)
        return proof_skip_group(visit->writer, NULL, group, NOT_FOUND, cause.message, err);
    *err = cause;
    return false;
}

/* What has moved since the setting was read back, or NULL. */
static char *find_moves(const struct visit *visit)
{
    SCOPED(strlist) moves = {0};

    if (visit->knob_hold)
        knob_list_moves(visit->knob_hold, &moves);
    if (moves.count > 1)
        return xformat("%s (and %zu other settings changed too)", moves.items[0], moves.count - 1);
    return moves.count ? xstrdup(moves.items[0]) : NULL;
}

bool knobs_keep(struct visit *visit, struct error *err)
{
    OWNED_MEMORY char *moves = find_moves(visit);

    if (!moves)
        return true;
    if (writer_warn(visit->writer, err, "setting-changed",
                    "something else changed the machine: %s, and spectax set it again", moves) &&
        set_knobs(visit, err))
        return true;
    err->kind = ERROR_FAILED;
    return false;
}

bool knobs_have_held(struct visit *visit, struct error *err)
{
    char *moves = find_moves(visit);

    if (!moves)
        return true;
    memory_replace(&visit->voided_by, moves);
    error_hint(err, "find what changes it: the workload, a hook, tuned, or a microcode load");
    return fail(err, ERROR_FAILED,
                "several samples in a row were discarded, because %s while they ran", moves);
}

bool knobs_allow_retake(struct visit *visit, size_t voided_before, struct error *err)
{
    OWNED_MEMORY char *moves = TAKE(visit->voided_by);

    if (!moves || voided_before == MOST_RETAKES)
        return false;
    *err = (struct error){0};
    return writer_add(visit->writer, err, "void", "{so so}", "block",
                      json_count(visit->writer->result->blocks), "reason", json_text(moves)) &&
           writer_warn(visit->writer, err, "sample-retaken",
                       "a sample was discarded and taken again, because %s while it ran", moves) &&
           set_knobs(visit, err);
}

void knobs_add_evidence(const struct visit *visit, json_t *evidence)
{
    if (!visit->knob_hold)
        return;

    json_t *values = json_incref(visit->knob_values);
    /* A boot's own evidence was read before the knob moved. */
    if (strlist_has(&visit->plan->system.knob_factors, "smt") &&
        json_object_del(evidence, "cpus") == 0)
        json_object_set_new(evidence, "smt",
                            json_boolean(text_equal(json_text_at(values, "smt/active", ""), "1")));
    json_object_set_new(evidence, "knobs", values);
    json_object_set_new(evidence, "original_knobs", knob_originals(visit->knob_hold));
}
