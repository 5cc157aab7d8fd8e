/* A guest's first process: it builds the host's tree under a throw-away layer and becomes the user.
 */
#pragma once

#include "agent/protocol.h"
#include "base/error.h"

/* Returns the link to spectax, or -1. Refuses to act unless it is PID 1 in spectax's initramfs. */
int guest_init(struct hello *hello, struct error *err);
