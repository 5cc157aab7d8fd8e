/* A block counts only where it has every cell of its parameter values. */
#pragma once

#include "import/dataset.h"

/* Drops the other rows with a warning, and leaves the rest in the order of their blocks. */
bool pairing_keep_whole_blocks(struct dataset *dataset, const struct plan *plan, struct error *err);
