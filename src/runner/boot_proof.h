/* Proofs of the levels that a boot line reaches. A refusal is the reason, or NULL if the level
 * holds. */
#pragma once

#include "machine/machine.h"
#include "plan/plan.h"

char *boot_proof_of_state(const struct plan *plan, size_t cell, size_t axis,
                          const struct machine *machine);
char *boot_proof_of_words(const struct factor *factor, const char *level,
                          const struct snapshot *snapshot);
/* Why a level that holds may still mean nothing, or NULL. */
char *boot_proof_warning(const struct plan *plan, const struct factor *factor, const char *level,
                         const struct snapshot *snapshot);
json_t *boot_proof_evidence(const struct machine *machine);
