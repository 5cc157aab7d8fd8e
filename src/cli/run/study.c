#include "cli/run/study.h"

#include "cli/console.h"
#include "machine/hygiene.h"
#include "plan/build.h"
#include "runner/runner.h"

json_t *study_machine(void)
{
    SCOPED(machine) machine = {0};

    machine_describe_this(&machine);
    machine.hygiene = hygiene_survey(&machine);
    return machine_to_json(&machine);
}

bool study_settle(struct plan *plan, const char *headline, bool dry_run, struct error *err)
{
    if (!plan_complete(plan, headline, err) ||
        !venue_for(plan)->probe(plan, dry_run, &console_observer, err))
        return false;
    plan_settle_workload(plan);
    return true;
}

struct writer *study_survey(const struct plan *plan, struct error *err)
{
    OWNED_JSON json_t *machine = study_machine();
    OWNED(writer) *writer = writer_in_memory(plan, machine, err);

    return writer && runner_survey(writer, venue_for(plan), &console_observer, err) ? TAKE(writer)
                                                                                    : NULL;
}

bool study_can_switch(const char *factor, const struct guest_plan *guest, struct error *err)
{
    OWNED(plan) *plan = plan_new();

    plan->guest = guest_plan_copy(guest);
    strlist_add(&plan->command, "true");
    if (!plan_add_axis(plan, factor, true, err) || !study_settle(plan, NULL, false, err))
        return false;

    OWNED(writer) *survey = study_survey(plan, err);
    return survey != NULL;
}
