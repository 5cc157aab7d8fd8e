/* Two results as one, for `compare`. */
#pragma once

#include "result/result.h"

#define WARNING_BASIS_DIFFERS "basis-differs"
#define WARNING_SLICES_DIFFER "slices-differ"
#define WARNING_DEFAULTS_DIFFER "defaults-differ"

enum side {
    SIDE_BEFORE,
    SIDE_AFTER,
    SIDES,
};

/* Indexed by enum side, and ends with NULL. */
extern const char *const join_side_names[];

/*
 * Every axis that both have becomes a parameter, and the side is the only factor. A cell that one
 * side lacks is skipped there. `headline` may be NULL.
 */
struct result *join_results(struct result *const sides[SIDES], const char *headline,
                            struct error *err);
