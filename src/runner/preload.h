/* Proves the factor `allocator` from what the agent found in the memory maps. */
#pragma once

#include "runner/proof.h"

/* Whether the cell's allocator is there to be loaded. True, like the next, without the factor. */
bool preload_is_installed(const struct plan *plan, size_t cell, struct refusal *refusal);
/* Every process of a server must have it; of a command, the first. */
bool preload_reached(const struct plan *plan, size_t cell, const struct outcome *outcome,
                     struct refusal *refusal);
/* Why some process was seen without it, or NULL. */
char *preload_find_exception(const struct plan *plan, size_t cell, const struct outcome *outcome);
void preload_add_evidence(const struct outcome *outcome, json_t *evidence);
