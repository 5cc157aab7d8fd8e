/* From hosts to groups, their costs and their odd ones out, in one pass over each. */
#pragma once

#include "fleet/fleet.h"

/* Call it once, after the last file. */
void fleet_merge(struct fleet *fleet);
