/* A switch that was not read back did not happen. */
#pragma once

#include "agent/protocol.h"
#include "machine/machine.h"
#include "plan/plan.h"

struct refusal {
    size_t axis; /* NOT_FOUND: no one level is at fault */
    char *reason;
};

void refusal_clear(struct refusal *refusal);

/* Whether the kernel took those of the cell's levels that only its boot line or log can show. */
bool proof_booted(const struct plan *plan, size_t cell, const struct snapshot *snapshot,
                  struct refusal *refusal);
/* Whether the machine, and the prctls that a job read back, show all of the cell's levels. */
bool proof_reached(const struct plan *plan, size_t cell, const struct machine *machine,
                   const struct outcome *outcome, struct refusal *refusal);
/* The axis whose level the workload itself left after the read-back, or NOT_FOUND. */
size_t proof_find_drift(const struct plan *plan, size_t cell, const struct outcome *outcome);
json_t *proof_evidence(const struct plan *plan, size_t cell, const struct machine *machine,
                       const struct outcome *outcome);
/* Gives the error a hint: what would reach this factor. */
void proof_advise(const struct plan *plan, size_t axis, struct error *err);
