/* A cost over a group of hosts, each of which counts once. docs/fleet.md has the method. */
#pragma once

#include "stats/verdict.h"

/* What one host says. */
struct host_figure {
    struct interval cost; /* with the bounds of its own report */
    double log_ratio;     /* these two are NaN in an estimate */
    double error;         /* of the logarithm; NaN with one block */
    bool is_coarse;
    size_t host; /* its place in the fleet, once the figure is counted */
};

struct pooled {
    struct interval cost; /* one host gives no bounds */
    double least;         /* of the hosts' own costs */
    double most;
    enum verdict verdict;
};

/* Both take at least one figure. */
struct pooled pool_ratios(const struct host_figure *figures, size_t count, enum better better);
struct pooled pool_shares(const struct host_figure *figures, size_t count);
/* One host's several runs of a study, as one figure. */
struct host_figure pool_repeats(const struct host_figure *figures, size_t count,
                                enum better better);
