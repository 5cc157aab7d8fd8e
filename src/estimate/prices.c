#include "estimate/prices.h"

#include <stdio.h>

#include "base/text.h"
#include "estimate/model.h"

/* Every price is timed in a loop. Among other work it overlaps with some, and holds up the rest. */
#define LOOP_WITHIN 1.5
#define OTHER_MACHINE_WITHIN 2.0
/* A switch that flushes the predictor costs more in the mispredictions that follow it. */
#define IBPB_AT_MOST 3.0
/* The refill, where no sweep measured it, as a multiple of the two CR3 swaps. */
#define REFILL_AT_MOST_WITH_PCID 3.0
#define REFILL_AT_MOST 10.0

static bool find_calibrated(const struct price_sources *sources, const char *mechanism,
                            struct price *price, struct warnings *warnings)
{
    OWNED_MEMORY char *stale = NULL;

    for (size_t i = 0; i <= sources->cached->count; i++) {
        const struct calibration *calibration = i ? sources->cached->items[i - 1] : sources->given;
        const struct price *found = calibration ? calibration_price(calibration, mechanism) : NULL;

        if (!found || !calibration_check_basis(calibration, sources->basis, &(struct error){0}))
            continue;

        OWNED_MEMORY char *mismatch =
            calibration_mismatch(calibration, sources->basis, sources->machine, sources->host);
        if (mismatch && i) {
            stale = stale
                        ?: xformat("%s %s, so it was not used. Run 'spectax "
                                   "calibrate' again",
                                   calibration->name, mismatch);
            continue;
        }
        *price = *found;
        if (price->event_s.low <= price->event_s.value / 2)
            warnings_add(warnings, "rough-price",
                         "%s measured %s only roughly. Calibrate again with more "
                         "--runs, on a quiet machine",
                         calibration->name, mechanism);
        if (mismatch) {
            price->event_s = range_widen(price->event_s, OTHER_MACHINE_WITHIN);
            price->refill.locality = range_widen(price->refill.locality, OTHER_MACHINE_WITHIN);
        }
        return true;
    }
    if (stale)
        warnings_add(warnings, "stale-calibration", "%s", stale);
    return false;
}

static struct interval timed_s(const struct price_sources *sources, const char *name)
{
    const json_t *quartiles = name ? json_object_get(sources->primitives, name) : NULL;

    if (!(json_number_value(json_array_get(quartiles, 1)) > 0))
        return RANGE_UNKNOWN;
    return range_within((struct interval){json_number_value(json_array_get(quartiles, 1)),
                                          json_number_value(json_array_get(quartiles, 0)),
                                          json_number_value(json_array_get(quartiles, 2))},
                        0, INFINITY);
}

static bool find_primitive(const struct price_sources *sources, const struct mechanism *mechanism,
                           struct price *price)
{
    const char *generation;

    /* Where the kernel runs no VERW, the CPU may have no microcode that makes it clear anything. */
    price->event_s = timed_s(sources, mechanism->timed_as);
    if (!isnan(price->event_s.value) &&
        (machine_runs(sources->machine, mechanism->name) || !text_equal(mechanism->name, "verw"))) {
        price->method = "primitive";
        snprintf(price->source, sizeof(price->source), "timed in a loop on this CPU");
        return true;
    }

    double hz = number_at(sources->primitives, "tsc_hz");
    if (text_equal(sources->basis, "emulated") || !(hz > 0) || !mechanism->published.per_event)
        return false;
    price->method = "published";
    price->event_s = range_scale(
        published_cycles(sources->primitives, mechanism->published.primitive, &generation),
        mechanism->published.per_event / hz);
    if (!generation)
        price->event_s = range_widen(price->event_s, OTHER_MACHINE_WITHIN);
    snprintf(price->source, sizeof(price->source), "a published figure for %s",
             generation ?: "other CPUs; there is none for this one");
    return true;
}

/* As under retbleed=ibpb and spec_rstack_overflow=ibpb. */
static bool has_ibpb_on_entry(const struct price_sources *sources)
{
    for (const char *const *name = LIST("retbleed", "spec_rstack_overflow"); *name; name++) {
        const struct vulnerability *one = machine_find(sources->machine, *name);
        const char *rest = one ? text_after(one->raw, "Mitigation: IBPB") : NULL;

        if (rest && !text_after(rest, " on VMEXIT"))
            return true;
    }
    return false;
}

bool prices_find(const struct price_sources *sources, const struct mechanism *mechanism,
                 struct price *price, struct warnings *warnings)
{
    *price = (struct price){mechanism->name, .taxes = mechanism->taxes};
    price->refill.kind = mechanism->flushes ? REFILL_UNMEASURED : REFILL_NONE;
    if (!find_calibrated(sources, mechanism->name, price, warnings) &&
        !find_primitive(sources, mechanism, price))
        return false;

    price->refill.at_most = sources->machine->pcid ? REFILL_AT_MOST_WITH_PCID : REFILL_AT_MOST;
    /* A calibrated refill already holds how other code differs from the loop. */
    if (price->refill.kind != REFILL_CALIBRATED)
        price->event_s = range_widen(price->event_s, LOOP_WITHIN);
    if (!text_equal(mechanism->name, "ibpb"))
        return true;
    price->event_s.high *= IBPB_AT_MOST;
    if (has_ibpb_on_entry(sources))
        price->taxes = EVENT_KERNEL_ENTRY;
    else
        price->event_s.low = 0; /* threads of one process switch without it */
    return true;
}

double prices_thunk_overhead(const struct price_sources *sources, const char *mechanism)
{
    double plain = timed_s(sources, "indirect_call").value / timed_s(sources, "retpoline").value;

    return text_equal(mechanism, "retpoline") && plain > 0 ? 1 - fmin(plain, 1) : 1;
}
