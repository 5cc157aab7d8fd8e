/* A guest's first process: it builds the host's tree under a throw-away layer and becomes the user.
 */
#pragma once

#include "agent/protocol.h"
#include "base/error.h"

/* Words: "9p" or "virtiofs" for the share, if there is one, and "network". */
#define GUEST_OPTIONS_PATH "/options"
/* Where it leaves those lines of the kernel's log that prove a level. */
#define GUEST_LOG_PATH "/dev/.boot-log"
/* For klogctl. */
#define KERNEL_LOG_READ_ALL 3
#define KERNEL_LOG_BYTES (1 << 20)

/* Returns the link to spectax, or -1. Refuses to act unless it is PID 1 in spectax's initramfs. */
int guest_init(struct hello *hello, struct error *err);
