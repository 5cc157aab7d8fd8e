/* virtiofsd, for kernels without 9p. It has no read-only mode, so it gets a read-only view. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* It needs the daemon, root, and Linux 5.12 on the host. */
bool virtiofs_is_possible(void);
/* Returns QEMU's end of the connection, or -1. The daemon serves that one, and dies with spectax.
 */
int virtiofs_start(int log, pid_t *daemon, struct error *err);
