/* The steps of the guest venue that have a file of their own. */
#pragma once

#include "venue/guest/share.h"
#include "venue/guest/stage.h"
#include "venue/venue.h"

/* Chooses the guest settings that the user did not give. */

bool guest_probe(struct plan *plan, const struct site *site, bool dry_run,
                 const struct progress *progress, struct error *err);

/* The kernel that a guest boots when none is named. */

/* The running one, else the newest that is installed or cached, else a package to fetch. */
char *guest_default_kernel(const struct plan *plan, const char *running,
                           const struct progress *progress);

/* A guest's first files: the agent, its set-up, the modules, and host files that are not shared. */

/* A descriptor for QEMU's -initrd, or -1. The kernel's modules have been loaded. */
int initramfs_open(const struct plan *plan, const struct kernel *kernel, enum share share,
                   const struct stages *stages, struct error *err);
