/* The stacks of `run --profile`, in files for flame graph tools. */
#pragma once

#include "result/result.h"

/* One file for each cell beside the result, which it names on stderr. A failure is a warning. */
void folded_write(const struct result *result, const char *result_path);
