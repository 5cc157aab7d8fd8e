/* Chooses the best price for a mechanism: calibrated, timed in user space, or published. No I/O. */
#pragma once

#include "base/warnings.h"
#include "estimate/calibration.h"

/* Where an estimate is made, and where its prices may come from. */
struct price_sources {
    const char *basis;             /* of the machine: "measured", "guest" or "emulated" */
    const struct machine *machine; /* where the workload ran */
    const struct machine *host;
    const struct calibration *given;   /* used even if it is from elsewhere; or NULL */
    const struct calibrations *cached; /* used only if they are from here */
    const json_t *primitives;          /* the agent's timings in user space */
};

/* False when there is none. A cached calibration that no longer fits adds a warning. */
bool prices_find(const struct price_sources *sources, const struct mechanism *mechanism,
                 struct price *price, struct warnings *warnings);
/* The part of the time in a mechanism's thunks that a plain branch would not take. */
double prices_thunk_overhead(const struct price_sources *sources, const char *mechanism);
