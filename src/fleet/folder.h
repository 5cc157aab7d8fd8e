/* Reads a folder in which each file or subfolder is named after a host. */
#pragma once

#include "fleet/fleet.h"

/* The fleet, merged. It fails only when the folder cannot be listed, or holds no host. */
struct fleet *fleet_open(const char *folder, struct error *err);
