/*
 * How often a workload made the kernel do each thing that a mitigation slows. What was not counted
 * is inferred from its time in the kernel. No I/O. docs/estimate.md has the reasons.
 */
#pragma once

#include "estimate/activity.h"

/* The best first. */
enum returns_source {
    RETURNS_BY_HARDWARE,
    RETURNS_BY_EVENTS,
    RETURNS_BY_PROFILE,
    RETURNS_BY_SYSTEM_TIME,
};

struct kernel_work {
    struct interval cpu_s;
    struct interval kernel_part; /* of the CPU time */
    double bulk_part;            /* of the CPU time: the kernel copies or clears memory */
    struct interval calls;
    bool has_guessed_calls;
    struct interval interrupts;
    struct interval switches;
    struct interval process_switches;
    double faults;
    struct interval returns;
    struct interval branches; /* indirect ones */
    enum returns_source returns_source;
    bool has_odd_counter; /* the CPU's count of returns was too far from the table's to be used */
};

/* What the inference needs to know of the machine. */
struct kernel_pace {
    double null_call_s;
    double return_s; /* what the active thunks add to each */
    double branch_s;
    bool is_emulated;        /* so that time says nothing about counts */
    bool has_syscall_names;  /* the numbers are those of spectax's own architecture */
    bool lacks_static_calls; /* Linux before 6.12, whose security hooks are indirect calls */
    bool has_retpolines;     /* each of which the CPU counts as a return */
};

struct kernel_work kernel_work_of(const struct activity *activity, const struct kernel_pace *pace);

/* The kernel's return instructions and indirect branches for one operation. */
struct operation_work {
    const char *name;
    double returns;
    double branches;
};

/* The row of a system call, which may be NULL for one that has no name. */
const struct operation_work *kernel_work_of_call(const char *name);

/*
 * Both end with a NULL name, and bench/return-table writes them. The first has system calls. Its
 * row "other" serves for a call that has none. The second has the counter's events, "faults", and
 * "kibibytes" that were read or written; a system call's row leaves out the events that it causes.
 */
extern const struct operation_work return_table_calls[];
extern const struct operation_work return_table_events[];
