/* The estimate as one JSON document, which is what a result keeps and every format shows. No I/O.
 */
#pragma once

#include "estimate/prices.h"

struct question {
    struct market market;
    const char *subject;
    const char *workload; /* as it would follow `spectax run` */
    bool in_guest;
    struct strlist with; /* mechanisms to price as if they were on */
};

json_t *summary_new(const struct question *question, const struct activity *activity);
/* Adds the figures of one combination of parameters, which it takes over. */
void summary_add_cell(json_t *summary, const struct question *question, json_t *params,
                      const struct activity *activity);
