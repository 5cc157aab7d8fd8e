/* Sets the knobs within a boot, and checks around each sample that they still hold. */
#pragma once

#include "runner/visit.h"

/* Whether the run changes knobs, and so needs the lock and the journal. */
bool knobs_are_needed(const struct plan *plan);
/* Sets visit->knob_hold, where the plan needs one. */
bool knobs_open(struct visit *visit, struct error *err);
/* Puts the machine back. Returns `done` unless that fails, which outranks any other error. */
bool knobs_close(struct visit *visit, bool done, struct error *err);
/* Where the setting is not reached, the group's cells are skipped. */
bool knobs_enter(struct visit *visit, const struct cell_group *group, struct error *err);

/* These do nothing where no knobs are held. Before a sample: sets again whatever has changed. */
bool knobs_keep(struct visit *visit, struct error *err);
/* After a sample: fails if something has moved, which voids it. */
bool knobs_have_held(struct visit *visit, struct error *err);
/* After a sample failed: whether it was void and may be taken again. Then `err` is cleared. */
bool knobs_allow_retake(struct visit *visit, size_t voided_before, struct error *err);
void knobs_add_evidence(const struct visit *visit, json_t *evidence);
