/* The factors that spectax can switch: how to ask for each level, and how to prove it. */
#pragma once

#include <stdint.h>

#include "base/strlist.h"

enum switch_kind {
    SWITCH_TASK = 1 << 0,
    SWITCH_GUEST = 1 << 1,
};

enum proof {
    PROOF_PRCTL,     /* the child reads its own state back */
    PROOF_MECHANISM, /* the mechanism of the factor's name runs, or does not */
    PROOF_ANY,       /* some mechanism that no other factor forces runs, or none does */
    PROOF_MAPS,      /* the memory map of the measured processes; the runner checks it */
};

struct level {
    const char *name;
    bool protects;
    const char *boot; /* words for the boot line */
    /* The only workload that knows this level; it moves its threads on from `protects` itself. */
    const char *workload;
};

struct factor {
    const char *name;
    const char *summary;
    unsigned switches;
    enum proof proof;
    const struct level *levels; /* ends with a NULL name */
    const char *const *usual;   /* the levels of a bare --vary; NULL: off and on */
    bool takes_paths;           /* an absolute path is a level too, and has no row */

    /* For PROOF_PRCTL. */
    int control;
    const char *status_field;     /* its line in /proc/PID/status */
    const char *const *status_on; /* what that line says when protected */
    const char *boot_parameter;   /* the one that must be =prctl */
    const char *emulated_cpu;     /* a QEMU model that accepts the prctl under emulation */
};

extern const struct factor catalog_factors[];
extern const size_t catalog_factor_count;

/* NULL for a user's own name, and for a reserved one that has no switch. */
const struct factor *catalog_factor(const char *name);
const struct level *catalog_level(const struct factor *factor, const char *name);
/* Every name that cannot be a user's own. */
void catalog_reserved_names(struct strlist *names);
void catalog_switch_names(unsigned switches, struct strlist *names);

/* The value to give PR_SET_SPECULATION_CTRL. */
int64_t catalog_prctl_request(const struct level *level);
/* Given PR_GET_SPECULATION_CTRL's answer or -errno: NULL if the level holds, else why it does not.
 */
char *catalog_prctl_refusal(const struct factor *factor, const struct level *level, int64_t state);

/* The words of a boot line that bear on mitigations. */
char *catalog_filter_boot_line(const char *line);
