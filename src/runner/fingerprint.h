/* Tells whether a resumed run would measure other programs, or on other CPUs, than before. */
#pragma once

#include "result/writer.h"

/*
 * Call it once the programs exist, which is after any --setup. A difference is a usage error,
 * unless the writer accepts changes.
 */
bool fingerprint_check(struct writer *writer, struct error *err);
/* The same refusal or warning, for a difference that the caller found. */
bool fingerprint_note_change(struct writer *writer, const char *change, struct error *err);

/* What stat says of each program that the command or the server names, before the first sample. */
json_t *fingerprint_stamps(const struct plan *plan);
/* After a block: records the programs, but for those that the workload itself has rewritten. */
bool fingerprint_record(json_t *stamps, struct writer *writer, struct error *err);
