/* What a plan may ask of FreeBSD. */
#pragma once

#include "plan/plan.h"

/* The axis, if procctl switches PTI for the plan's processes; else NOT_FOUND. */
size_t freebsd_pti_axis(const struct plan *plan);

/* The rest is for a FreeBSD machine only. */
/* Why nothing that the plan allows reaches a reserved name, or NULL. */
char *freebsd_refusal(const struct plan *plan, const char *name);
bool freebsd_check_level(const char *name, const char *level, struct error *err);
bool freebsd_check_plan(const struct plan *plan, struct error *err);
