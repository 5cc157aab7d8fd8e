/* The run-time switches: where each knob is, what a level writes there, and what that moves. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The back end that finds, reads and writes a knob. */
enum knob_kind {
    KNOB_FILE,
    KNOB_CPUSET_CPUS,
    KNOB_CPUSET_TASKS,
    KNOB_SYSCTL,
};

enum knob_role {
    ROLE_SWITCH = 1 << 0,  /* a level writes it */
    ROLE_PROOF = 1 << 1,   /* is only read */
    ROLE_TUNING = 1 << 2,  /* --tune writes it */
    ROLE_DRAGGED = 1 << 3, /* moves with its leader, and does not come back by itself */
};

struct knob {
    const char *name;
    enum knob_kind kind;
    enum knob_role role;
    const char *place;   /* a pattern, unless it is a switch or a proof */
    const char *missing; /* who has this switch, for a machine that lacks it */
    const char *purpose; /* completes "it needs --change-system" */
    const char *leader;
    const char *tuned;
    const char *const *values_when_fixed; /* what it reads where it cannot be switched */
    const char *second_way_to_1;          /* to write where writing 1 does not give 1 */
    bool moves_cpus;                      /* takes CPUs offline and online */
    bool is_unverifiable;                 /* its value changes by itself */
};

/* How a factor reaches a level. */
struct knob_setting {
    const char *factor;
    const char *level;
    const char *knob;
    const char *value;
    const char *like;  /* on Linux, the boot parameter that leaves the same open */
    const char *proof; /* a second knob that must agree, or NULL */
    const char *proof_start;
    const char *feature; /* a third that must read 1, or NULL */
    bool is_knob_only;   /* no other switch has this level */
};

/* While `knob` is `value`, `other` cannot be `from`, and goes to `to`. */
struct knob_coupling {
    const char *knob;
    const char *value;
    const char *other;
    const char *from;
    const char *to;
};

/* A factor that FreeBSD can switch. */
struct freebsd_factor {
    const char *name;
    unsigned switches;
    const char *const *levels;
    const char *off; /* the line for loader.conf or sysctl.conf */
};

/* In the order in which they are written. Each table ends with a row of NULLs. */
extern const struct knob catalog_knobs[];
extern const struct knob_setting catalog_knob_settings[];
extern const struct knob_setting catalog_sysctl_settings[];
extern const struct knob_coupling catalog_knob_couplings[];

const struct knob *catalog_knob_named(const char *name);
/* NULL for a Linux-only factor. */
const struct freebsd_factor *catalog_freebsd_factor(const char *name);
