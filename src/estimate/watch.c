/*
 * CPU time and faults are read from /proc for the whole watch. System calls are counted only in
 * short windows at random times, and the kernel is sampled only between them.
 */
#include "estimate/watch.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/observe/hardware.h"
#include "agent/observe/request.h"
#include "agent/observe/stacks.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/random.h"
#include "base/units.h"
#include "estimate/windows.h"

/* A whole number of timer ticks, which are when a running task's CPU time moves. */
#define WINDOW_NS (20 * NS_PER_MS)
/* What counting may add to a system call, on average over the watch. */
#define ALLOWANCE_S 17e-9
#define LEAST_DUTY 0.03
#define MOST_DUTY 0.1
#define LONGEST_NAP_NS (250 * NS_PER_MS)
#define IDLE_BELOW 0.001

struct watching {
    struct tracker tracker;
    struct counter *counter; /* NULL: refused */
    struct error count_refusal;
    struct counts counts; /* as last read */
    struct sampler sampler;
    struct stacks *stacks;
    struct error sample_refusal;
    struct windows windows;
    struct machine_usage machine; /* what it did during the windows */
    double window_switches;
    double call_sum_s;
    double counting_sum_s;
    int64_t scan_ns; /* how long the last took */
    int64_t start_ns;
    int64_t scanned_ns;
    int64_t end_ns;
    bool interrupted;
};

static void watching_clear(struct watching *watching)
{
    stacks_free(watching->stacks);
    sampler_clear(&watching->sampler);
    tracker_clear(&watching->tracker);
    counter_free(watching->counter);
}

static void scan(struct watching *watching)
{
    int64_t start_ns = clock_now_ns();

    tracker_scan(&watching->tracker);
    watching->scanned_ns = clock_now_ns();
    watching->scan_ns = watching->scanned_ns - start_ns;
}

static bool has_vanished(const struct watching *watching)
{
    return watching->tracker.scope == TRACK_TREE && !tracker_has_living(&watching->tracker);
}

static bool goes_on(const struct watching *watching)
{
    return !watching->interrupted && !has_vanished(watching) && clock_now_ns() < watching->end_ns;
}

static void nap(struct watching *watching, int64_t length_ns)
{
    struct timespec length = clock_timespec(length_ns > 0 ? length_ns : 0);

    watching->interrupted |=
        ppoll(&(struct pollfd){interrupt_fd(), POLLIN, 0}, 1, &length, NULL) > 0;
}

static void stay_quiet(struct watching *watching, int64_t length_ns)
{
    int64_t until_ns = clock_now_ns() + length_ns;

    if (until_ns > watching->end_ns)
        until_ns = watching->end_ns;
    sampler_enable(&watching->sampler, true);
    for (int64_t left_ns; goes_on(watching) && (left_ns = until_ns - clock_now_ns()) > 0;) {
        nap(watching, left_ns < LONGEST_NAP_NS ? left_ns : LONGEST_NAP_NS);
        /* A process that exits takes along what it has used since the last scan. */
        if (clock_now_ns() - watching->scanned_ns > 50 * watching->scan_ns)
            scan(watching);
        if (watching->stacks) {
            sampler_drain(&watching->sampler);
            stacks_digest(watching->stacks, &watching->sampler);
        }
    }
    sampler_enable(&watching->sampler, false);
}

struct reading {
    double paces[PACES];
    double calls;
    double switches;
    struct machine_usage machine;
};

static bool take_reading(struct watching *watching, struct reading *reading)
{
    scan(watching);
    if (!counter_read(watching->counter, &watching->counts, &watching->count_refusal))
        return false;
    *reading = (struct reading){
        .paces = {[PACE_CPU] = watching->tracker.used.cpu_s,
                  [PACE_WALL] = clock_seconds(watching->scanned_ns),
                  [PACE_READ_WRITES] = watching->tracker.used.read_writes},
        .calls = (double)counts_calls(&watching->counts),
        .switches = (double)watching->counts.switches,
        .machine = usage_of_machine(),
    };
    return true;
}

static bool count_window(struct watching *watching)
{
    /* /proc/stat has only hundredths of a second, and a large tree takes a while to read. */
    int64_t length_ns = WINDOW_NS * (watching->tracker.scope == TRACK_MACHINE ? 2 : 1) *
                        (1 + 4 * watching->scan_ns / WINDOW_NS);
    double call_s = primitives_time_call();
    struct reading first;
    struct reading last;

    if (!counter_start(watching->counter, &watching->count_refusal))
        return false;

    struct window window = {.counting_s = fmax(0, primitives_time_call() - call_s)};
    bool counted = take_reading(watching, &first);
    nap(watching, length_ns - watching->scan_ns);
    counted = counted && take_reading(watching, &last);
    counter_stop(watching->counter);
    /* The CPU time that goes with these calls has left with the process. */
    if (!counted || has_vanished(watching))
        return counted;

    window.calls = last.calls - first.calls;
    for (int pace = 0; pace < PACES; pace++)
        window.paces[pace] = last.paces[pace] - first.paces[pace];
    windows_add(&watching->windows, &window);
    watching->window_switches += last.switches - first.switches;
    watching->machine.interrupts += last.machine.interrupts - first.machine.interrupts;
    watching->machine.usage.cpu_s += last.machine.usage.cpu_s - first.machine.usage.cpu_s;
    watching->call_sum_s += call_s;
    watching->counting_sum_s += window.counting_s;
    return true;
}

/* The longer that counting was on, and the more it costs here, the longer the rest after it. */
static int64_t rest_after(const struct watching *watching, int64_t counting_ns,
                          struct random *random)
{
    double counting_s = watching->counting_sum_s / (double)watching->windows.count;
    double duty =
        counting_s > 0 ? range_bound(ALLOWANCE_S / counting_s, LEAST_DUTY, MOST_DUTY) : MOST_DUTY;
    /* Regular windows could keep step with a periodic workload. */
    double jitter = 0.5 + (double)random_below(random, 1001) / 1000;

    return (int64_t)((double)counting_ns * (1 / duty - 1) * jitter);
}

static void run(struct watching *watching, const struct watch_target *target,
                const struct progress *progress)
{
    struct random random = random_stream((uint64_t)watching->start_ns, 0);
    bool counts = watching->counter != NULL;
    int64_t rest_ns = (watching->end_ns - watching->start_ns) / 100;

    rest_ns = rest_ns < 4 * WINDOW_NS ? rest_ns : 4 * WINDOW_NS;
    while (goes_on(watching)) {
        OWNED_MEMORY char *doing = xformat("watching %s", target->title);

        progress->update(doing, clock_seconds(watching->end_ns - clock_now_ns()), false);
        stay_quiet(watching, rest_ns);

        int64_t start_ns = clock_now_ns();
        if (counts && goes_on(watching) && !count_window(watching)) {
            counts = false;
            watching->windows = (struct windows){0};
        }
        rest_ns = counts ? rest_after(watching, clock_now_ns() - start_ns, &random) : NS_PER_S;
    }
    scan(watching);
}

/* From inside a container, BPF can name only the processes of that very container. */
static bool check_namespaces(const struct tracker *tracker, struct error *err)
{
    struct stat ours;
    struct stat theirs;

    if (stat("/proc/self/ns/pid", &ours) < 0 || ours.st_ino == FIRST_PID_NAMESPACE)
        return true;
    for (size_t i = 0; i < tracker->member_count; i++) {
        OWNED_MEMORY char *path = xformat("/proc/%d/ns/pid", tracker->members[i].pid);

        if (stat(path, &theirs) == 0 && theirs.st_ino != ours.st_ino)
            return fail(err, ERROR_UNAVAILABLE,
                        "process %d is in a container within this one; watch it from the host",
                        tracker->members[i].pid);
    }
    return true;
}

static bool open_sampler(struct watching *watching, const struct tracker *tracker)
{
    struct error *err = &watching->sample_refusal;

    if (watching->counter)
        return sampler_open_filtered(&watching->sampler, counter_sample_filter(watching->counter),
                                     err);
    *err = watching->count_refusal;
    return tracker->scope != TRACK_MACHINE &&
           sampler_open_following(&watching->sampler, tracker, err);
}

static void begin(struct watching *watching, const struct watch_target *target)
{
    struct sampler *sampler = &watching->sampler;
    struct tracker first_look = {
        .scope = target->scope, .root = target->pid, .cgroup = target->cgroup};

    tracker_scan(&first_look);
    if (check_namespaces(&first_look, &watching->count_refusal))
        watching->counter =
            counter_open(target->scope == TRACK_MACHINE ? COUNT_EVERYONE : COUNT_CHOSEN,
                         &watching->count_refusal);

    /* Every CPU takes the timer's interrupts, so a large machine gets fewer. */
    sampler->per_s = sysconf(_SC_NPROCESSORS_ONLN) <= 16 ? 997 : 251;
    if (open_sampler(watching, &first_look))
        watching->stacks = stacks_new(sampler, &first_look);
    tracker_clear(&first_look);

    watching->tracker = (struct tracker){.scope = target->scope,
                                         .root = target->pid,
                                         .cgroup = target->cgroup,
                                         .counter = watching->counter};
    scan(watching);
    watching->start_ns = watching->scanned_ns;
}

static void conclude_samples(struct watching *watching, struct activity *activity)
{
    SCOPED(buffer) text = {0};

    answer_open(&text, NULL, "{");
    if (watching->stacks) {
        stacks_answer(watching->stacks, &watching->sampler, &text);
    } else {
        answer_text(&text, "sample_refusal", watching->sample_refusal.message);
        answer_text(&text, "sample_hint", watching->sample_refusal.hint);
    }
    counts_answer_numbers(&watching->counts, &text);
    primitives_answer(&text);
    answer_close(&text, "}");

    OWNED_JSON json_t *answer = json_loads(buffer_text(&text), 0, NULL);
    activity_add_samples(activity, answer);
    activity->primitives = json_incref(json_object_get(answer, "primitives"));
    json_object_update(activity->by_number, json_object_get(answer, "by_number"));
}

static void conclude_counts(const struct watching *watching, struct activity *activity)
{
    const struct windows *windows = &watching->windows;
    const struct usage *used = &watching->tracker.used;
    double seen_cpu_s = windows->paces[PACE_CPU].sum;
    double seen_wall_s = windows->paces[PACE_WALL].sum;
    double totals[PACES] = {[PACE_CPU] = used->cpu_s,
                            [PACE_WALL] = activity->wall_s,
                            [PACE_READ_WRITES] = used->read_writes};

    activity->windows = windows->count;
    activity->call_s = watching->call_sum_s / (double)windows->count;
    activity->counting_s = watching->counting_sum_s / (double)windows->count;
    activity->calls = windows_extrapolate(windows, totals, activity->call_s);
    if (isnan(activity->calls.value)) {
        activity->count_refusal =
            *watching->count_refusal.message
                ? activity_refusal(watching->count_refusal.message, watching->count_refusal.hint)
                : xstrdup("nothing ran in the short periods when they were sampled. Try a longer "
                          "--duration");
        return;
    }
    activity->counted_part = windows->calls / activity->calls.value;
    activity->cpu_s = range_exact(used->cpu_s - fmin(windows->counting_s, seen_cpu_s / 2));
    if (isnan(activity->switches))
        activity->switches = watching->window_switches * (windows->calls > watching->window_switches
                                                              ? 1 / activity->counted_part
                                                              : used->cpu_s / seen_cpu_s);
    /* The sampler's own interrupts fall outside the windows. */
    activity->interrupts = range_scale(
        activity_interrupts(watching->machine.interrupts, seen_cpu_s, watching->machine.usage.cpu_s,
                            seen_wall_s * (double)sysconf(_SC_NPROCESSORS_ONLN)),
        used->cpu_s / seen_cpu_s);
    if (seen_cpu_s / seen_wall_s < used->cpu_s / activity->wall_s / 2) {
        activity->calls = range_widen(activity->calls, 2);
        warnings_add(&activity->warnings, "bursty-work",
                     "the work came in bursts that the counting mostly missed, so the number of "
                     "system calls is rough. Try a longer --duration");
    }
}

static bool check_busy(const struct watching *watching, const struct watch_target *target,
                       double wall_s, struct error *err)
{
    OWNED_MEMORY char *wall = units_value(wall_s, "s");
    OWNED_MEMORY char *cpu = units_value(watching->tracker.used.cpu_s, "s");

    if (watching->tracker.used.cpu_s > IDLE_BELOW * wall_s)
        return true;
    if (has_vanished(watching))
        return fail(err, ERROR_FAILED, "%s exited after %s, before any work was seen",
                    target->title, wall);
    if (target->scope == TRACK_CGROUP && !watching->tracker.most_members)
        return fail(err, ERROR_FAILED, "%s has no processes", target->title);
    error_hint(err, "watch it while it is under load");
    return fail(err, ERROR_FAILED, "%s is idle: it used %s of CPU time in %s", target->title, cpu,
                wall);
}

bool watch(const struct watch_target *target, double duration_s, const struct progress *progress,
           struct activity *activity, struct error *err)
{
    SCOPED(watching) watching = {0};

    begin(&watching, target);
    watching.end_ns = watching.start_ns + (int64_t)(duration_s * NS_PER_S);

    struct machine_usage before = usage_of_machine();
    run(&watching, target, progress);
    struct machine_usage after = usage_of_machine();
    const struct usage *used = &watching.tracker.used;
    double wall_s = clock_seconds(watching.scanned_ns - watching.start_ns);
    if (!check_busy(&watching, target, wall_s, err)) {
        interrupt_check(err);
        return false;
    }

    *activity = activity_none();
    activity->wall_s = wall_s;
    activity->cpu_s = range_exact(used->cpu_s);
    activity->faults = used->faults;
    activity->read_writes = used->read_writes;
    activity->switches = used->switches;
    activity->interrupts = activity_interrupts(after.interrupts - before.interrupts, used->cpu_s,
                                               after.usage.cpu_s - before.usage.cpu_s,
                                               wall_s * (double)sysconf(_SC_NPROCESSORS_ONLN));
    conclude_counts(&watching, activity);
    conclude_samples(&watching, activity);
    watch_warn_of_protections(&watching.tracker, &activity->warnings);

    OWNED_MEMORY char *wall = units_value(wall_s, "s");
    if (has_vanished(&watching) || watching.interrupted)
        warnings_add(&activity->warnings, "watch-ended-early",
                     "%s %s after %s, so the estimate covers only that time",
                     watching.interrupted ? "the watch" : target->title,
                     watching.interrupted ? "was interrupted" : "exited", wall);
    return true;
}
