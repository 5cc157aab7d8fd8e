/* The kernels that are installed on this machine, by their release as `uname -r` gives it. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* For a release or an image's path; with NULL or "", the running one. */
char *kernels_release(const char *name);
/* Whether a path, as a boot loader has it, is that release's image. */
bool kernels_is_image(const char *release, const char *path);
/* Paths under /boot, or NULL. */
char *kernels_image(const char *release);
char *kernels_initrd(const char *release);
/* A release in /boot that sorts after the running one, or NULL. */
char *kernels_newer(void);
/* Fails, and lists the installed releases. `where` completes "is not installed ...". */
bool kernels_refuse(const char *release, const char *where, struct error *err);

/* Entries of the Boot Loader Specification, which systemd-boot and some builds of GRUB read. */

/* The text of the entry that boots this release, or NULL. Skips the file `ignored`. */
char *bls_find(const char *directory, const char *release, const char *ignored);
/* The release that the entry's image says it is, or NULL. */
char *bls_image_release(const char *directory, const char *entry);
/* The value of each line with this key. */
struct strlist bls_values(const char *entry, const char *key);
