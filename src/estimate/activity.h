/* What a workload did, before any price is put on it. NaN is a count that could not be taken. */
#pragma once

#include "base/warnings.h"
#include "estimate/range.h"

/* Counting is timed in a tight loop. With cold caches it costs more, and timings wander. */
#define COUNTING_AT_LEAST 0.8
#define COUNTING_AT_MOST 2.0

struct activity {
    double wall_s;
    struct interval cpu_s; /* as it would be with nobody counting */
    struct interval calls;
    struct interval interrupts; /* its part of the machine's */
    double switches;
    double faults;
    double read_writes;
    double call_s;     /* the cheapest system call, here and now */
    double counting_s; /* what counting added to it */
    json_t *by_number; /* system calls, in proportion */
    json_t *samples;   /* by kernel symbol */
    json_t *primitives;
    char *count_refusal; /* why `calls` is unknown, or NULL */
    char *sample_refusal;
    size_t windows;      /* 0: every call was counted */
    double counted_part; /* of the calls */
    struct warnings warnings;
};

/* With nothing counted yet. */
struct activity activity_none(void);
/* From the agent's answers for one run that was counted, and one that was timed and sampled. */
struct activity activity_of_runs(const json_t *counted, const json_t *timed);
/* sum += weight * part */
void activity_add(struct activity *sum, const struct activity *part, double weight);
void activity_clear(struct activity *activity);

/* Why something could not be observed, and what would help. `hint` may be "". */
char *activity_refusal(const char *cause, const char *hint);
/* Takes in the "samples" of an answer, or why there are none. */
void activity_add_samples(struct activity *activity, const json_t *answer);
/* A workload's part of the interrupts that the whole machine took while it was busy for so long. */
struct interval activity_interrupts(double interrupts, double cpu_s, double machine_cpu_s,
                                    double all_cpus_s);
/* CPU time less what counting added. It cannot fall below that of as many null calls. */
struct interval activity_less_counting(double cpu_s, double counting_s, double null_calls_s);

/* For the architecture that spectax was built for. NULL for a number that has no name. */
const char *syscall_name(long number);
