/* A plan while its options are still being given. */
#pragma once

#include "base/option.h"
#include "plan/plan.h"

struct draft {
    struct plan *plan;
    char *headline;
    bool has_seed;
    bool has_limit; /* --precision or --budget */
    bool has_budget;
    bool has_warmup;
    size_t fixed_variables; /* the first so many are from the command line, which a file follows */
};

/* Its target is a draft. */
extern const struct option_table draft_options;

void draft_clear(struct draft *draft);
