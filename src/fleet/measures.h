/* The costs in one file, which must be the last of its host's sources. */
#pragma once

#include "fleet/fleet.h"
#include "result/result.h"

void fleet_measure_run(struct fleet *fleet, struct fleet_host *host, const struct result *result);
/* `plan` is NULL where only the estimate's JSON was kept. */
void fleet_measure_estimate(struct fleet *fleet, struct fleet_host *host, const json_t *estimate,
                            const struct plan *plan);
