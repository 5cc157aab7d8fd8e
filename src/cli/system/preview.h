/* What a study will do to the machine: its reboots, their time, and what is exposed meanwhile. */
#pragma once

#include "plan/plan.h"

/* On stderr. Says nothing of a study that changes only spectax's own children or guests. */
void preview_show(const struct plan *plan, const struct site *site);
/* The same for a campaign that this machine cannot run. */
void preview_show_refused(const struct plan *plan, const struct site *site);
/* The `campaign` object, or NULL for a study that does not reboot. */
json_t *preview_to_json(const struct plan *plan, const struct site *site);

/* What a study exposes on the whole machine while it runs, for the user to agree to. */

struct exposed {
    struct strlist names; /* the vulnerabilities that are closed now, and that some cell opens */
    struct strlist lines; /* "pti=off: meltdown", for each level under which something is open */
};

/* Both are empty where only spectax's own children or guests are switched. */
void exposed_list(const struct plan *plan, const struct site *site, struct exposed *exposed);
void exposed_clear(struct exposed *exposed);
