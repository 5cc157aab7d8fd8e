/* Debian's kernel packages, unpacked into the cache. Nothing is installed, and no root is needed.
 */
#pragma once

#include "base/error.h"
#include "base/observer.h"
#include "base/strlist.h"

/* Adds the kernel images that the cache holds. */
void debian_list_cached(struct strlist *images);
/* NULL when it has not been fetched. */
char *debian_cached_image(const char *package);
/* Where the unpacked form of an image in the cache may be kept. NULL for any other image. */
char *debian_unpacked_image_path(const char *image);
/* Both return the image's path. A metapackage is followed to its kernel. */
char *debian_fetch(const char *package, const struct observer *observer, struct error *err);
char *debian_unpack(const char *deb_path, const struct observer *observer, struct error *err);
