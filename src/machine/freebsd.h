/* A FreeBSD machine, from its sysctls. */
#pragma once

#include "machine/machine.h"

void freebsd_take_snapshot(struct snapshot *snapshot);
bool freebsd_is_in(const struct snapshot *snapshot);
void freebsd_describe(const struct snapshot *snapshot, struct machine *machine);
