/* Puts prices on what an estimate saw. No I/O. */
#pragma once

#include "estimate/calibration.h"
#include "estimate/cost_estimate.h"
#include "estimate/observations.h"

struct question {
    const struct machine *host;
    const struct calibration *given;   /* used even if it is from elsewhere; or NULL */
    const struct calibrations *cached; /* used only if they are from here */
    struct strlist with;               /* mechanisms to price as if they were on */
};

struct cost_estimate *summary_new(const struct observations *observations,
                                  const struct question *question);
