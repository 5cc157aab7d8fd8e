/* Downloads through the system's apt sources and keys, with lists and a cache of its own. */
#pragma once

#include "venue/guest/target.h"

/* The architecture of PACKAGE or PACKAGE:ARCH. NULL for what is no such name. */
const struct target *apt_target_of(const char *package, struct error *err);
/* Follows a metapackage to its kernel, and returns the path of the .deb below `work`. */
char *apt_download_kernel(const char *package, const char *work, struct error *err);
