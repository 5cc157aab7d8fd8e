/* What a debugfs file or a sysctl says of a machine. */
#pragma once

#include "machine/machine.h"

/* `knob` is one that catalog_knob knows. The kernel's own words, where there are any, win. */
void machine_add_knob(struct machine *machine, const char *knob, const char *value);
