/* What about this machine bears on a measurement. Nothing here waits or samples. */
#pragma once

#include "machine/machine.h"

/* An object of checks, each {"value", "level", "note"}. A level is "fine", "note" (worth knowing)
 * or "spoils". A check that the kernel gives no facts for is left out. */
json_t *hygiene_survey(const struct machine *machine);
