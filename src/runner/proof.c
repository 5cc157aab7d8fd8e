#include "runner/proof.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/workloads.h"

void refusal_clear(struct refusal *refusal)
{
    memory_replace(&refusal->reason, NULL);
}

static const struct factor *factor_of(const struct plan *plan, size_t axis)
{
    return catalog_factor(plan->axes[axis].name);
}

static char *refuse_mechanism(const struct factor *factor, const struct level *level,
                              const struct machine *machine)
{
    if (strlist_has(&machine->mechanisms, factor->name) == level->protects)
        return NULL;
    return xformat("booted with '%s', the kernel %s %s", machine->boot_words,
                   level->protects ? "does not run" : "still runs", factor->name);
}

static char *refuse_any(const struct plan *plan, size_t cell, const struct level *level,
                        const struct machine *machine)
{
    for (size_t i = 0; i < machine->mechanisms.count; i++) {
        const char *name = machine->mechanisms.items[i];
        size_t axis = plan_find_axis(plan, name);
        const struct level *asked = axis == NOT_FOUND ? NULL : plan_level(plan, cell, axis);

        if (asked && asked->boot && asked->protects)
            continue;
        return level->protects ? NULL
                               : xformat("booted with '%s', the kernel still runs %s",
                                         machine->boot_words, name);
    }
    return level->protects ? xformat("booted with '%s', the kernel turns nothing on for this CPU",
                                     machine->boot_words)
                           : NULL;
}

static char *refuse(const struct plan *plan, size_t cell, size_t axis,
                    const struct machine *machine, const struct outcome *outcome)
{
    const struct factor *factor = factor_of(plan, axis);
    const struct level *level = plan_level(plan, cell, axis);

    if (factor->proof == PROOF_MAPS)
        return NULL;
    if (factor->proof == PROOF_PRCTL)
        return catalog_prctl_refusal(factor, level, outcome->facts.speculation[factor->control]);
    if (!machine->vulnerability_count)
        return xstrdup("the kernel does not report its mitigations");
    return factor->proof == PROOF_MECHANISM ? refuse_mechanism(factor, level, machine)
                                            : refuse_any(plan, cell, level, machine);
}

bool proof_reached(const struct plan *plan, size_t cell, const struct machine *machine,
                   const struct outcome *outcome, struct refusal *refusal)
{
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        OWNED_MEMORY char *why =
            factor_of(plan, axis) ? refuse(plan, cell, axis, machine, outcome) : NULL;

        if (!why)
            continue;
        refusal->axis = axis;
        refusal->reason = xformat("%s=%s cannot be reached: %s", plan->axes[axis].name,
                                  plan_value(plan, cell, axis), why);
        return false;
    }
    return true;
}

/* How many of its two threads a built-in found protected, or -1 if it does not handle the factor.
 */
static long protected_threads(const struct plan *plan, const struct factor *factor,
                              const struct outcome *outcome)
{
    static const char key[] = "\nprotected_threads=";
    const struct workload *workload = plan->workload ? catalog_workload(plan->workload) : NULL;

    if (!workload || !workload->thread_factor || !text_equal(workload->thread_factor, factor->name))
        return -1;

    const char *line = strstr(buffer_text(&outcome->streams[STREAM_OUT].head), key);
    return line ? strtol(line + strlen(key), NULL, 10) : -1;
}

static void list_states_seen(const struct factor *factor, const struct outcome *outcome,
                             struct strlist *states)
{
    for (size_t i = 0; i < outcome->speculation_lines.count; i++) {
        char *state = text_field(outcome->speculation_lines.items[i], factor->status_field);

        if (state)
            strlist_adopt(states, state);
    }
}

static bool level_held(const struct plan *plan, const struct factor *factor,
                       const struct level *level, const struct outcome *outcome)
{
    SCOPED(strlist) states = {0};
    long threads = protected_threads(plan, factor, outcome);

    list_states_seen(factor, outcome, &states);
    for (size_t i = 0; i < states.count && !level->workload; i++)
        if ((text_index(factor->status_on, states.items[i]) >= 0) != level->protects)
            return false;
    if (level->workload)
        return threads == 1;
    return threads < 0 || threads == (level->protects ? 2 : 0);
}

size_t proof_find_drift(const struct plan *plan, size_t cell, const struct outcome *outcome)
{
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const struct factor *factor = factor_of(plan, axis);

        if (factor && factor->proof == PROOF_PRCTL &&
            !level_held(plan, factor, plan_level(plan, cell, axis), outcome))
            return axis;
    }
    return NOT_FOUND;
}

static json_t *prctl_evidence(const struct plan *plan, const struct factor *factor,
                              const struct outcome *outcome)
{
    SCOPED(strlist) states = {0};
    long threads = protected_threads(plan, factor, outcome);

    list_states_seen(factor, outcome, &states);
    return json_pack(
        "{sI so so*}", "prctl", (json_int_t)outcome->facts.speculation[factor->control], "status",
        json_text_list(&states), "protected_threads", threads < 0 ? NULL : json_integer(threads));
}

static json_t *guest_evidence(const struct machine *machine)
{
    json_t *states = json_object();

    for (size_t i = 0; i < machine->vulnerability_count; i++)
        if (machine->vulnerabilities[i].state != STATE_NOT_AFFECTED)
            json_object_set_new(states, machine->vulnerabilities[i].name,
                                json_text(machine->vulnerabilities[i].raw));
    /* Kernels before 6.1 have no file for the architecture, and only x86-64 images are booted. */
    return json_pack("{so so so so so so}", "arch",
                     json_text(*machine->arch ? machine->arch : "x86_64"), "kernel",
                     json_text(machine->kernel), "cpu", json_text(machine->cpu), "boot_words",
                     json_text(machine->boot_words), "mechanisms",
                     json_text_list(&machine->mechanisms), "vulnerabilities", states);
}

json_t *proof_evidence(const struct plan *plan, size_t cell, const struct machine *machine,
                       const struct outcome *outcome)
{
    json_t *evidence = plan->guest.enabled ? guest_evidence(machine) : json_object();
    json_t *own = json_object();

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const struct factor *factor = factor_of(plan, axis);

        if (!factor)
            json_object_set_new(own, plan->axes[axis].name,
                                json_text(plan_value(plan, cell, axis)));
        else if (factor->proof == PROOF_PRCTL)
            json_object_set_new(evidence, factor->name, prctl_evidence(plan, factor, outcome));
    }
    json_object_set_new(evidence, "substituted", own);
    return evidence;
}

void proof_advise(const struct plan *plan, size_t axis, struct error *err)
{
    const struct factor *factor = factor_of(plan, axis);

    if (factor->proof == PROOF_MAPS)
        error_hint(err, "it needs a dynamically linked program that brings no allocator of its "
                        "own, and libjemalloc2, libtcmalloc-minimal4 or libmimalloc2.0");
    else if (factor->proof != PROOF_PRCTL)
        error_hint(err,
                   "try another --kernel or --guest-cpu, or vary it without other boot factors");
    else if (!plan->guest.enabled)
        error_hint(err,
                   "it works on a CPU with the control, booted with %s=prctl, outside a seccomp "
                   "sandbox; or add --guest%s%s. 'spectax factors' lists what works here",
                   factor->boot_parameter, factor->emulated_cpu ? " --guest-cpu " : " under KVM",
                   factor->emulated_cpu ?: "");
    else if (plan_is_emulated(plan) && factor->emulated_cpu)
        error_hint(err, "under emulation, --guest-cpu %s accepts it", factor->emulated_cpu);
    else
        error_hint(err,
                   "the guest needs KVM on a CPU that has the control; or run without --guest");
}
