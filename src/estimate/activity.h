/* What a workload did, before any price is put on it. NaN is a count that could not be taken. */
#pragma once

#include "agent/observe/usage.h"
#include "base/warnings.h"
#include "estimate/range.h"

/* Counting is timed in a tight loop. With cold caches it costs more, and timings wander. */
#define COUNTING_AT_LEAST 0.8
#define COUNTING_AT_MOST 2.0
/* What counting another event costs, as a part of what counting a system call does. */
#define COUNTING_OTHER_EVENT 0.4

struct activity {
    double wall_s;
    struct interval cpu_s; /* as it would be with nobody counting */
    double system_s;       /* these three are parts of it */
    double guest_s;
    double opted_in_s[OPT_INS];
    struct interval calls;
    struct interval interrupts; /* its part of the machine's */
    double switches;
    double faults;
    double read_writes;
    double bytes;        /* that those moved */
    double returns;      /* in the kernel, by the CPU's own counter */
    double counting_s;   /* what counting added to a system call */
    json_t *by_number;   /* system calls, in proportion */
    json_t *events;      /* the counter's other events, by name */
    json_t *samples;     /* by kernel symbol */
    char *count_refusal; /* why `calls` is unknown, or NULL */
    char *sample_refusal;
    double windows;      /* 0: every call was counted */
    double counted_part; /* of the calls */
    struct warnings warnings;
};

/* With nothing counted yet. */
struct activity activity_none(void);
/* With the figures that /proc gives, and no others. */
struct activity activity_of_usage(const struct usage *usage, double wall_s);
/* From the agent's answers for one run that was counted, and one that was timed and sampled. */
struct activity activity_of_runs(const json_t *counted, const json_t *timed);
/* sum += weight * part */
void activity_add(struct activity *sum, const struct activity *part, double weight);
json_t *activity_to_json(const struct activity *activity);
/* What is missing, malformed or negative is left unknown. */
struct activity activity_from_json(const json_t *object);
void activity_clear(struct activity *activity);

/* Why something could not be observed, and what would help. `hint` may be "". */
char *activity_refusal(const char *cause, const char *hint);
/* A workload's part of the interrupts that the whole machine took while it was busy for so long. */
struct interval activity_interrupts(double interrupts, double cpu_s, double machine_cpu_s,
                                    double all_cpus_s);
/* CPU time less what counting added. It cannot fall below that of as many null calls. */
struct interval activity_less_counting(double cpu_s, double counting_s, double null_calls_s);
/*
 * Whether tasks ran that /proc and wait() never showed, as children do that nobody waits for.
 * `seen_s` is the CPU time by the counter or by samples, which miss no task.
 */
bool activity_missed_tasks(double cpu_s, double seen_s);

/* For the architecture that spectax was built for. NULL for a number that has no name. */
const char *syscall_name(long number);
