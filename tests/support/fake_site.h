/* A site that does not depend on the machine that runs the tests: it allows every prctl. */
#pragma once

#include "plan/plan.h"
#include "platform/speculation.h"

/* Has the plan's venue and consent, and lasts until the next call. */
static inline const struct site *fake_site(const struct plan *plan)
{
    static char empty[] = "";
    static struct site site;

    site = (struct site){
        .machine = {.cpu = empty,
                    .microcode = empty,
                    .kernel = empty,
                    .arch = empty,
                    .boot_params = empty,
                    .hypervisor = empty},
    };
    for (size_t control = 0; control < SPECULATION_CONTROLS; control++)
        site.speculation[control] = PR_SPEC_PRCTL | PR_SPEC_ENABLE;
    plan_fill_site(plan, &site);
    return &site;
}
