/* How a guest gets the host's files. */
#pragma once

#include <sys/types.h>

#include "agent/protocol.h"
#include "venue/guest/kernel.h"

/* The best method that all of the kernels support, so that it never differs between them. */
enum share share_choose(const struct plan *plan, const struct kernels *kernels);
/* Adds the programs that the plan starts by name, in one cell. */
void share_list_programs(const struct plan *plan, size_t cell, struct strlist *paths);
/* Adds the files for SHARE_COPIES. */
void share_list_copies(const struct plan *plan, struct strlist *paths);

/* virtiofsd, for kernels without 9p. It has no read-only mode, so it gets a read-only view. */

/* It needs the daemon, root, and Linux 5.12 on the host. */
bool virtiofs_is_possible(void);
/* Returns QEMU's end of the daemon's only connection, or -1. The daemon dies with spectax. */
int virtiofs_start(int log, pid_t *daemon, struct error *err);
