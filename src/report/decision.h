/* For each mitigation that was measured on and off: what turning it off gains, and what it opens.
 */
#pragma once

#include "report/exposure.h"

struct decision {
    const char *name;
    const char *level; /* the protected one; NULL where it is the only one */
    size_t axis;
    size_t on;
    size_t off;
    struct interval gain; /* time saved, or throughput gained */
    struct interval machines;
    enum verdict verdict; /* of off against on */
    bool verified;
    size_t cheaper; /* the cell of a protected level that did better, or NOT_FOUND */
    struct interval cheaper_gain;
    struct exposure exposure;
};

struct decisions {
    struct decision *items;
    size_t count;
};

/* None for an emulated result. */
void decisions_list(const struct report *report, struct decisions *list);
/* The levels of the other factors, at which the gain was measured. */
char *decision_context(const struct report *report, const struct decision *decision);
json_t *decisions_to_json(const struct report *report);
void decisions_clear(struct decisions *list);
