/* After a factor could not be reached: the exact command for each other switch, and what it lacks.
 */
#pragma once

#include "plan/plan.h"

/* console_fail, with those commands where they bear on the error. Returns the exit status. */
int ways_fail(const struct plan *plan, const struct error *err);
