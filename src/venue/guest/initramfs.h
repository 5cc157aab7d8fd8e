/* A guest's first files: the agent, its set-up, the modules, and what no share brings. */
#pragma once

#include "venue/guest/share.h"
#include "venue/guest/stage.h"

/* A descriptor for QEMU's -initrd, or -1. The kernel's modules have been loaded. */
int initramfs_open(const struct plan *plan, const struct kernel *kernel, enum share share,
                   const struct stages *stages, struct error *err);
