/* The library that a level of the factor `allocator` preloads. */
#pragma once

#include "base/error.h"

/* Its real path, or "" for glibc's own. NULL when it is not there. */
char *allocator_find(const char *level, struct error *err);
