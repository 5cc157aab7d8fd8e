/* One for each kind of file. The source's labels are in place already. */
#pragma once

#include "import/dataset.h"

bool import_csv(struct dataset *dataset, const struct import_options *options, const char *text,
                struct error *err);
bool import_hyperfine(struct dataset *dataset, const char *text, struct error *err);
