/* Adds what an experiment file or a recipe says to a plan. */
#pragma once

#include "experiment/sections.h"
#include "plan/draft.h"

/* What the command line has said already. It wins. */
struct overrides {
    const struct option_target *targets; /* ends with a NULL table */
    struct strlist keys;
};

/* `text` is UTF-8, and `name` is for messages and the title. */
bool experiment_apply(const char *name, const char *text, size_t length, struct draft *draft,
                      struct overrides *overrides, struct error *err);
/* The same for the name of a recipe or of a built-in workload. */
bool experiment_use_workload(const char *name, struct draft *draft, struct overrides *overrides,
                             struct error *err);
