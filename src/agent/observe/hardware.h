/* The CPU's own counters for the next program that the caller starts, user and kernel apart. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "agent/observe/thunks.h"
#include "base/buffer.h"

#define HARDWARE_EVENTS 5
/* A hybrid Intel CPU has one for each type of core. */
#define HARDWARE_MOST_PMUS 3

struct hardware_event {
    const char *name;
    uint32_t type;
    uint64_t config;
};

extern const struct hardware_event hardware_events[HARDWARE_EVENTS];

struct hardware {
    const struct hardware_event *events;
    size_t pmu_count;
    int fds[HARDWARE_EVENTS][2][HARDWARE_MOST_PMUS];
};

/* This CPU's event for retired return instructions, or NULL where its code is not known. */
const struct hardware_event *hardware_return_event(void);

/* perf_event_open, closed on exec. */
int perf_open(struct perf_event_attr *attributes, pid_t thread, int cpu);

/* False, with nothing to close, when not even the first event can be counted. */
bool hardware_open(struct hardware *hardware, const struct hardware_event events[HARDWARE_EVENTS]);
/* Also closes it. A count that the kernel never scheduled is left out. */
void hardware_answer(struct hardware *hardware, struct buffer *answer);

/* Times in user space the instruction sequences that the kernel's mitigations are made of. */

#define TIMING_ROUNDS 41

/* The last TIMING_ROUNDS timings of the null call and of each thunk. */
struct timings {
    size_t rounds;
    long passes;
    double call_s[TIMING_ROUNDS];
    double thunk_s[THUNKS_VARIANTS][TIMING_ROUNDS];
};

/*
 * Adds a round, and returns its primitives_time_call. A machine's speed wanders, so rounds are best
 * spread over a watch.
 */
double primitives_time_round(struct timings *timings);
/*
 * Each as [lower quartile, mean of the middle half, upper quartile] in seconds, with the CPU and
 * its clock. `earlier` may be NULL.
 */
void primitives_answer(struct buffer *answer, const struct timings *earlier);
/* The seconds that the cheapest system call takes now, from a few short batches. */
double primitives_time_call(void);
