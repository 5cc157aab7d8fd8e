#include "agent/observe/tracker.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/observe/request.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"
#include "platform/process.h"

void pids_clear(struct pids *pids)
{
    free(pids->items);
}

static double seconds_of_ticks(double ticks)
{
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static double number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? strtod(found + strlen(label), NULL) : NAN;
}

static void add_listed(const char *text, struct pids *pids)
{
    char *end;

    for (const char *next = text;; next = end) {
        long pid = strtol(next, &end, 10);

        if (end == next)
            return;
        if (pid > 0)
            *APPEND(pids->items, pids->count) = (pid_t)pid;
    }
}

void pids_add_threads(pid_t pid, struct pids *threads)
{
    OWNED_MEMORY char *path = xformat("/proc/%d/task", pid);
    DIR *directory = opendir(path);

    for (struct dirent *entry; directory && (entry = readdir(directory));)
        if (*entry->d_name != '.')
            *APPEND(threads->items, threads->count) = (pid_t)strtol(entry->d_name, NULL, 10);
    if (directory)
        closedir(directory);
}

static bool read_stat(pid_t pid, struct member *member)
{
    struct proc_stat stat;

    if (!proc_read_stat(pid, &stat))
        return false;
    *member = (struct member){
        .pid = pid,
        .parent = stat.parent,
        /* A first thread that has ended shows as a zombie while the others run on. */
        .is_zombie = stat.state == 'Z' && stat.threads <= 1,
        .start_ticks = (unsigned long long)stat.start_time,
        .own.faults = (double)stat.faults,
        .reaped.faults = (double)stat.children_faults,
        .reaped.cpu_s = seconds_of_ticks((double)stat.children_time),
    };
    return true;
}

static double read_switches(pid_t pid)
{
    SCOPED(pids) threads = {0};
    double sum = 0;

    pids_add_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        OWNED_MEMORY char *status = proc_read("/proc/%d/task/%d/status", pid, threads.items[i]);

        if (*status)
            sum += number_after(status, "\nvoluntary_ctxt_switches:") +
                   number_after(status, "\nnonvoluntary_ctxt_switches:");
    }
    return sum;
}

static double read_writes_in(const char *task)
{
    OWNED_MEMORY char *text = proc_read("/proc/%s/io", task);

    return number_after(text, "syscr:") + number_after(text, "syscw:");
}

struct usage usage_of_reaped(void)
{
    struct rusage usage = {0};
    double own_read_writes = read_writes_in("thread-self");

    getrusage(RUSAGE_CHILDREN, &usage);
    return (struct usage){
        .cpu_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                 (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
        .faults = (double)usage.ru_minflt + (double)usage.ru_majflt,
        .switches = (double)usage.ru_nvcsw + (double)usage.ru_nivcsw,
        .read_writes = read_writes_in("self") - own_read_writes,
    };
}

static bool read_member(const struct tracker *tracker, pid_t pid, struct member *member)
{
    OWNED_MEMORY char *task = xformat("%d", pid);
    struct timespec time;
    clockid_t clock;

    /* The clock has nanoseconds, where stat has hundredths of a second. */
    if (!read_stat(pid, member) || clock_getcpuclockid(pid, &clock) != 0 ||
        clock_gettime(clock, &time) < 0)
        return false;
    member->own.cpu_s = (double)time.tv_sec + clock_seconds(time.tv_nsec);
    member->own.switches = tracker->counter ? NAN : read_switches(pid);
    member->own.read_writes = read_writes_in(task);
    return true;
}

static int compare_pids(const void *left, const void *right)
{
    return (*(const pid_t *)left > *(const pid_t *)right) -
           (*(const pid_t *)left < *(const pid_t *)right);
}

static struct member *find(const struct member *members, size_t count, pid_t pid)
{
    return count ? bsearch(&pid, members, count, sizeof(*members), compare_pids) : NULL;
}

static void add_children(pid_t pid, struct pids *found)
{
    SCOPED(pids) threads = {0};

    pids_add_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        OWNED_MEMORY char *text = proc_read("/proc/%d/task/%d/children", pid, threads.items[i]);

        add_listed(text, found);
    }
}

static void list_tree(const struct tracker *tracker, struct pids *found)
{
    OWNED_MEMORY struct platform_process *all = NULL;
    size_t all_count = 0;
    bool has_lists = access("/proc/thread-self/children", R_OK) == 0;

    /* A kernel with no `children` files needs a look at every process's parent. */
    if (!has_lists)
        platform_list_processes(&all, &all_count);
    if (tracker->scope == TRACK_BELOW || !tracker->scans)
        *APPEND(found->items, found->count) =
            tracker->scope == TRACK_BELOW ? getpid() : tracker->root;
    /* A process stays a member when its parent exits. */
    for (size_t i = 0; i < tracker->member_count; i++) {
        const struct member *old = &tracker->members[i];
        struct member now;

        if (read_stat(old->pid, &now) && now.start_ticks == old->start_ticks)
            *APPEND(found->items, found->count) = old->pid;
    }

    for (size_t next = 0; next < found->count; next++) {
        SCOPED(pids) children = {0};

        if (has_lists)
            add_children(found->items[next], &children);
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

    add_listed(text, found);
    file_glob_in(directory, "*/", &below);
    for (size_t i = 0; i < below.count; i++)
        if (file_is_directory(below.items[i]))
            list_cgroup(below.items[i], found);
}

void usage_add(struct usage *sum, const struct usage *term, double weight)
{
    sum->cpu_s += weight * term->cpu_s;
    sum->faults += weight * term->faults;
    sum->read_writes += weight * term->read_writes;
    sum->switches += weight * term->switches;
}

static void count_growth(struct tracker *tracker, const struct member *now)
{
    const struct member *then = find(tracker->members, tracker->member_count, now->pid);
    struct usage grown = now->own;

    if (then && then->start_ticks != now->start_ticks)
        then = NULL;
    if (!then && tracker->counter)
        counter_choose(tracker->counter, now->pid);
    /* What a process used before it was watched, or before it joined the group, is not ours. */
    if (!then && (!tracker->scans || now->start_ticks < tracker->opened_ticks))
        then = now;
    if (then) {
        usage_add(&grown, &then->own, -1);
        usage_add(&tracker->reaped_sum, &then->reaped, -1);
    }
    /* A thread's context switches can no longer be read once it has exited. */
    if (grown.switches < 0)
        grown.switches = 0;
    usage_add(&tracker->own_sum, &grown, 1);
    usage_add(&tracker->reaped_sum, &now->reaped, 1);
}

/* The parent that waits for a child inherits its totals, part of which is already counted. */
static void count_departure(struct tracker *tracker, const struct member *gone,
                            const struct member *parent_now)
{
    struct member *parent = find(tracker->members, tracker->member_count, gone->parent);

    if (tracker->counter)
        counter_forget(tracker->counter, gone->pid);
    if (!parent)
        return;
    usage_add(&tracker->reaped_sum, &gone->own, -1);
    usage_add(&tracker->reaped_sum, &gone->reaped, -1);
    /* Reads and writes go to the parent's own count, unless it has left too or does not wait. */
    if (parent_now &&
        parent_now->own.read_writes - parent->own.read_writes >= gone->own.read_writes)
        parent->own.read_writes += gone->own.read_writes;
}

static void scan_processes(struct tracker *tracker)
{
    SCOPED(pids) pids = {0};
    struct member *members = NULL;
    struct member member;
    size_t count = 0;

    if (tracker->scope == TRACK_CGROUP)
        list_cgroup(tracker->cgroup, &pids);
    else
        list_tree(tracker, &pids);
    if (pids.count)
        qsort(pids.items, pids.count, sizeof(pid_t), compare_pids);
    for (size_t i = 0; i < pids.count; i++)
        if (pids.items[i] != getpid() && (!i || pids.items[i] != pids.items[i - 1]) &&
            read_member(tracker, pids.items[i], &member))
            *APPEND(members, count) = member;

    for (size_t i = 0; i < tracker->member_count; i++)
        if (!find(members, count, tracker->members[i].pid))
            count_departure(tracker, &tracker->members[i],
                            find(members, count, tracker->members[i].parent));
    for (size_t i = 0; i < count; i++)
        count_growth(tracker, &members[i]);
    free(tracker->members);
    tracker->members = members;
    tracker->member_count = count;
    if (count > tracker->most_members)
        tracker->most_members = count;

    /* Below zero where a parent does not wait for its children. */
    tracker->used = tracker->own_sum;
    tracker->used.cpu_s += tracker->reaped_sum.cpu_s > 0 ? tracker->reaped_sum.cpu_s : 0;
    tracker->used.faults += tracker->reaped_sum.faults > 0 ? tracker->reaped_sum.faults : 0;
}

struct machine_usage usage_of_machine(void)
{
    OWNED_MEMORY char *stat = proc_read("/proc/stat");
    OWNED_MEMORY char *memory = proc_read("/proc/vmstat");

    return (struct machine_usage){
        .usage.cpu_s = *stat ? seconds_of_ticks(proc_parse_cpu_ticks(stat).busy) : NAN,
        .usage.faults = number_after(memory, "\npgfault "),
        .usage.read_writes = NAN,
        .usage.switches = number_after(stat, "\nctxt "),
        .interrupts = number_after(stat, "\nintr "),
    };
}

void tracker_scan(struct tracker *tracker)
{
    struct timespec now;

    if (!tracker->scans) {
        clock_gettime(CLOCK_BOOTTIME, &now);
        tracker->opened_ticks =
            (unsigned long long)(((double)now.tv_sec + clock_seconds(now.tv_nsec)) /
                                 seconds_of_ticks(1));
    }
    if (tracker->scope == TRACK_MACHINE) {
        struct machine_usage machine = usage_of_machine();

        /* spectax's own work is subtracted from the machine's. */
        machine.usage.cpu_s -= (double)clock() / CLOCKS_PER_SEC;
        if (!tracker->scans)
            tracker->machine_at_open = machine;
        tracker->used = machine.usage;
        usage_add(&tracker->used, &tracker->machine_at_open.usage, -1);
    } else {
        scan_processes(tracker);
    }
    tracker->scans++;
}

bool tracker_has_living(const struct tracker *tracker)
{
    for (size_t i = 0; i < tracker->member_count; i++)
        if (!tracker->members[i].is_zombie)
            return true;
    return false;
}

void tracker_clear(struct tracker *tracker)
{
    free(tracker->members);
    *tracker = (struct tracker){0};
}

void usage_answer(const struct usage *usage, struct buffer *answer)
{
    answer_number(answer, "cpu_s", usage->cpu_s);
    answer_number(answer, "faults", usage->faults);
    answer_number(answer, "read_writes", usage->read_writes);
    answer_number(answer, "switches", usage->switches);
}
