/* The mechanisms that cost time, such as PTI. One may serve several vulnerabilities. */
#pragma once

#include "catalog/vectors.h"

enum arch {
    ARCH_X86 = 1 << 0,
    ARCH_ARM64 = 1 << 1,
    ARCH_OTHER = 1 << 2,
    ARCH_ANY = ARCH_X86 | ARCH_ARM64 | ARCH_OTHER,
};

/* The events that a mechanism makes slower. */
enum event {
    EVENT_SYSCALL = 1 << 0,
    EVENT_INTERRUPT = 1 << 1,
    EVENT_FAULT = 1 << 2,
    EVENT_CONTEXT_SWITCH = 1 << 3,
    EVENT_PROCESS_SWITCH = 1 << 4, /* a context switch to another address space */
    EVENT_RETURN = 1 << 5,         /* the kernel's function returns */
    EVENT_BRANCH = 1 << 6,         /* the kernel's indirect branches */

    EVENT_KERNEL_ENTRY = EVENT_SYSCALL | EVENT_INTERRUPT | EVENT_FAULT,
    EVENT_COUNTED = EVENT_KERNEL_ENTRY | EVENT_CONTEXT_SWITCH | EVENT_PROCESS_SWITCH,
};

/* The operations for which estimate/published.c has cycle counts. */
enum primitive {
    PRIMITIVE_SYSCALL, /* the instructions that enter and leave the kernel */
    PRIMITIVE_CR3_SWAP,
    PRIMITIVE_VERW,
    PRIMITIVE_IBPB,
    PRIMITIVE_RSB_FILL,
    PRIMITIVE_RETPOLINE,
    PRIMITIVE_IBRS_ENTRY,
    PRIMITIVE_EIBRS_ENTRY,
    PRIMITIVES,
};

/* The code that a mechanism puts in place of the kernel's returns or indirect branches. */
struct thunk {
    const char *timed_as;           /* the agent's name for the same code in user space */
    const char *const *replaced_by; /* the mechanisms whose own thunk is used instead if they run */
};

/* How to switch something. A member is NULL where there is no such way. */
struct switches {
    const char *x86;
    const char *arm64;
    const char *other;
    const char *run_time;
    const char *takes_along; /* what else the switch moves */
    const char *x86_off; /* for a vulnerability: the boot parameter that turns its mitigation off */
    const char *arm64_off;
};

/* Where a mechanism can be seen while a warning in the text of spectre_v2 replaces its fields. */
enum visibility {
    VISIBLE_ALWAYS,
    VISIBLE_IN_LOG,
    VISIBLE_NOWHERE,
};

struct mechanism {
    const char *name;
    const char *title; /* as a person would write it: "Safe RET" */
    const char *summary;
    const char *const *aliases;
    const char *const *serves; /* its main vulnerability first */
    unsigned arch;
    unsigned vectors; /* that it guards against its main vulnerability */
    enum visibility visibility;
    const char *pays;
    struct switches switches;
    const char *cheaper;
    const struct factor *factor; /* how --vary switches it, if it has boot parameters of its own */
    const char *process_factor;  /* the factor by which a process asks for it, or NULL */

    /* For `estimate`. A mechanism that taxes counted events can be priced by `calibrate`. */
    unsigned taxes;             /* of enum event; 0 if no count shows its cost */
    bool is_hardware_setting;   /* it is set once, and runs no code for each event */
    bool flushes;               /* a cache or the TLB, which the program must then fill again */
    const char *slows_only;     /* the rare kind of code that pays for it, or NULL */
    const char *const *symbols; /* glob patterns for its kernel functions or thunks, or NULL */
    const char *timed_as; /* the agent's name for the same instructions in user space, or NULL */
    struct thunk return_thunk;
    struct thunk branch_thunk;
    struct {
        enum primitive primitive;
        unsigned per_event;       /* 0: there is no published figure */
        double of_kernel_time[3]; /* the lowest, typical and highest share in benchmarks */
        double of_user_time[3];
    } published;
};

extern const struct mechanism catalog_mechanisms[];
extern const size_t catalog_mechanism_count;
/* Turning SMT off is explained like a mechanism, but is never listed as running. */
extern const struct mechanism catalog_smt;

const struct mechanism *catalog_mechanism(const char *name);
/* For `uname -m`'s answer. 0 when it is none. */
unsigned catalog_arch(const char *name);
