/* Debian's kernel packages, unpacked into the cache. This installs nothing and needs no root. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/strlist.h"
#include "venue/guest/target.h"

/* Ubuntu, and Debian since Linux 7, split a kernel into packages whose names start with these. */
extern const char *const debian_part_prefixes[];

/* Adds the kernel images that the cache holds. */
void debian_list_cached(struct strlist *images);
/* NULL when it has not been fetched. */
char *debian_cached_image(const char *package);
/* Where the unpacked form of an image in the cache may be kept. NULL for any other image. */
char *debian_unpacked_image_path(const char *image);
/* Both return the image's path. A metapackage is followed to its kernel. */
char *debian_fetch(const char *package, const struct progress *progress, struct error *err);
char *debian_unpack(const char *deb_path, const struct progress *progress, struct error *err);

/* Downloads through the system's apt sources and keys, with lists and a cache of its own. */

/* The architecture of PACKAGE[:ARCH][/SUITE]. NULL if the name is not valid. */
const struct target *apt_target_of(const char *package, struct error *err);
/* Follows a package to all parts of its kernel, and adds the paths of their files below `work`. */
bool apt_download_kernel(const char *package, const char *work, struct strlist *debs,
                         struct error *err);
