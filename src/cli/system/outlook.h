/* What a campaign will do to the machine: its reboots, their time, and what is exposed meanwhile.
 */
#pragma once

#include "plan/plan.h"

/* On stderr. Does nothing without --reboot. */
void outlook_show(const struct plan *plan);
json_t *outlook_to_json(const struct plan *plan);
