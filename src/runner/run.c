#include "runner/run.h"

#include <math.h>

#include "base/interrupt.h"
#include "runner/knobs.h"
#include "runner/steps.h"

/* A boot costs seconds, so short samples repeat inside it for about this long. */
#define SAMPLING_PER_BOOT_S 2.0

bool run_take_sample(const struct run *run, struct visit *visit, size_t cell, bool warmup,
                     struct error *err)
{
    if (run->result->cells[cell].skipped)
        return true;

    OWNED_MEMORY char *name = plan_cell_name(run->plan, cell, AXES_ALL);
    run_show_progress(run, warmup ? "warming up" : "running", name);
    for (size_t voided = 0;; voided++) {
        if (!interrupt_check(err) || !knobs_keep(visit, err))
            return false;
        if (sampling_take(visit, cell, warmup, err))
            return true;
        if (!knobs_allow_retake(visit, voided, err))
            return false;
    }
}

size_t run_warmup_rounds(const struct plan *plan)
{
    /* A command's allocator is proved in a warm-up. */
    bool needs_one = !plan->service.script && plan_find_axis(plan, "allocator") != NOT_FOUND;

    return plan->warmup ?: needs_one;
}

/* The same in every boot of a block: a count that followed each one's speed would be biased. */
size_t run_rounds_per_boot(const struct run *run)
{
    if (run->plan->rule.unit != UNIT_BOOT || !run->result->blocks)
        return 1;
    return (size_t)fmax(
        1, fmin(MOST_ROUNDS_PER_BOOT, SAMPLING_PER_BOOT_S / run->result->first_round_s));
}

bool run_has_cell(const struct run *run, const struct cell_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (!run->result->cells[group->cells[i]].skipped)
            return true;
    return false;
}
