/* Entries of the Boot Loader Specification, which systemd-boot and some builds of GRUB read. */
#pragma once

#include "base/strlist.h"

/* The text of the entry in `folder` that boots this release, or NULL. Skips the file `ignored`. */
char *bls_find(const char *folder, const char *release, const char *ignored);
/* Adds the value of each line with this key. */
void bls_values(const char *entry, const char *key, struct strlist *values);
