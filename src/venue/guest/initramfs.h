/* A guest's first file system: the agent, its modules, and whom to become. */
#pragma once

#include "venue/guest/modules.h"
#include "venue/guest/stage.h"

/* A descriptor for QEMU's -initrd, or -1. */
int initramfs_open(const struct modules *modules, const struct stages *stages, struct error *err);
