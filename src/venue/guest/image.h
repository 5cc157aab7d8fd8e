/* An x86 kernel image. The offsets are from the kernel's Documentation/arch/x86/boot.rst. */
#pragma once

#include "base/error.h"

/* Its `uname -r`. Fails for a file that is no x86-64 kernel. */
char *image_release(const char *path, struct error *err);
/*
 * A descriptor for QEMU's -kernel, or -1. A kernel with a PVH entry point is unpacked here once,
 * instead of by the emulated CPU in every boot, where that takes longer than the rest.
 */
int image_open_for_boot(const char *path, struct error *err);
