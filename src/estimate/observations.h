/* All that an estimate saw, without prices. Its file keeps this, to be priced again. No I/O. */
#pragma once

#include "estimate/activity.h"
#include "estimate/service_name.h"

/* One combination of a workload's parameters, or one service of a machine. */
struct observed_part {
    json_t *params; /* NULL for a service */
    char *name;     /* NULL for a combination */
    enum service_kind kind;
    struct activity activity;
};

struct observations {
    char *subject;
    char *workload;     /* as it would follow `spectax run` */
    const char *basis;  /* of the machine: "measured", "guest" or "emulated" */
    json_t *machine;    /* where the workload ran, as it is recorded */
    json_t *primitives; /* what was timed on that CPU */
    struct activity whole;
    struct observed_part *parts;
    size_t part_count;
};

/* As `basis`, but "emulated" also where spectax itself ran inside an emulator. */
const char *observations_cost_basis(const struct observations *observations);
/* Without the subject and the machine, which the estimate's own record has. */
json_t *observations_to_json(const struct observations *observations);
/* From a result's "estimate" record. False if it has none. */
bool observations_from_record(const json_t *record, struct observations *observations);
void observations_clear(struct observations *observations);
