/* The kernels that are installed on this machine, by their release as `uname -r` gives it. */
#pragma once

#include "base/error.h"

/* For a release or an image's path; with NULL or "", the running one. */
char *installed_release(const char *name);
/* Whether a path, as a boot loader has it, is that release's image. */
bool installed_is_image(const char *release, const char *path);
/* Paths under /boot, or NULL. */
char *installed_image(const char *release);
char *installed_initrd(const char *release);
/* A release in /boot that sorts after the running one, or NULL. */
char *installed_newer(void);
/* Fails with the releases that there are. `where` completes "is not installed ...". */
bool installed_refuse(const char *release, const char *where, struct error *err);
