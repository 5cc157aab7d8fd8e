/* From a plan's axes to its cells. */
#pragma once

#include "plan/plan.h"

/* Also gives each factor that has no levels yet its usual ones. */
bool cells_list(struct plan *plan, struct error *err);
