/* Numbers from other programs' files, on their way into a result. */
#pragma once

#include "import/dataset.h"

/* Tells the kind of the file from its text. Errors do not name the file. */
bool import_add(struct dataset *dataset, const struct import_options *options,
                const struct import_source *source, struct error *err);
