/* The speculation state of processes, from /proc. */
#pragma once

#include "base/error.h"
#include "machine/machine.h"

enum control {
    CONTROL_SSBD,
    CONTROL_IB, /* IBPB, and STIBP where the kernel leaves that to the task */
    CONTROL_COUNT,
};

extern const char *const process_control_names[CONTROL_COUNT];

/* Why a protection is on. */
struct cause {
    const char *name;
    bool forced;
    bool machine_wide;
    const char *explanation;
    const char *remedy;
};

struct process {
    long pid;
    char *name;
    bool filtered; /* by seccomp */
    bool stibp;
    size_t threads;
    /* Each thread has its own state. This is from the first thread that has it on, if any. */
    struct {
        char *raw;                 /* NULL where the kernel has no such line */
        const struct cause *cause; /* NULL unless it is on */
        size_t threads_on;
    } controls[CONTROL_COUNT];
};

struct processes {
    struct process *items;
    size_t count;
    size_t examined;
    size_t unreadable;
    size_t silent; /* the kernel has no line for one of their controls */
};

/* Whether the kernel turns the control on for every process that has a seccomp filter. */
bool process_seccomp_forces(const struct machine *machine, enum control control);
/* `pid` is a number or "self". */
bool process_read(const struct machine *machine, const char *pid, struct process *process,
                  struct error *err);
void process_clear(struct process *process);

/* Those with a protection on, by rising id. */
void processes_find_protected(const struct machine *machine, struct processes *found);
void processes_clear(struct processes *processes);
