#include "agent/observe/counter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/observe/bpf.h"
#include "agent/observe/counter_programs.h"
#include "agent/observe/hardware.h"
#include "agent/observe/request.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"

#define MOST_TASKS 32768
/* Different pairs of process and event that one CPU can see in one counting period. */
#define ENTRIES_PER_CPU 2048
#define LEAST_ENTRIES 16384

static const char *const event_names[SLOT_RUN_NS - SLOT_SWITCHES] = {
    "switches", "process_switches", "wakeups",       "faults", "timers", "packets",
    "pages",    "objects",          "disk_requests", "execs",
};

struct counter {
    struct counter_maps maps;
    pid_t self;
    size_t possible_cpus;
    bool missed_processes;
    int filter;
    int programs[HOOKS]; /* -1 where the kernel lacks the tracepoint */
    int attachments[HOOKS];
    int *return_fds;
    size_t return_fd_count;

    int64_t started_ns;
    int64_t stopped_ns;
    struct cpu_state *at_stop; /* for each CPU; NULL once it has been collected */
    struct counts collected[OWNERS];
};

/* At least as many as a per-CPU map has values for; 0 when unknown. */
static size_t count_possible_cpus(void)
{
    OWNED_MEMORY char *list = proc_read("/sys/devices/system/cpu/possible");
    const char *last = list + strlen(list);

    while (last > list && !strchr("-,", last[-1]))
        last--;
    return *list ? strtoul(last, NULL, 10) + 1 : 0;
}

static size_t most_entries(void)
{
    size_t entries = ENTRIES_PER_CPU * (size_t)sysconf(_SC_NPROCESSORS_ONLN);

    return entries < LEAST_ENTRIES ? LEAST_ENTRIES : entries;
}

static bool make_maps(struct counter_maps *maps)
{
    bool by_process = maps->scope == COUNT_EVERYONE;
    size_t tasks = by_process ? 1 : MOST_TASKS;
    uint32_t self = (uint32_t)getpid();

    maps->processes = bpf_map_new(BPF_MAP_TYPE_HASH, sizeof(self), sizeof(uint32_t), tasks);
    maps->tasks = bpf_map_new(BPF_MAP_TYPE_HASH, sizeof(uint64_t), sizeof(uint32_t), tasks);
    maps->cpus =
        bpf_map_new(BPF_MAP_TYPE_PERCPU_ARRAY, sizeof(uint32_t), sizeof(struct cpu_state), 1);
    maps->overflows = bpf_map_new(BPF_MAP_TYPE_ARRAY, sizeof(uint32_t), sizeof(uint64_t), 1);
    maps->counts = by_process ? bpf_map_new(BPF_MAP_TYPE_HASH, sizeof(struct process_key),
                                            sizeof(uint64_t), most_entries())
                              : bpf_map_new(BPF_MAP_TYPE_PERCPU_ARRAY, sizeof(uint32_t),
                                            sizeof(struct counts), OWNERS);
    return maps->processes >= 0 && maps->tasks >= 0 && maps->cpus >= 0 && maps->overflows >= 0 &&
           maps->counts >= 0 && bpf_map_set(maps->processes, &self, &(uint32_t){OWNER_SELF});
}

static bool load(struct counter *counter)
{
    struct program filter = {0};

    if (!make_maps(&counter->maps))
        return false;
    for (size_t i = 0; i < HOOKS; i++) {
        struct program program = {0};

        counter_hooks[i].write(&counter->maps, counter_hooks[i].slot, &program);
        counter->programs[i] = program_submit(&program, BPF_PROG_TYPE_RAW_TRACEPOINT);
        if (counter->programs[i] < 0)
            return false;
    }
    counter_write_filter(&counter->maps, &filter);
    if (counter->maps.scope != COUNT_EVERYONE)
        counter->filter = program_submit(&filter, BPF_PROG_TYPE_PERF_EVENT);
    return true;
}

static bool attach(struct counter *counter, size_t first, size_t end, struct error *err)
{
    for (size_t i = first; i < end; i++) {
        if (counter->programs[i] < 0)
            continue;
        counter->attachments[i] = program_attach(counter->programs[i], counter_hooks[i].tracepoint);
        if (counter->attachments[i] >= 0)
            continue;
        if (!counter_hooks[i].is_optional)
            return fail(err, ERROR_UNAVAILABLE, "cannot attach to the tracepoint %s: %s",
                        counter_hooks[i].tracepoint, strerror(errno));
        file_close(&counter->programs[i]);
    }
    return true;
}

struct counter *counter_open(enum counter_scope scope, struct error *err)
{
    static const size_t following_hooks[] = {
        [COUNT_CHOSEN] = HOOK_FORK + 1, [COUNT_STARTED] = HOOK_EXEC + 1, [COUNT_EVERYONE] = 0};
    OWNED(counter) *counter = xcalloc(1, sizeof(*counter));
    struct rlimit locked = {0};

    counter->maps = (struct counter_maps){
        .scope = scope, .processes = -1, .tasks = -1, .cpus = -1, .counts = -1, .overflows = -1};
    counter->self = getpid();
    counter->filter = -1;
    for (size_t i = 0; i < HOOKS; i++)
        counter->programs[i] = counter->attachments[i] = -1;
    stat("/proc/self/ns/pid", &counter->maps.pid_namespace);
    counter->possible_cpus = count_possible_cpus();
    if (!counter->possible_cpus) {
        error_set(err, ERROR_UNAVAILABLE, "cannot read the list of CPUs: %s", strerror(errno));
        return NULL;
    }

    /* Before Linux 5.11, maps count as locked memory. Children must not inherit the change. */
    getrlimit(RLIMIT_MEMLOCK, &locked);
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    bool loaded = load(counter) ||
                  fail(err, ERROR_UNAVAILABLE, "the kernel refuses BPF: %s", strerror(errno));
    if (!loaded)
        error_hint(err, "Counting needs Linux 4.17, and root (sudo) or CAP_BPF and CAP_PERFMON");
    setrlimit(RLIMIT_MEMLOCK, &locked);
    return loaded && attach(counter, 0, following_hooks[scope], err) ? TAKE(counter) : NULL;
}

static void close_returns(struct counter *counter)
{
    while (counter->return_fd_count)
        close(counter->return_fds[--counter->return_fd_count]);
    free(TAKE(counter->return_fds));
}

void counter_free(struct counter *counter)
{
    if (!counter)
        return;
    close_returns(counter);
    for (size_t i = 0; i < HOOKS; i++) {
        file_close(&counter->attachments[i]);
        file_close(&counter->programs[i]);
    }
    file_close(&counter->filter);
    file_close(&counter->maps.overflows);
    file_close(&counter->maps.counts);
    file_close(&counter->maps.cpus);
    file_close(&counter->maps.tasks);
    file_close(&counter->maps.processes);
    free(counter->at_stop);
    free(counter);
}

void counter_choose(struct counter *counter, pid_t pid)
{
    counter->missed_processes |=
        !bpf_map_set(counter->maps.processes, &pid, &(uint32_t){OWNER_TARGET});
}

void counter_forget(struct counter *counter, pid_t pid)
{
    bpf_map_remove(counter->maps.processes, &pid);
}

int counter_sample_filter(const struct counter *counter)
{
    return counter->filter;
}

static void enable_returns(const struct counter *counter, bool enabled)
{
    for (size_t i = 0; i < counter->return_fd_count; i++)
        ioctl(counter->return_fds[i], enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

bool counter_add_returns(struct counter *counter, const struct hardware_event *event,
                         uint32_t period)
{
    struct program program = {0};

    counter_write_returns(&counter->maps, (int32_t)period, &program);

    OWNED_FD int loaded = program_submit(&program, BPF_PROG_TYPE_PERF_EVENT);
    for (size_t cpu = 0; loaded >= 0 && cpu < counter->possible_cpus; cpu++) {
        /* Pinned, so that it never takes turns with other users' events and misses a part. */
        struct perf_event_attr attributes = {.type = event->type,
                                             .config = event->config,
                                             .sample_period = period,
                                             .disabled = true,
                                             .pinned = true,
                                             .exclude_user = true,
                                             .exclude_guest = true};
        int fd = perf_open(&attributes, -1, (int)cpu);

        if (fd < 0 && errno == ENODEV)
            continue; /* an offline CPU */
        if (fd >= 0)
            *APPEND(counter->return_fds, counter->return_fd_count) = fd;
        if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_BPF, loaded) < 0) {
            close_returns(counter);
            break;
        }
    }
    enable_returns(counter, true);
    return counter->return_fd_count > 0;
}

static void set_cpus(const struct counter *counter, struct cpu_state state)
{
    OWNED_MEMORY struct cpu_state *states = xcalloc(counter->possible_cpus, sizeof(*states));

    for (size_t cpu = 0; cpu < counter->possible_cpus; cpu++)
        states[cpu] = state;
    bpf_map_set(counter->maps.cpus, &(uint32_t){0}, states);
}

static void detach(struct counter *counter)
{
    for (size_t i = HOOKS; i-- > FIRST_COUNTING_HOOK;)
        file_close(&counter->attachments[i]);
    enable_returns(counter, true);
}

bool counter_start(struct counter *counter, struct error *err)
{
    enable_returns(counter, false);
    if (!attach(counter, FIRST_COUNTING_HOOK, HOOKS, err)) {
        detach(counter);
        return false;
    }
    /* Attaching takes a while, and all events must cover the same time. */
    counter->started_ns = clock_now_ns();
    set_cpus(counter,
             (struct cpu_state){.is_counting = true, .since_ns = (uint64_t)counter->started_ns});
    return true;
}

int64_t counter_stop(struct counter *counter)
{
    free(counter->at_stop);
    counter->at_stop = xcalloc(counter->possible_cpus, sizeof(*counter->at_stop));
    bpf_map_get(counter->maps.cpus, &(uint32_t){0}, counter->at_stop);
    counter->stopped_ns = clock_now_ns();
    set_cpus(counter, (struct cpu_state){0});
    detach(counter);
    return counter->stopped_ns - counter->started_ns;
}

struct collecting {
    struct counter *counter;
    counter_visitor *visit;
    void *context;
    bool saw_own_calls;
};

static void hand_over(struct collecting *collecting, uint64_t owner, size_t slot, uint64_t amount)
{
    bool by_process = collecting->counter->maps.scope == COUNT_EVERYONE;

    if (owner == (by_process ? (uint64_t)collecting->counter->self : OWNER_SELF))
        collecting->saw_own_calls |= amount && slot < COUNTER_NUMBERS;
    else if (amount && slot < SLOTS && owner != OWNER_UNKNOWN && owner != OWNER_NOBODY)
        collecting->visit(collecting->context, by_process ? (pid_t)owner : 0, slot, amount);
}

static bool collect_owner(struct collecting *collecting, uint32_t owner)
{
    struct counter *counter = collecting->counter;
    OWNED_MEMORY struct counts *cpus = xcalloc(counter->possible_cpus, sizeof(*cpus));

    if (!bpf_map_get(counter->maps.counts, &owner, cpus))
        return false;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        uint64_t sum = 0;

        for (size_t cpu = 0; cpu < counter->possible_cpus; cpu++)
            sum += cpus[cpu].slots[slot];
        hand_over(collecting, owner, slot, sum - counter->collected[owner].slots[slot]);
        counter->collected[owner].slots[slot] = sum;
    }
    return true;
}

static void take_entry(void *collecting, const void *key, const void *value)
{
    const struct process_key *process = key;

    hand_over(collecting, process->pid, process->slot, *(const uint64_t *)value);
}

bool counter_collect(struct counter *counter, counter_visitor *visit, void *context,
                     struct error *err)
{
    struct collecting collecting = {counter, visit, context, .saw_own_calls = !counter->at_stop};
    OWNED_MEMORY struct cpu_state *at_stop = TAKE(counter->at_stop);
    uint64_t overflowed = 0;

    if (counter->maps.scope == COUNT_EVERYONE)
        bpf_map_empty(counter->maps.counts, take_entry, &collecting);
    else if (!collect_owner(&collecting, OWNER_TARGET) || !collect_owner(&collecting, OWNER_SELF))
        return fail(err, ERROR_UNAVAILABLE, "cannot read the counts: %s", strerror(errno));

    /* The tasks that were running at the end have had no context switch to add their time. */
    for (size_t cpu = 0; at_stop && cpu < counter->possible_cpus; cpu++) {
        int64_t since_ns = (int64_t)at_stop[cpu].since_ns;

        /* As in a time namespace. */
        if (at_stop[cpu].is_counting && (since_ns < counter->started_ns - NS_PER_MS ||
                                         since_ns > counter->stopped_ns + NS_PER_MS))
            return fail(err, ERROR_UNAVAILABLE, "spectax's clock differs from the kernel's");
        if (since_ns < counter->stopped_ns)
            hand_over(&collecting, at_stop[cpu].owner, SLOT_RUN_NS,
                      (uint64_t)(counter->stopped_ns - since_ns));
    }
    bpf_map_get(counter->maps.overflows, &(uint32_t){0}, &overflowed);
    if (overflowed || counter->missed_processes)
        return fail(err, ERROR_UNAVAILABLE, "there are too many tasks to follow (the limit is %d)",
                    MOST_TASKS);
    return collecting.saw_own_calls ||
           fail(err, ERROR_UNAVAILABLE, "the kernel's tracepoint did not see spectax's own calls");
}

void counts_add(void *counts, pid_t pid, size_t slot, uint64_t amount)
{
    (void)pid;
    ((struct counts *)counts)->slots[slot] += amount;
}

uint64_t counts_calls(const struct counts *counts)
{
    uint64_t sum = 0;

    for (size_t number = 0; number < COUNTER_NUMBERS; number++)
        sum += counts->slots[number];
    return sum;
}

void counts_answer(const struct counter *counter, const struct counts *counts,
                   struct buffer *answer)
{
    answer_open(answer, "by_number", "{");
    for (size_t number = 0; number < COUNTER_NUMBERS; number++) {
        OWNED_MEMORY char *key = counts->slots[number] ? xformat("%zu", number) : NULL;

        if (key)
            answer_number(answer, key, (double)counts->slots[number]);
    }
    answer_close(answer, "}");
    answer_open(answer, "events", "{");
    for (int32_t slot = SLOT_SWITCHES; slot < SLOT_RUN_NS; slot++) {
        bool is_counted = false;

        for (size_t i = FIRST_COUNTING_HOOK; i < HOOKS; i++)
            is_counted |= counter_hooks[i].slot == slot && counter->programs[i] >= 0;
        if (is_counted)
            answer_number(answer, event_names[slot - SLOT_SWITCHES], (double)counts->slots[slot]);
    }
    answer_close(answer, "}");
}
