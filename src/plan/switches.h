/* Whether the switches that a plan may use reach its factors. */
#pragma once

#include "plan/plan.h"

/* The switches that the user's flags allow: a mask of enum switch_kind. Knobs go by factor. */
unsigned switches_allowed(const struct plan *plan);
/* The switches that this machine's system has for a factor. */
unsigned switches_of(const struct factor *factor);
/* Whether the words of this factor's levels go on a boot line. */
bool switches_may_boot(const struct plan *plan, const struct factor *factor);
/* The names of the levels that the plan can ask for. */
void switches_list_levels(const struct plan *plan, const struct factor *factor,
                          struct strlist *names);

bool switches_check_levels(const struct plan *plan, const struct axis *axis,
                           const struct factor *factor, struct error *err);
/* Why no allowed switch reaches a reserved name, or NULL. */
char *switches_refusal(const struct plan *plan, const char *name);
bool switches_check(const struct plan *plan, struct error *err);
