/* A guest's init: it mounts the host's files under a temporary overlay and becomes the user. */
#pragma once

#include "agent/protocol.h"
#include "base/error.h"

/* Where it leaves those lines of the kernel's log that prove a level. */
#define GUEST_LOG_PATH "/dev/.boot-log"
/* For klogctl. */
#define KERNEL_LOG_READ_ALL 3
#define KERNEL_LOG_BYTES (1 << 20)

/* Returns the link to spectax, or -1. Refuses to act unless it is PID 1 in spectax's initramfs. */
int guest_init(struct hello *hello, struct error *err);

/* A guest's network interfaces. */

/* Loopback, and with `outward` QEMU's user-mode network. Only for a guest's first process. */
bool guest_network_raise(bool outward, struct error *err);
