/* What is done in the venue before a sample, outside its time. */
#pragma once

#include "runner/visit.h"

/* Whether the plan has any, so that samples cannot run back to back. */
bool errands_are_needed(const struct plan *plan);
bool errands_write_files(struct visit *visit, size_t cell, struct error *err);
/* The files unless a server has them, then --prepare, then --drop-caches. */
bool errands_run(struct visit *visit, size_t cell, const struct job *sample, struct error *err);
