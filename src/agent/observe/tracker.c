#include "agent/observe/tracker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "platform/process.h"

/* For a process that has used less since the last scan, listing its threads is not worth the time.
 */
#define QUIET_BELOW_S 0.01

static int compare_pids(const void *left, const void *right)
{
    return (*(const pid_t *)left > *(const pid_t *)right) -
           (*(const pid_t *)left < *(const pid_t *)right);
}

static struct member *find(struct member *members, size_t count, pid_t pid)
{
    return count ? bsearch(&pid, members, count, sizeof(*members), compare_pids) : NULL;
}

const struct member *tracker_find(const struct tracker *tracker, pid_t pid)
{
    return find(tracker->members, tracker->member_count, pid);
}

static bool read_member(const struct tracker *tracker, pid_t pid, struct member *member)
{
    const struct member *then = tracker_find(tracker, pid);
    double cpu_s = usage_read_cpu_s(pid);
    struct proc_stat stat;

    /* Most processes sleep, and nothing else about them can have moved. */
    if (then && then->own.cpu_s == cpu_s && cpu_s > 0 && tracker->scope == TRACK_MACHINE) {
        *member = *then;
        member->grown = member->grown_reaped = (struct usage){0};
        return true;
    }
    if (isnan(cpu_s) || !proc_read_stat(pid, &stat))
        return false;

    OWNED_MEMORY char *task = xformat("%d", pid);
    *member = (struct member){
        .pid = pid,
        .stat = stat,
        .own.cpu_s = cpu_s,
        .own.system_s = usage_seconds_of_ticks((double)stat.system_time),
        .own.guest_s = usage_seconds_of_ticks((double)stat.guest_time),
        .own.faults = (double)stat.faults,
        .reaped.cpu_s = usage_seconds_of_ticks((double)stat.children_time),
        .reaped.system_s = usage_seconds_of_ticks((double)stat.children_system_time),
        .reaped.faults = (double)stat.children_faults,
    };
    member->own.switches =
        tracker->counter || tracker->scope == TRACK_MACHINE ? NAN : usage_read_switches(pid);
    usage_read_io(task, &member->own);
    return true;
}

static void list_tree(const struct tracker *tracker, struct pids *found)
{
    OWNED_MEMORY struct platform_process *all = NULL;
    size_t all_count = 0;
    bool has_lists = pids_can_list_children();

    /* A kernel with no `children` files needs a look at every process's parent. */
    if (!has_lists)
        platform_list_processes(&all, &all_count);
    if (tracker->scope == TRACK_BELOW)
        *APPEND(found->items, found->count) = getpid();
    for (size_t i = 0; !tracker->scans && i < tracker->roots.count; i++)
        *APPEND(found->items, found->count) = tracker->roots.items[i];
    /* A process stays a member when its parent exits. */
    for (size_t i = 0; i < tracker->member_count; i++) {
        const struct member *old = &tracker->members[i];
        struct proc_stat now;

        if (proc_read_stat(old->pid, &now) && now.start_time == old->stat.start_time)
            *APPEND(found->items, found->count) = old->pid;
    }

    for (size_t next = 0; next < found->count; next++) {
        SCOPED(pids) children = {0};

        if (has_lists)
            pids_add_children(found->items[next], &children);
        for (size_t i = 0; i < all_count; i++)
            if (all[i].parent == found->items[next])
                *APPEND(children.items, children.count) = all[i].pid;
        for (size_t i = 0; i < children.count; i++)
            if (!find(tracker->members, tracker->member_count, children.items[i]))
                *APPEND(found->items, found->count) = children.items[i];
    }
}

static void list_cgroup(const char *directory, struct pids *found)
{
    OWNED_MEMORY char *text = proc_read("%s/cgroup.procs", directory);
    SCOPED(strlist) below = {0};

    pids_add_listed(text, found);
    file_glob_in(directory, "*/", &below);
    for (size_t i = 0; i < below.count; i++)
        if (file_is_directory(below.items[i]))
            list_cgroup(below.items[i], found);
}

/* A process may ask for a mitigation well after its start, so it is read again as it ages. */
static void count_opt_ins(struct member *now, const struct member *then)
{
    if (then) {
        memcpy(now->opted_in, then->opted_in, sizeof(now->opted_in));
        now->inspected_at_s = then->inspected_at_s;
    }
    if (now->grown.cpu_s > 0 && !now->stat.is_kernel_thread &&
        now->own.cpu_s > 2 * now->inspected_at_s) {
        bool is_quiet = now->stat.threads > 1 && now->grown.cpu_s < QUIET_BELOW_S;

        usage_read_opt_ins(now->pid, is_quiet || now->stat.threads <= 1, now->opted_in);
        now->inspected_at_s = is_quiet ? 0 : now->own.cpu_s;
    }
    for (size_t which = 0; which < OPT_INS; which++)
        now->grown.opted_in_s[which] = now->opted_in[which] * now->grown.cpu_s;
}

static void count_growth(struct tracker *tracker, struct member *now)
{
    const struct member *then = tracker_find(tracker, now->pid);

    if (then && then->stat.start_time != now->stat.start_time)
        then = NULL;
    if (!then && tracker->counter && tracker->scope != TRACK_MACHINE)
        counter_choose(tracker->counter, now->pid);

    /* What a process used before it was watched, or before it joined the group, is not ours. */
    const struct member *base =
        then
            ?: !tracker->scans || now->stat.start_time < tracker->opened_ticks ? now
                                                                               : NULL;
    now->grown = now->own;
    usage_add(&now->grown_reaped, &now->reaped, 1);
    if (base) {
        usage_add(&now->grown, &base->own, -1);
        usage_add(&now->grown_reaped, &base->reaped, -1);
    }
    /* A thread's context switches can no longer be read once it has exited. */
    if (now->grown.switches < 0)
        now->grown.switches = 0;
    count_opt_ins(now, then);
    usage_add(&tracker->own_sum, &now->grown, 1);
    usage_add(&tracker->reaped_sum, &now->grown_reaped, 1);
}

/* The parent that waits for a child inherits its totals, part of which is already counted. */
static void count_departure(struct tracker *tracker, const struct member *gone,
                            struct member *parent_now)
{
    struct member *parent = find(tracker->members, tracker->member_count, gone->stat.parent);
    struct usage *reaped = parent_now ? &parent_now->grown_reaped : &tracker->reaped_sum;

    if (tracker->counter && tracker->scope != TRACK_MACHINE)
        counter_forget(tracker->counter, gone->pid);
    if (!parent)
        return;
    usage_add(reaped, &gone->own, -1);
    usage_add(reaped, &gone->reaped, -1);
    /* Reads and writes go to the parent's own count, unless it has left too or does not wait. */
    if (parent_now &&
        parent_now->own.read_writes - parent->own.read_writes >= gone->own.read_writes) {
        parent->own.read_writes += gone->own.read_writes;
        parent->own.bytes += gone->own.bytes;
    }
}

struct usage tracker_total(const struct usage *own, const struct usage *reaped)
{
    struct usage total = *own;

    /* Below zero where a parent does not wait for its children. */
    total.cpu_s += reaped->cpu_s > 0 ? reaped->cpu_s : 0;
    total.system_s += reaped->system_s > 0 ? reaped->system_s : 0;
    total.faults += reaped->faults > 0 ? reaped->faults : 0;
    /* Children inherit their parent's mitigations. */
    for (size_t which = 0; own->cpu_s > 0 && which < OPT_INS; which++)
        total.opted_in_s[which] *= total.cpu_s / own->cpu_s;
    return total;
}

static void list_members(const struct tracker *tracker, struct pids *pids)
{
    if (tracker->scope == TRACK_MACHINE)
        pids_add_directory("/proc", pids);
    else if (tracker->scope == TRACK_BELOW || tracker->roots.count)
        list_tree(tracker, pids);
    for (size_t i = 0; i < tracker->cgroups.count; i++)
        list_cgroup(tracker->cgroups.items[i], pids);
    if (pids->count)
        qsort(pids->items, pids->count, sizeof(pid_t), compare_pids);
}

void tracker_scan(struct tracker *tracker)
{
    SCOPED(pids) pids = {0};
    struct member *members = NULL;
    struct member member;
    struct timespec now;
    pid_t self = getpid();
    size_t count = 0;

    if (!tracker->scans) {
        clock_gettime(CLOCK_BOOTTIME, &now);
        tracker->opened_ticks = (int64_t)(((double)now.tv_sec + clock_seconds(now.tv_nsec)) /
                                          usage_seconds_of_ticks(1));
    }
    list_members(tracker, &pids);
    for (size_t i = 0; i < pids.count; i++)
        if (pids.items[i] != self && (!i || pids.items[i] != pids.items[i - 1]) &&
            read_member(tracker, pids.items[i], &member))
            *APPEND(members, count) = member;

    for (size_t i = 0; i < tracker->member_count; i++)
        if (!find(members, count, tracker->members[i].pid))
            count_departure(tracker, &tracker->members[i],
                            find(members, count, tracker->members[i].stat.parent));
    for (size_t i = 0; i < count; i++)
        count_growth(tracker, &members[i]);
    free(tracker->members);
    tracker->members = members;
    tracker->member_count = count;
    if (count > tracker->most_members)
        tracker->most_members = count;
    tracker->used = tracker_total(&tracker->own_sum, &tracker->reaped_sum);
    tracker->scans++;
}

bool tracker_has_living(const struct tracker *tracker)
{
    /* A first thread that has ended shows as a zombie while the others run on. */
    for (size_t i = 0; i < tracker->member_count; i++)
        if (tracker->members[i].stat.state != 'Z' || tracker->members[i].stat.threads > 1)
            return true;
    return false;
}

void tracker_clear(struct tracker *tracker)
{
    free(tracker->members);
    *tracker = (struct tracker){0};
}
