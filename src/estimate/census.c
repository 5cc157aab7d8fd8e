#include "estimate/census.h"

#include <stdlib.h>

#include "base/text.h"

#define KERNEL_THREADS "(kernel threads)"
#define UNSEEN "(interrupts and unseen processes)"
/* /proc/stat goes by timer ticks, so less than this of the machine's time may be chance. */
#define LEAST_UNSEEN_PART 0.05
#define LEAST_UNSEEN_S 0.05

struct service {
    char *name;
    enum service_kind kind;
    struct account account;
    struct usage own;
    struct usage reaped;
    double sampled_s; /* the part of `own` that only samples saw */
};

struct process {
    pid_t pid;
    char name[sizeof((struct proc_stat){0}.name)];
    bool is_kernel_thread;
    struct service *group;   /* its unit, container or pod, or NULL */
    struct service *service; /* NULL until it has done something under its present name */
    double opted_in[OPT_INS];
    struct usage sampled; /* since the last scan, in case it is gone by the next */
    int scans_missed;
};

struct census {
    double sample_s;
    struct service_namer *namer;
    struct service **services;
    size_t service_count;
    json_t *service_places;    /* "KIND NAME" to its index */
    struct process *processes; /* by id */
    size_t process_count;
};

struct census *census_new(double sample_s)
{
    struct census *census = xcalloc(1, sizeof(*census));

    *census = (struct census){sample_s, service_namer_new(), .service_places = json_object()};
    return census;
}

static void forget_services(struct census *census)
{
    while (census->service_count) {
        struct service *service = census->services[--census->service_count];

        account_clear(&service->account);
        free(service->name);
        free(service);
    }
    json_object_clear(census->service_places);
    for (size_t i = 0; i < census->process_count; i++)
        census->processes[i].service = census->processes[i].group = NULL;
}

void census_free(struct census *census)
{
    if (!census)
        return;
    forget_services(census);
    service_namer_free(census->namer);
    json_decref(census->service_places);
    free(census->services);
    free(census->processes);
    free(census);
}

static struct service *service_named(struct census *census, enum service_kind kind, const char *raw)
{
    OWNED_MEMORY char *name = text_printable(raw);
    OWNED_MEMORY char *key = xformat("%d %s", kind, name);
    size_t place;

    if (json_index_at(census->service_places, key, census->service_count, &place))
        return census->services[place];

    struct service *service = xcalloc(1, sizeof(*service));
    service->name = TAKE(name);
    service->kind = kind;
    json_object_set_new(census->service_places, key, json_count(census->service_count));
    census->services =
        xrealloc(census->services, census->service_count + 1, sizeof(struct service *));
    return census->services[census->service_count++] = service;
}

/* The pointer holds until the next call. */
static struct process *process_for(struct census *census, pid_t pid)
{
    size_t low = 0;

    for (size_t high = census->process_count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (census->processes[middle].pid < pid)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == census->process_count || census->processes[low].pid != pid) {
        APPEND(census->processes, census->process_count);
        memmove(&census->processes[low + 1], &census->processes[low],
                (census->process_count - 1 - low) * sizeof(*census->processes));
        census->processes[low] = (struct process){.pid = pid};
    }
    return &census->processes[low];
}

static void take_name(struct process *process, const char *name)
{
    if (strncmp(process->name, name, sizeof(process->name) - 1) == 0)
        return;
    memset(process->name, 0, sizeof(process->name));
    memcpy(process->name, name, strnlen(name, sizeof(process->name) - 1));
    process->service = NULL;
}

/* A process that is gone stays in the group of the parent that forked it. */
static struct service *service_of(struct census *census, struct process *process)
{
    struct proc_stat stat;
    enum service_kind kind;

    if (process->service)
        return process->service;
    if (!*process->name && proc_read_stat(process->pid, &stat)) {
        take_name(process, stat.name);
        process->is_kernel_thread = stat.is_kernel_thread;
    }
    if (process->is_kernel_thread)
        return process->service = service_named(census, SERVICE_PROGRAM, KERNEL_THREADS);

    OWNED_MEMORY char *cgroups = proc_read("/proc/%d/cgroup", process->pid);
    OWNED_MEMORY char *group = service_name_of(census->namer, cgroups, &kind);
    if (group)
        process->group = service_named(census, kind, group);
    else if (*cgroups && proc_read_stat(process->pid, &stat) && stat.state != 'Z')
        process->group = NULL; /* cgroup v1 shows one that is exiting in the root group */
    return process->service = process->group
                                  ?: service_named(census, SERVICE_PROGRAM,
                                                   *process->name ? process->name : UNSEEN);
}

static void settle_samples(struct census *census, struct process *process)
{
    struct usage *sampled = &process->sampled;

    if (sampled->cpu_s > 0) {
        struct service *service = service_of(census, process);

        for (size_t which = 0; which < OPT_INS; which++)
            sampled->opted_in_s[which] = process->opted_in[which] * sampled->cpu_s;
        usage_add(&service->own, sampled, 1);
        service->sampled_s += sampled->cpu_s;
    }
    *sampled = (struct usage){0};
}

void census_note_record(struct census *census, const struct sampler_record *record)
{
    if (record->header.type == PERF_RECORD_FORK && record->forked.pid != record->forked.parent) {
        struct process *parent = process_for(census, (pid_t)record->forked.parent);

        service_of(census, parent);

        struct process copy = *parent;
        struct process *child = process_for(census, (pid_t)record->forked.pid);
        settle_samples(census, child);
        copy.pid = child->pid;
        copy.sampled = (struct usage){0};
        copy.scans_missed = 0;
        *child = copy;
    } else if (record->header.type == PERF_RECORD_COMM &&
               record->named.pid == record->named.thread) {
        take_name(process_for(census, (pid_t)record->named.pid), record->named.name);
    }
}

void census_add_sample(struct census *census, pid_t pid, const char *frame, bool in_kernel)
{
    struct process *process = process_for(census, pid);

    process->sampled.cpu_s += census->sample_s;
    process->sampled.system_s += in_kernel ? census->sample_s : 0;
    if (frame)
        account_add_sample(&service_of(census, process)->account, frame);
}

void census_add_count(void *census, pid_t pid, size_t slot, uint64_t amount)
{
    service_of(census, process_for(census, pid))->account.window.slots[slot] += amount;
}

void census_end_window(struct census *census, double length_s, double counting_s)
{
    for (size_t i = 0; i < census->service_count; i++)
        account_end_window(&census->services[i]->account, length_s, counting_s);
}

static void add_member(struct census *census, const struct member *member)
{
    struct process *process = process_for(census, member->pid);
    struct usage grown = member->grown;

    process->is_kernel_thread = member->stat.is_kernel_thread;
    process->sampled = (struct usage){0};
    process->scans_missed = -1;
    memcpy(process->opted_in, member->opted_in, sizeof(process->opted_in));
    take_name(process, member->stat.name);
    if (!(grown.cpu_s > 0))
        return;
    /* A child's reads and writes go to the parent that waits for it, which may be another service.
     */
    if (isnan(grown.read_writes) || member->grown_reaped.faults > 0)
        grown.read_writes = grown.bytes = 0;

    struct service *service = service_of(census, process);
    usage_add(&service->own, &grown, 1);
    if (census->sample_s == 0)
        usage_add(&service->reaped, &member->grown_reaped, 1);
}

void census_add_scan(struct census *census, const struct tracker *tracker)
{
    size_t kept = 0;

    for (size_t i = 0; i < tracker->member_count; i++)
        add_member(census, &tracker->members[i]);
    for (size_t i = 0; i < census->process_count; i++) {
        struct process *process = &census->processes[i];

        settle_samples(census, process);
        /* Records of a process that is gone may still be on their way. */
        if (++process->scans_missed < 2)
            census->processes[kept++] = *process;
    }
    census->process_count = kept;
}

static void add_unseen(struct census *census, const struct watch_facts *facts)
{
    struct usage left = {.cpu_s = facts->machine.usage.cpu_s - facts->own_cpu_s,
                         .system_s = facts->machine.usage.system_s - facts->own_cpu_s};

    for (size_t i = 0; i < census->service_count; i++) {
        struct usage used = tracker_total(&census->services[i]->own, &census->services[i]->reaped);

        left.cpu_s -= used.cpu_s;
        left.system_s -= used.system_s;
    }
    left.system_s = range_bound(left.system_s, 0, left.cpu_s);
    if (left.cpu_s > fmax(LEAST_UNSEEN_S, LEAST_UNSEEN_PART * facts->machine.usage.cpu_s))
        usage_add(&service_named(census, SERVICE_PROGRAM, UNSEEN)->own, &left, 1);
}

/* A service too quiet to show in any window adds nothing to the machine's counts. */
static void add_to_whole(struct activity *whole, const struct activity *part, bool was_counted)
{
    struct activity known = *part;

    known.warnings = (struct warnings){0};
    known.wall_s = 0;
    if (was_counted && isnan(known.calls.value))
        known.calls = range_exact(0);
    activity_add(whole, &known, 1);
}

void census_conclude(struct census *census, const struct watch_facts *facts,
                     struct observations *observations)
{
    struct activity *whole = &observations->whole;
    double windows = 0;
    double counted_calls = 0;

    add_unseen(census, facts);
    for (size_t i = 0; i < census->service_count; i++)
        windows = fmax(windows, (double)census->services[i]->account.windows.count);
    *whole = activity_none();
    for (size_t i = 0; i < census->service_count; i++) {
        const struct service *service = census->services[i];
        struct usage used = tracker_total(&service->own, &service->reaped);

        if (!(used.cpu_s > 0))
            continue;
        used.switches = NAN;

        struct observed_part *part = APPEND(observations->parts, observations->part_count);
        part->name = xstrdup(service->name);
        part->kind = service->kind;
        part->activity = account_conclude(&service->account, &used, service->sampled_s > 0, facts);
        add_to_whole(whole, &part->activity, facts->counter && windows > 0);
        counted_calls += service->account.windows.calls;
    }
    whole->wall_s = facts->wall_s;
    whole->switches = facts->machine.usage.switches;
    whole->faults = facts->machine.usage.faults;
    whole->interrupts = range_exact(facts->machine.interrupts);
    whole->windows = windows;
    whole->counting_s = facts->counting_s;
    whole->counted_part = counted_calls / whole->calls.value;
    forget_services(census);
}
