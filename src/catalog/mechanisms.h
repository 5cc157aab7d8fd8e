/* What the kernel's words in /sys/devices/system/cpu/vulnerabilities mean. */
#pragma once

#include "base/strlist.h"

enum state {
    STATE_NOT_AFFECTED,
    STATE_MITIGATED,
    STATE_VULNERABLE,
    STATE_UNKNOWN,
};

/* Indexed by enum state, and ends with NULL. */
extern const char *const catalog_state_names[];

enum state catalog_state(const char *raw);
/* Adds the parts of the text that say what a mitigation leaves exposed. */
void catalog_exposures(const char *raw, struct strlist *exposures);

struct mechanism {
    const char *name;
    const char *summary;
};

extern const struct mechanism catalog_mechanisms[];
extern const size_t catalog_mechanism_count;

const struct mechanism *catalog_mechanism(const char *name);

/* Adds the mechanisms that a vulnerability's text names: those that every process pays, and the
 * rest. */
void catalog_mechanisms_in(const char *vulnerability, const char *raw, struct strlist *always,
                           struct strlist *conditional);
