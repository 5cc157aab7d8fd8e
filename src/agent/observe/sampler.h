/* Samples where tasks are running, with perf events, and hands over the kernel's raw records. */
#pragma once

#include <stdint.h>

#include "agent/observe/tracker.h"

#define SAMPLER_NEEDS \
    "Profiling needs root (sudo), or CAP_PERFMON and CAP_SYSLOG, or kernel.perf_event_paranoid=1 " \
    "with kernel.kptr_restrict=0"

/* Every sample has an address, ids and a time, and then a call chain where one was asked for. */
struct sampler {
    int64_t per_s;
    bool with_chains; /* also records forks, names and mappings, and prefers the cycle counter */

    bool by_cycles;
    bool sees_kernel;
    int *fds;
    size_t fd_count;
    struct ring *rings; /* one for each CPU */
    size_t ring_count;
    struct buffer records;
    size_t dropped_bytes;
};

/* Every CPU, whoever runs there. `filter` is a BPF program that chooses among the samples. */
bool sampler_open_filtered(struct sampler *sampler, int filter, struct error *err);
/* The tracker's members and all that they start; under TRACK_BELOW, what the caller starts too. */
bool sampler_open_following(struct sampler *sampler, const struct tracker *tracker,
                            struct error *err);
void sampler_enable(const struct sampler *sampler, bool enabled);
/* Waits until a ring is half full or `wake_fd` is readable. Returns false for the latter. */
bool sampler_wait(const struct sampler *sampler, int wake_fd);
/* Moves what the rings hold to `records`. */
void sampler_drain(struct sampler *sampler);
void sampler_clear(struct sampler *sampler);
