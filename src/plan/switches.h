/* Whether the switches that a plan may use reach its factors. */
#pragma once

#include "plan/plan.h"

bool switches_check_levels(const struct plan *plan, const struct axis *axis,
                           const struct factor *factor, struct error *err);
/* Why no allowed switch reaches a reserved name, or NULL. */
char *switches_refusal(const char *name, bool guest);
bool switches_check(const struct plan *plan, struct error *err);
