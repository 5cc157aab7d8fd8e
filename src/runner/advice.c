#include "runner/runner.h"

#include "base/text.h"
#include "plan/expand.h"
#include "plan/levels.h"
#include "runner/failure.h"

/* A command counts as waiting when it takes this long and is on a CPU for less than this share. */
#define LEAST_WAIT_S 0.01
#define WAITING_CPU_SHARE 0.1

static void advise_on_axis(const struct plan *plan, const struct axis *axis,
                           const struct machine *machine, struct warnings *warnings)
{
    const struct factor *factor = catalog_factor(axis->name);

    if (axis->via == &procctl_switch)
        warnings_add(warnings, "process-pti",
                     "pti is switched only for the processes that spectax measures, and the kernel "
                     "still supports it. Booting without PTI, as --reboot does, may gain more");
    if (axis->via == &task_switch && (plan_is_emulated(plan) || machine_is_emulated(machine)))
        warnings_add(
            warnings, "no-effect-in-emulation",
            "%s was set, but emulation gives it no effect: an emulated CPU does not speculate",
            axis->name);
    if (axis->via == &task_switch && !plan->warmup && !plan->workload && !plan->service.script)
        warnings_add(warnings, "no-warm-up",
                     "without a warm-up, spectax cannot check whether the command's threads and "
                     "children change %s themselves; it checks only the first process",
                     axis->name);
    if (!factor && axis->values.count > 1 && expand_users(plan, axis->name) == USED_AT_ENDS)
        warnings_add(
            warnings, "same-in-every-cell",
            "only --setup or --cleanup uses {%s}. They run at the start and at the end, so all its "
            "values measure the same thing. To run a command before each sample, use --prepare",
            axis->name);
}

static void advise_on_ib(const struct plan *plan, const struct machine *machine,
                         struct warnings *warnings)
{
    if (plan_find_axis(plan, "ib") != NOT_FOUND && !plan_boots(plan) &&
        machine_ib_is_ibpb_alone(machine))
        warnings_add(warnings, "ib-without-stibp",
                     "on this machine ib switches IBPB alone, not STIBP. IBPB costs time only when "
                     "the CPU switches between processes, so expect little cost if the workload is "
                     "a single process, such as the built-in workload pingpong");
}

static void advise_on_unret(const struct plan *plan, const struct machine *machine,
                            struct warnings *warnings)
{
    size_t each = plan_find_axis(plan, "each");
    bool is_varied = plan_find_axis(plan, "unret") != NOT_FOUND ||
                     plan_find_axis(plan, "retbleed") != NOT_FOUND ||
                     (each != NOT_FOUND && strlist_has(&plan->axes[each].values, "no-unret"));

    if (is_varied && !plan_venue(plan)->is_isolated &&
        plan_find_axis(plan, "safe-ret") == NOT_FOUND && machine_runs(machine, "unret") &&
        machine_runs(machine, "safe-ret"))
        warnings_add(warnings, "thunk-replaced", CATALOG_UNRET_REPLACED);
}

static void advise_on_machine(const struct plan *plan, const struct machine *machine,
                              struct warnings *warnings)
{
    const char *key;
    json_t *check;
    advise_on_ib(plan, machine, warnings);
    advise_on_unret(plan, machine, warnings);
    if (!plan_is_emulated(plan) && machine_is_emulated(machine))
        warnings_add(
            warnings, "emulated-host",
            "this machine is itself emulated, so a cost is the emulator's, not the hardware's");
    json_object_foreach (machine->hygiene, key, check) {
        /* A guest has its own kernel, clock and processes. */
        bool reaches = !plan_venue(plan)->is_isolated ||
                       text_index(LIST("load", "steal", "battery", "governor", "turbo"), key) >= 0;
        const char *level = json_text_at(check, "level", "");
        /* Settings, which the user can change, unlike a passing load. */
        bool is_setting = text_index(LIST("governor", "turbo", "seccomp"), key) >= 0;
        bool is_tunable = text_index(LIST("governor", "turbo"), key) >= 0;

        if (!reaches || (is_tunable && plan->system.tune))
            continue;
        if (text_equal(level, "spoils") || (is_setting && text_equal(level, "note")))
            warnings_add(warnings, "noisy-machine", "%s (%s): %s%s", key,
                         json_text_at(check, "value", ""), json_text_at(check, "note", ""),
                         is_tunable ? "; --change-system --tune sets it for a study" : "");
    }
}

void advice_list(const struct plan *plan, const struct site *site, struct warnings *warnings)
{
    const char *operator_word = failure_find_shell_syntax(&plan->command);

    for (size_t axis = 0; axis < plan->axis_count; axis++)
        advise_on_axis(plan, &plan->axes[axis], &site->machine, warnings);
    if (operator_word)
        warnings_add(warnings, "shell-syntax",
                     "'%s' goes to the command as a plain argument, since no shell runs it; for "
                     "shell syntax write: -- sh -c '...'",
                     operator_word);
    if (site->machine.mixed_cores && !plan->cpus)
        warnings_add(warnings, "mixed-cores",
                     "this CPU has cores of more than one type, so timings may fall into "
                     "two clusters: choose one type with --cpus");
    advise_on_machine(plan, &site->machine, warnings);
    delegation_advise(plan, warnings);
    if (site->machine.stand_in && !site->venue->is_isolated)
        warnings_add(warnings, "stand-in",
                     STAND_IN_NOTICE ", and these figures are not the cost of its mitigations");
}

static bool mostly_waits(const struct result *result)
{
    size_t wall = plan_find_metric(result->plan, "wall");
    size_t cpu = plan_find_metric(result->plan, "cpu");
    size_t waiting = 0;

    for (size_t i = 0; wall != NOT_FOUND && cpu != NOT_FOUND && i < result->sample_count; i++) {
        double wall_s = result_sample_value(result, &result->samples[i], wall);

        waiting += wall_s >= LEAST_WAIT_S && result_sample_value(result, &result->samples[i], cpu) <
                                                 WAITING_CPU_SHARE * wall_s;
    }
    return 2 * waiting > result->sample_count;
}

void advice_on_waiting(const struct result *result, struct warnings *warnings)
{
    const struct plan *plan = result->plan;
    size_t axis = levels_find_scope(plan, SCOPE_PROCESS);

    if (axis != NOT_FOUND && !plan->workload && !plan->service.script &&
        !warnings_has(&result->warnings, "daemon-not-reached") && mostly_waits(result))
        warnings_add(warnings, "daemon-not-reached",
                     "the command mostly waits and uses little CPU time itself. If a daemon does "
                     "its work, %s does not reach that daemon and its cost is not measured: start "
                     "the daemon with --service, or switch the whole machine",
                     plan->axes[axis].name);
}
