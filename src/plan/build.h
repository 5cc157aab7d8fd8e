/* Makes a plan from what the user asked for, and refuses what cannot be meant. */
#pragma once

#include "plan/plan.h"

/* "NAME" or "NAME=a,b,...". */
bool plan_add_axis(struct plan *plan, const char *text, bool is_factor, struct error *err);
/* Takes over the values of another plan's axis. */
bool plan_adopt_axis(struct plan *plan, struct axis *axis, struct error *err);
/* "NAME=REGEX". */
bool plan_add_metric(struct plan *plan, const char *text, enum better better, struct error *err);
bool plan_use_workload(struct plan *plan, const char *name, bool keep_warmup, struct error *err);

/* Adds the defaults and the cells, once all is given. `headline` may be NULL. */
bool plan_complete(struct plan *plan, const struct site *site, const char *headline,
                   struct error *err);
/* Writes out a built-in's settings, once it is known whether the guest is emulated. */
void plan_settle_workload(struct plan *plan);

/* Whether a plan makes sense, and whether its switches are allowed. Nothing is tried here. */

bool plan_check_name(const char *name, struct error *err);
/* Also chooses the switches. Bad usage comes first; a factor with none is ERROR_UNAVAILABLE. */
bool plan_check(struct plan *plan, const struct site *site, struct error *err);
/* For a file that is written into {dir}. */
bool plan_check_file_name(const char *name, struct error *err);
/* For a setting or a program. */
bool plan_check_own_name(const char *name, struct error *err);
bool plan_check_room_for_constant(const struct plan *plan, struct error *err);
