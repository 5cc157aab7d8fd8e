/* Proofs of the levels that a boot line reaches. A refusal is the reason, or NULL if the level
 * holds. */
#pragma once

#include "machine/machine.h"
#include "plan/plan.h"

/* machine_describe, and what only the kernel's log tells. */
void boot_proof_describe(const struct snapshot *snapshot, struct machine *machine);

char *boot_proof_of_state(const struct plan *plan, size_t cell, size_t axis,
                          const struct machine *machine);
char *boot_proof_of_words(const struct factor *factor, const char *level,
                          const struct snapshot *snapshot);
/* Why a level that holds may still mean nothing, or NULL. */
char *boot_proof_warning(const struct plan *plan, const struct factor *factor, const char *level,
                         const struct snapshot *snapshot);
json_t *boot_proof_evidence(const struct machine *machine);
