/* The user's own folders. */
#pragma once

#include "base/error.h"

/* Where results and downloads go. Neither is created here. NULL when there is no home. */
char *home_state_folder(struct error *err);
char *home_cache_folder(struct error *err);

/* "/home/me/x" as "~/x", so that a result does not carry the user's name, and back. */
char *home_abbreviate(const char *path);
char *home_expand(const char *path);
