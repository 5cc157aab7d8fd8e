/*
 * For each mitigation that was measured on and off: what turning it off gains and opens, or, where
 * the workload does not run with it, what turning it on would cost.
 */
#pragma once

#include "report/turning_off.h"

/* Another protected level that did better than the one in force. */
struct cheaper {
    size_t cell; /* NOT_FOUND: there is none */
    struct interval gain;
    bool is_judged; /* whether it is known what that level opens */
    struct exposure exposure;
};

struct decision {
    const char *name;
    const char *level; /* the protected one; NULL where it is the only one */
    size_t axis;
    size_t on;
    size_t off;
    bool in_force; /* the workload pays for it when spectax is not there */
    /* Time saved or throughput gained by turning it off. Its value is NaN unless that is sure. */
    struct interval gain;
    struct interval cost; /* of turning it on, likewise */
    struct interval machines;
    enum verdict verdict; /* of off against on */
    bool verified;
    struct cheaper cheaper;
    struct exposure exposure;
};

struct decisions {
    struct decision *items;
    size_t count;
};

/* None for an emulated result. */
void decisions_list(const struct report *report, struct decisions *list);
/* Whether the headline says how much a machine gets done, so that gains convert to machines. */
bool decision_counts_machines(const struct report *report);
/* The levels of the other factors, at which the gain was measured. */
char *decision_context(const struct report *report, const struct decision *decision);
json_t *decisions_to_json(const struct report *report);
void decisions_clear(struct decisions *list);
