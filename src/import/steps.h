/* The steps from the last file to a plan, for use inside import/. */
#pragma once

#include "import/dataset.h"

/* Decides whether several files without labels are compared or pooled, and says so. */
bool files_settle(struct dataset *dataset, const struct import_options *options, struct error *err);

/* Drops, with a warning, each block that lacks a cell, and sorts the other rows by block. */
bool pairing_keep_whole_blocks(struct dataset *dataset, const struct plan *plan, struct error *err);

/* Warns of signs that a file was read as written, but not as it was meant. */
void doubts_list(const struct dataset *dataset, const struct plan *plan, struct warnings *warnings);
