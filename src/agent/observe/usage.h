/* What a process or the whole machine has used, from /proc. Reading it needs no privilege. */
#pragma once

#include "base/pids.h"
#include <stdbool.h>
#include <sys/types.h>

#include "base/buffer.h"

/* The mitigations that a process can turn on for itself. */
enum opt_in {
    OPT_IN_SSBD,
    OPT_IN_IB,
    OPT_INS,
};

/* NaN where a figure cannot be read. */
struct usage {
    double cpu_s;
    double system_s; /* the kernel divides the CPU time by where its timer ticks land */
    double guest_s;  /* spent running a virtual machine */
    double faults;
    double read_writes; /* read and write calls of every kind */
    double bytes;       /* that those calls moved */
    double switches;    /* of the threads that were alive at a scan */
    double opted_in_s[OPT_INS];
};

struct machine_usage {
    struct usage usage;
    double interrupts;
    double stolen_s; /* by a hypervisor; it is no part of cpu_s */
};

double usage_seconds_of_ticks(double ticks);
/* To the nanosecond, where /proc has hundredths of a second. NaN for a process that is gone. */
double usage_read_cpu_s(pid_t pid);
double usage_read_switches(pid_t pid);
/* Sets `read_writes` and `bytes`. `task` is a directory's name under /proc. */
void usage_read_io(const char *task, struct usage *usage);
/* The part of a process's threads that has each mitigation on by its own choice. */
void usage_read_opt_ins(pid_t pid, bool first_thread_only, double parts[OPT_INS]);

/* Of the children that the caller has waited for. */
struct usage usage_of_reaped(void);
/* Since boot. */
struct machine_usage usage_of_machine(void);
struct machine_usage usage_of_machine_since(const struct machine_usage *before);
/* sum += weight * term */
void usage_add(struct usage *sum, const struct usage *term, double weight);
void usage_answer(const struct usage *usage, struct buffer *answer);
