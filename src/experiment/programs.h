/* An experiment's `programs`: each is found, and its name then stands for its path. */
#pragma once

#include "experiment/source.h"
#include "plan/plan.h"

/* Looks beside the first of them, so that all are of one version, then in PATH, then in `search`.
 */
bool programs_apply(const struct source *source, const struct node *programs, struct plan *plan,
                    struct error *err);
