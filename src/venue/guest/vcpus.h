/* A guest's CPUs among the host's. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/*
 * Gives each of QEMU's `count` CPU threads one of the CPUs that QEMU may use, a core's threads
 * before the next core. With too few of those they stay as they are.
 */
void vcpus_pin(pid_t qemu, size_t count);
/* How long QEMU's threads have waited for a CPU. */
double vcpus_waited_s(pid_t qemu);
