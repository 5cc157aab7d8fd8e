#include "agent/observe/sampler.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/observe/hardware.h"
#include "base/clock.h"
#include "base/file.h"

/* Within what the kernel lets any user lock for each CPU. */
#define CHAIN_RING_BYTES ((size_t)256 << 10)
#define PLAIN_RING_BYTES ((size_t)64 << 10)
#define MOST_RECORD_BYTES ((size_t)128 << 20)
#define DEEPEST_CHAIN 64

struct ring {
    int fd;
    struct perf_event_mmap_page *page; /* NULL: the CPU is offline */
};

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t ring_bytes(const struct sampler *sampler)
{
    return sampler->with_chains || sampler->with_names ? CHAIN_RING_BYTES : PLAIN_RING_BYTES;
}

static int open_event(const struct sampler *sampler, pid_t thread, int cpu)
{
    bool chains = sampler->with_chains;
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)(NS_PER_S / sampler->per_s),
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                       (chains ? PERF_SAMPLE_CALLCHAIN : 0U),
        .disabled = true,
        .inherit = thread >= 0,
        .exclude_kernel = !sampler->sees_kernel,
        .exclude_hv = true,
        .exclude_idle = thread < 0,
        .mmap = chains,
        .comm = chains || sampler->with_names,
        .task = chains || sampler->with_names,
        .sample_id_all = true,
        .watermark = true,
        .wakeup_watermark = (uint32_t)ring_bytes(sampler) / 2,
        .sample_max_stack = chains ? DEEPEST_CHAIN : 0,
    };

    if (sampler->by_cycles) {
        attributes.type = PERF_TYPE_HARDWARE;
        attributes.config = PERF_COUNT_HW_CPU_CYCLES;
        /* A fixed period, as one that adapts would weigh a task's first samples too much. */
        attributes.sample_period *= 3;
    }
    return perf_open(&attributes, thread, cpu);
}

static bool add_event(struct sampler *sampler, pid_t thread, size_t cpu)
{
    struct ring *ring = &sampler->rings[cpu];
    int fd = open_event(sampler, thread, (int)cpu);

    /* An offline CPU, or a thread that has just ended. */
    if (fd < 0)
        return errno == ENODEV || errno == ESRCH;
    *APPEND(sampler->fds, sampler->fd_count) = fd;
    if (ring->page)
        return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0;

    void *memory =
        mmap(NULL, page_bytes() + ring_bytes(sampler), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory != MAP_FAILED)
        *ring = (struct ring){fd, memory};
    return memory != MAP_FAILED;
}

static bool add_thread(struct sampler *sampler, pid_t thread)
{
    if (!sampler->rings) {
        sampler->ring_count = (size_t)sysconf(_SC_NPROCESSORS_CONF);
        sampler->rings = xcalloc(sampler->ring_count, sizeof(*sampler->rings));
    }
    for (size_t cpu = 0; cpu < sampler->ring_count; cpu++)
        if (!add_event(sampler, thread, cpu))
            return false;
    return true;
}

static bool refused(struct sampler *sampler, struct error *err)
{
    int cause = errno;

    error_set(err, ERROR_UNAVAILABLE, "the kernel refuses perf events: %s", strerror(cause));
    error_hint(err, "%s",
               cause == EMFILE ? "Profiling opens a file for each thread on each CPU, so it needs "
                                 "a higher limit (ulimit -Hn)"
                               : SAMPLER_NEEDS);
    sampler_clear(sampler);
    return false;
}

bool sampler_open_filtered(struct sampler *sampler, int filter, struct error *err)
{
    sampler->sees_kernel = true;
    if (!add_thread(sampler, -1))
        return refused(sampler, err);
    for (size_t i = 0; filter >= 0 && i < sampler->fd_count; i++)
        if (ioctl(sampler->fds[i], PERF_EVENT_IOC_SET_BPF, filter) < 0)
            return refused(sampler, err);
    return true;
}

/* Chooses the best kind of event that the caller may open on itself. */
static bool choose_event(struct sampler *sampler)
{
    for (int kind = 0; kind < 4; kind++) {
        sampler->sees_kernel = kind < 2;
        sampler->by_cycles = kind % 2 == 0;
        if (!sampler->with_chains && (sampler->by_cycles || !sampler->sees_kernel))
            continue;

        int fd = open_event(sampler, 0, -1);
        if (fd >= 0)
            return close(fd) == 0;
    }
    return false;
}

bool sampler_open_following(struct sampler *sampler, const struct tracker *tracker,
                            struct error *err)
{
    SCOPED(pids) threads = {0};

    if (!choose_event(sampler))
        return refused(sampler, err);
    /* The usual limit of 1,024 files is used up by 16 threads on 64 CPUs. */
    if (tracker->scope == TRACK_BELOW)
        *APPEND(threads.items, threads.count) = getpid();
    else /* no workload is started that would inherit it */
        file_raise_limit();
    for (size_t i = 0; i < tracker->member_count; i++)
        pids_add_threads(tracker->members[i].pid, &threads);
    for (size_t i = 0; i < threads.count; i++)
        if (!add_thread(sampler, threads.items[i]))
            return refused(sampler, err);
    return true;
}

void sampler_enable(const struct sampler *sampler, bool enabled)
{
    for (size_t i = 0; i < sampler->fd_count; i++)
        ioctl(sampler->fds[i], enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

bool sampler_wait(const struct sampler *sampler, int wake_fd, int timeout_ms)
{
    OWNED_MEMORY struct pollfd *watched = xcalloc(sampler->ring_count + 1, sizeof(*watched));

    watched[0] = (struct pollfd){wake_fd, POLLIN, 0};
    for (size_t cpu = 0; cpu < sampler->ring_count; cpu++)
        watched[cpu + 1] =
            (struct pollfd){sampler->rings[cpu].page ? sampler->rings[cpu].fd : -1, POLLIN, 0};
    poll(watched, (nfds_t)sampler->ring_count + 1, timeout_ms);
    return !watched[0].revents;
}

static void drain_ring(struct sampler *sampler, struct perf_event_mmap_page *page)
{
    const char *data = (const char *)page + page_bytes();
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    size_t size = ring_bytes(sampler);
    size_t length = (size_t)(head - page->data_tail);
    size_t start = (size_t)(page->data_tail % size);
    size_t first = length < size - start ? length : size - start;

    if (sampler->records.length + length > MOST_RECORD_BYTES) {
        sampler->dropped_bytes += length;
    } else {
        buffer_add(&sampler->records, data + start, first);
        buffer_add(&sampler->records, data, length - first);
    }
    __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

void sampler_drain(struct sampler *sampler)
{
    for (size_t cpu = 0; cpu < sampler->ring_count; cpu++)
        if (sampler->rings[cpu].page)
            drain_ring(sampler, sampler->rings[cpu].page);
}

struct timed_record {
    uint64_t time;
    const struct sampler_record *record;
};

static int compare_times(const void *left_item, const void *right_item)
{
    const struct timed_record *left = left_item;
    const struct timed_record *right = right_item;

    return left->time != right->time
               ? (left->time < right->time ? -1 : 1)
               : (left->record > right->record) - (left->record < right->record);
}

void sampler_replay(struct sampler *sampler,
                    void (*take)(void *context, const struct sampler_record *record), void *context)
{
    OWNED_MEMORY struct timed_record *order = NULL;
    size_t count = 0;

    for (size_t place = 0; place < sampler->records.length;) {
        const struct sampler_record *record = (const void *)(sampler->records.data + place);
        struct timed_record *timed = APPEND(order, count);

        place += record->header.size;
        timed->record = record;
        if (record->header.type == PERF_RECORD_SAMPLE)
            timed->time = record->sample.time;
        else
            memcpy(&timed->time, sampler->records.data + place - sizeof(uint64_t),
                   sizeof(uint64_t));
    }
    /* Each CPU has a ring of its own, and a fork or a mapping must be known before its samples. */
    if (count)
        qsort(order, count, sizeof(*order), compare_times);
    for (size_t i = 0; i < count; i++)
        take(context, order[i].record);
    buffer_truncate(&sampler->records, 0);
}

void sampler_clear(struct sampler *sampler)
{
    for (size_t cpu = 0; cpu < sampler->ring_count; cpu++)
        if (sampler->rings[cpu].page)
            munmap(sampler->rings[cpu].page, page_bytes() + ring_bytes(sampler));
    for (size_t i = 0; i < sampler->fd_count; i++)
        close(sampler->fds[i]);
    free(sampler->rings);
    free(sampler->fds);
    buffer_clear(&sampler->records);
    *sampler = (struct sampler){.per_s = sampler->per_s,
                                .with_chains = sampler->with_chains,
                                .with_names = sampler->with_names};
}
