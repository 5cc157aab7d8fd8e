/* The contrasts that a plan's cells allow, given which of them ran. */
#pragma once

#include "plan/plan.h"

enum comparison_kind {
    COMPARE_CELL,        /* a cell over the baseline of its parameter values */
    COMPARE_EFFECT,      /* one factor's level, averaged over the other factors */
    COMPARE_INTERACTION, /* how one factor's effect changes with a second */
};

struct weighted_cell {
    size_t cell;
    double weight;
};

struct comparison {
    enum comparison_kind kind;
    /* The first term has the levels and parameters compared, the second those it is set against. */
    struct weighted_cell *terms;
    size_t term_count;
    size_t axes[2]; /* an effect's factor, or an interaction's two */
    /* One of the distinct comparisons that the stopping rule and the gates look at. */
    bool decides;
};

struct comparisons {
    struct comparison *items;
    size_t count;
};

void comparisons_list(const struct plan *plan, const bool *ran, struct comparisons *list);
void comparisons_clear(struct comparisons *list);
