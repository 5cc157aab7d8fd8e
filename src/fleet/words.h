/* What every format says in the same words. All but fleet_verdict return a new string. */
#pragma once

#include "fleet/fleet.h"

/* "pti=on against pti=off at clients=4", "verw (calibrated)". */
char *fleet_subject_text(const json_t *subject);
/* NULL for an estimate, which is not judged. */
const char *fleet_verdict(const struct fleet *fleet, const struct fleet_cost *cost);
/* The closing sentence. */
char *fleet_summary(const struct fleet *fleet);
