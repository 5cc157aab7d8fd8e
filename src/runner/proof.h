/* Asks each axis's switch whether a cell's levels hold, and skips the cells where they cannot. */
#pragma once

#include "plan/boots.h"
#include "result/writer.h"

/*
 * The axis whose level was not read back, or NOT_FOUND. The caller fills in what `seen` saw, and
 * this adds what follows from the plan. Zero-initialise `evidence`.
 */
size_t proof_find_unreached(const struct plan *plan, size_t cell, struct readback seen,
                            struct evidence *evidence);
/* "pti=on cannot be set: WHY", or with `axis` NOT_FOUND only the reason. */
char *proof_describe_refusal(const struct plan *plan, size_t cell, size_t axis, const char *why);

/* Whether every factor keeps two levels, and every parameter one, without this group too. */
bool proof_leaves_enough(const struct result *result, const struct cell_group *without);
/*
 * Records that these cells cannot be reached. `axis` is at fault, unless it is NOT_FOUND, and then
 * `site` may be NULL. Fails once a block is complete, and with ERROR_UNAVAILABLE when a factor has
 * fewer than two levels left.
 */
bool proof_skip_group(struct writer *writer, const struct site *site,
                      const struct cell_group *group, size_t axis, const char *reason,
                      struct error *err);
/* The same for one cell. */
bool proof_skip(struct writer *writer, const struct site *site, size_t cell, size_t axis,
                const char *reason, struct error *err);
/* Skips each cell that a switch refuses without trying. */
bool proof_skip_refused(struct writer *writer, const struct site *site, struct error *err);
