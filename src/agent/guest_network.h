/* A guest's network interfaces. */
#pragma once

#include "base/error.h"

/* Loopback, and with `outward` QEMU's user-mode network. Only for a guest's first process. */
bool guest_network_raise(bool outward, struct error *err);
