/* Finds a CSV file's separator and its row of column names, below any title. */
#pragma once

#include "import/options.h"
#include "import/records.h"

/* Leaves `records` at that row. */
bool header_find(const char *text, const struct import_options *options, struct records *records,
                 struct error *err);
