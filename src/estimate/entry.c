/*
 * Kernel entry from the top down. Instructions that are timed in user space miss much of what they
 * cost in the kernel, but a real null call has all of it, along with audit, seccomp and the like.
 */
#include "estimate/prices.h"

#include <stdio.h>

#include "base/text.h"

/* Nothing tells whose the excess is, so half of it is the mitigations', and the range has it all.
 */
#define ATTRIBUTED_PART 0.5
/* However fast the null call, the floor is too rough to prove a mitigation free. */
#define LEAST_SCALE 0.5

static bool runs_on_entry(const struct listed_price *one)
{
    return one->is_priced && one->standing == STANDING_ON && one->price.taxes & EVENT_SYSCALL;
}

/* A calibration has measured the real thing, and a setting in hardware runs no code on entry. */
static bool is_adjustable(const struct listed_price *one)
{
    return runs_on_entry(one) && !text_equal(one->price.method, METHOD_CALIBRATED) &&
           !one->mechanism->is_hardware_setting;
}

void entry_share_excess(struct price_list *list, struct interval null_call_s,
                        struct interval floor_s)
{
    const struct operation_work *null_call = kernel_work_of_call("getuid");
    double thunks_s =
        null_call->returns * list->pace.return_s + null_call->branches * list->pace.branch_s;
    double fixed_s = 0;
    double own_s = 0;

    for (const struct listed_price *one = list->items; one < list->items + list->count; one++)
        if (runs_on_entry(one))
            *(is_adjustable(one) ? &own_s : &fixed_s) += one->price.event_s.value;

    double excess_s = null_call_s.value - floor_s.value - thunks_s - fixed_s;
    double most_s = null_call_s.high - floor_s.low - thunks_s - fixed_s;
    double shared_s = excess_s > own_s ? own_s + ATTRIBUTED_PART * (excess_s - own_s)
                                       : fmax(excess_s, LEAST_SCALE * own_s);
    if (!isfinite(excess_s))
        return;
    for (struct listed_price *one = list->items; one < list->items + list->count; one++) {
        struct interval *event_s = &one->price.event_s;
        double part = event_s->value / own_s;

        if (!is_adjustable(one) || !(part > 0))
            continue;
        /* What follows a flush is slower too, which a null call does not show. */
        double after_s = one->price.refill.kind ? 0 : fmax(0, event_s->high - event_s->value);
        *event_s = range_within((struct interval){part * shared_s,
                                                  event_s->low * fmin(1, shared_s / own_s),
                                                  fmax(part * most_s, part * shared_s + after_s)},
                                0, INFINITY);
        snprintf(one->price.source, sizeof(one->price.source),
                 "its part of the time that a real system call takes here");
    }
    shared_s = own_s > 0 ? shared_s : 0;
    list->entry = (struct entry_split){null_call_s.value, floor_s.value, thunks_s,
                                       fixed_s + shared_s, fmax(0, excess_s - shared_s)};
}
