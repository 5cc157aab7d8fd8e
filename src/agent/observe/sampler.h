/* Samples where tasks are running, with perf events, and hands over the kernel's raw records. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "agent/observe/texts.h"
#include "agent/observe/tracker.h"

/* Every sample has an address, ids and a time, and then a call chain where one was asked for. */
struct sampler {
    int64_t per_s;
    bool with_chains; /* also records forks, names and mappings, and prefers the cycle counter */
    bool with_names;  /* also records forks and names */

    bool by_cycles;
    bool sees_kernel;
    int *fds;
    size_t fd_count;
    struct ring *rings; /* one for each CPU */
    size_t ring_count;
    struct buffer records;
    size_t dropped_bytes;
};

/* The kernel's records, as a sampler asks for them. All but samples end with the time. */
struct sampler_record {
    struct perf_event_header header;
    union {
        struct {
            uint64_t address;
            uint32_t pid, thread;
            uint64_t time, depth, chain[];
        } sample;
        struct {
            uint32_t pid, thread;
            uint64_t start, length, offset;
            char path[];
        } mapped;
        struct {
            uint32_t pid, thread;
            char name[];
        } named;
        struct {
            uint32_t pid, parent;
        } forked;
        struct {
            uint64_t id, count;
        } lost;
    };
};

static inline bool sampler_is_in_kernel(const struct sampler_record *record)
{
    return (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
}

/* Every CPU, whoever runs there. `filter` is a BPF program that chooses among the samples, or -1.
 */
bool sampler_open_filtered(struct sampler *sampler, int filter, struct error *err);
/* The tracker's members and all that they start; under TRACK_BELOW, what the caller starts too. */
bool sampler_open_following(struct sampler *sampler, const struct tracker *tracker,
                            struct error *err);
void sampler_enable(const struct sampler *sampler, bool enabled);
/* Waits until a ring is half full, the time is up or `wake_fd` is readable: false for the last. */
bool sampler_wait(const struct sampler *sampler, int wake_fd, int timeout_ms);
/* Moves what the rings hold to `records`. */
void sampler_drain(struct sampler *sampler);
/* Empties `records`, in the order of their times. */
void sampler_replay(struct sampler *sampler,
                    void (*take)(void *context, const struct sampler_record *record),
                    void *context);
void sampler_clear(struct sampler *sampler);
