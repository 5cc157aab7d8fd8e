/* Empties the page cache, so that a sample reads from disk. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* Of the files at and below these paths. One that is absent has nothing cached. */
void caches_drop_files(const struct strlist *paths);
/* Of the whole system, through its control file. Needs root, at least as the saved user. */
bool caches_drop_all(const char *control_path, struct error *err);
