/* The factors that spectax can switch: how to ask for each level, and how to prove it. */
#pragma once

#include <stdint.h>

#include "base/strlist.h"

/* From the least intrusive to the most. */
enum switch_kind {
    SWITCH_TASK = 1 << 0,
    SWITCH_KNOB = 1 << 1,
    SWITCH_GUEST = 1 << 2,
    SWITCH_REBOOT = 1 << 3,
    SWITCH_BOOT = SWITCH_GUEST | SWITCH_REBOOT,
};

enum proof {
    PROOF_PRCTL,         /* the child reads its own state back */
    PROOF_MECHANISM,     /* the mechanism of the factor's name runs, or does not */
    PROOF_VULNERABILITY, /* what runs against the vulnerability of the factor's name */
    PROOF_ANY,           /* some mechanism that no other factor forces runs, or none does */
    PROOF_SMT,           /* sibling threads are online, or are not */
    PROOF_EACH,          /* as PROOF_ANY, or one mechanism has stopped; see EACH_PREFIX */
    PROOF_KERNEL,        /* the venue checks the release that it booted */
    PROOF_GUEST_CPU,     /* QEMU refuses a model that it does not have */
    PROOF_CMDLINE,       /* the parameters appear in /proc/cmdline */
    PROOF_MAPS,          /* the memory map of the measured processes; the runner checks it */
};

struct level {
    const char *name;
    /* Boot parameters: "" is the kernel's default, and NULL means that none selects this level. */
    const char *boot;
    const char *boot_arm64;
    /* For a CPU on which the kernel turns STIBP on for all processes or for none; or NULL. */
    const char *boot_if_stibp_always_on;
    unsigned since;   /* 1000 * major + minor of the first Linux that knows the x86 parameters */
    const char *runs; /* the mechanism that proves it, if that is not the factor's own */
    /* The only workload that knows this level; it moves its threads on from `protects` itself. */
    const char *workload;
    bool protects;
    bool conditional;     /* the mechanism runs, but only for tasks that ask or for guests */
    bool knob_only;       /* a value of a RHEL 7 debugfs file or a FreeBSD sysctl */
    bool enable_protects; /* this prctl names the protection, not the speculation */
};

struct factor {
    const char *name;
    const char *title; /* for a mitigation that is not one mechanism; see catalog_title */
    const char *summary;
    unsigned switches;
    enum proof proof;
    const struct level *levels; /* ends with a NULL name */
    const char *const *usual;   /* the levels of a bare --vary; NULL: off and on */
    const char *needs;          /* what it takes to switch it, for a refusal */
    const char *guards; /* its vulnerability, where the mechanism of the same name serves another */
    const char *off_alone;     /* x86 parameters for `each`, where those of off would change more */
    const char *emulated_void; /* why a level that reads back means nothing under emulation */
    bool only_if_affected;     /* no parameter forces it on a CPU that does not need it */
    bool only_on_request;      /* it is not what a kernel does by default on most affected CPUs */
    bool needs_siblings;       /* it means nothing with one thread a core */
    bool is_group;             /* its levels switch many mechanisms on purpose */
    bool takes_paths;          /* an absolute path is a level too, and has no row */

    /* For PROOF_PRCTL. */
    bool fatal_with_smt;   /* the kernel kills a protected process that has a sibling thread */
    bool prctl_needs_word; /* no kernel has `prctl_word` as its default */
    int control;
    const char *status_field;     /* its line in /proc/PID/status, if it has one */
    const char *const *status_on; /* what that line says when protected */
    const char *prctl_word;       /* the parameter under which a process may choose */
    const char *emulated_cpu;     /* a QEMU model that accepts the prctl under emulation */
};

#define CATALOG_UNRET_REPLACED \
    "Safe RET has replaced the untrained return thunk, so the kernel's returns are the same with " \
    "unret off; turn safe-ret off too to measure unret"

/* The factors that are not in a mechanism's row. Each list ends with a NULL name. */
extern const struct factor catalog_process_factors[];
extern const struct factor catalog_other_factors[];

/* Counts through all factors, and gives NULL after them. */
const struct factor *catalog_factor_at(size_t index);
size_t catalog_factor_count(void);

/* NULL for a user's own name, and for a reserved one that has no switch. */
const struct factor *catalog_factor(const char *name);
/* A mitigation as a person would write it, such as "Safe RET". NULL for any other name. */
const char *catalog_title(const char *name);
/* NULL also for a level of free text: a path, a kernel, parameters, a set of attack vectors. */
const struct level *catalog_level(const struct factor *factor, const char *name);
/* Every name that cannot be a user's own. */
void catalog_reserved_names(struct strlist *names);
void catalog_switch_names(unsigned switches, struct strlist *names);

/* The value to give PR_SET_SPECULATION_CTRL. */
int64_t catalog_prctl_request(const struct level *level);
/* `state` is PR_GET_SPECULATION_CTRL's answer or -errno. NULL if the level holds, else why not. */
char *catalog_prctl_refusal(const struct factor *factor, const struct level *level, int64_t state);

/*
 * `--vary each` is one factor. Its levels are all-off, all-on, and no-NAME for each mechanism that
 * runs under all-on and has a switch.
 */
#define EACH_ALL_OFF "all-off"
#define EACH_ALL_ON "all-on"
#define EACH_PREFIX "no-"

/* The mechanism that a level turns off alone, or NULL. It points into `level`. */
const char *each_mechanism(const char *level);
/* The boot parameters that turn it off, or NULL if there are none. `arch` is an enum arch. */
const char *each_off_words(const char *mechanism, unsigned arch);
/* Every mechanism that has such parameters on some architecture, in the catalog's order. */
void each_list_mechanisms(struct strlist *names);
