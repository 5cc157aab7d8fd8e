/* Tells studies apart. Each function returns a place in the fleet's studies, and adds a new one. */
#pragma once

#include "fleet/fleet.h"
#include "report/report.h"

size_t fleet_study_of_run(struct fleet *fleet, const struct report *report);
/* `plan` is NULL where only the estimate's JSON was kept. */
size_t fleet_study_of_estimate(struct fleet *fleet, const json_t *estimate,
                               const struct plan *plan);
