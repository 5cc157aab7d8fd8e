/* Gives a result another baseline. */
#pragma once

#include "result/result.h"

/* `levels` is "pti=on,ibrs=off". Each becomes its factor's first, and the cells are renumbered. */
bool result_rebase(struct result *result, const char *levels, struct error *err);
