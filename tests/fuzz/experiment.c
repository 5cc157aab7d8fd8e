/* Any bytes as an experiment file. A plan that comes of it must also be stored and read again. */
#include <stdlib.h>
#include <string.h>

#include "experiment/experiment.h"
#include "fuzz/target.h"
#include "plan/build.h"
#include "plan/plan.h"
#include "support/fake_site.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(draft) draft = {.plan = plan_new()};
    const struct option_target targets[] = {
        {&draft_options, &draft},
        {&gate_plan_options, &draft.plan->gate},
        {&guest_plan_options, &draft.plan->guest},
        {0},
    };
    struct overrides overrides = {.targets = targets};
    OWNED_MEMORY char *text = xmemdup(data, size);
    struct error err = {0};

    /* A pattern such as many stars would walk the whole disk. */
    bool read = !memmem(data, size, "search", 6) &&
                experiment_apply("fuzz.yaml", text, size, &draft, &overrides, &err);
    strlist_clear(&overrides.keys);
    if (!read || !plan_complete(draft.plan, fake_site(draft.plan), draft.headline, &err))
        return 0;
    plan_settle_workload(draft.plan);

    OWNED_JSON json_t *stored = plan_to_json(draft.plan);
    OWNED(plan) *again = plan_from_json(stored, &err);
    if (!again || again->cell_count != draft.plan->cell_count)
        abort();
    return 0;
}
