/* An experiment's `settings`: names with a default, which --param or --vary may take over. */
#pragma once

#include "experiment/source.h"
#include "plan/plan.h"

/* Checks the values of each that is an axis of the plan, and makes a constant of each other one. */
bool defaults_apply(const struct source *source, struct plan *plan, struct error *err);
/* The one value that a setting has, or NULL when it has several or none. */
const char *defaults_single_value(const struct plan *plan, const char *name);
/* Of an entry under `settings`; NULL when the user must give a value. */
const char *defaults_of(const struct node *setting);
