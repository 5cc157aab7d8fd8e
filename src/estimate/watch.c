/*
 * CPU time and faults are read from /proc for the whole watch, and the kernel is sampled
 * throughout. Events are counted only in short windows at random times.
 */
#include "estimate/watch.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/observe/hardware.h"
#include "agent/observe/request.h"
#include "agent/observe/stacks.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/interrupt.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "estimate/census.h"
#include "estimate/kernel_names.h"

#define WINDOW_NS (20 * NS_PER_MS)
/* What counting may add to a system call, on average over the watch. */
#define ALLOWANCE_S 12e-9
#define LEAST_DUTY 0.021
#define MOST_DUTY 0.1
/* A counted call that takes this many times as long as a plain one may have been disturbed. */
#define SUSPECT_SLOWDOWN 2.5
/* A window that takes this many times as long as the one before it has been held up. */
#define STALLED_WINDOW 3
#define LONGEST_NAP_NS (250 * NS_PER_MS)
/* Scans of /proc take at most this part of one CPU. */
#define SCAN_DUTY 0.02
#define MACHINE_SCAN_DUTY 0.001
#define IDLE_BELOW 0.001
/* Primes, so as not to keep step with the tick. In a virtual machine, a sample can take 20 µs. */
#define SAMPLES_PER_S 127
#define FEWER_SAMPLES_PER_S 61
#define MANY_CPUS 16

struct watcher {
    const struct watch_target *target;
    struct tracker tracker;
    struct counter *counter;    /* NULL: refused */
    struct error count_refusal; /* if set, it no longer counts */
    struct sampler sampler;
    struct error sample_refusal;
    struct kernel_names *names; /* NULL: the samples have no names */
    struct census *census;      /* for the whole machine; else `account` has everything */
    struct account account;
    struct timings timings;
    struct random random;
    pid_t self;
    bool counts_returns;
    int64_t scan_ns; /* how long the last took */
    int64_t scanned_ns;
    int64_t next_window_ns;
    double last_window_s;
    bool was_woken;

    /* Since the last watcher_take. */
    struct period {
        int64_t start_ns;
        struct usage used_before;
        struct machine_usage machine_before;
        double own_cpu_before_s;
        double samples;
        double windows;
        double window_s;
        double call_sum_s;
        double counting_sum_s;
    } period;
};

static double own_cpu_s(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void take_record(void *context, const struct sampler_record *record)
{
    struct watcher *watcher = context;

    if (record->header.type != PERF_RECORD_SAMPLE) {
        if (watcher->census)
            census_note_record(watcher->census, record);
        return;
    }
    if ((pid_t)record->sample.pid == watcher->self || (watcher->census && !record->sample.pid))
        return;

    bool in_kernel = sampler_is_in_kernel(record);
    const char *frame = !watcher->names ? NULL
                        : in_kernel     ? kernel_names_frame(watcher->names, record->sample.address)
                                        : USER_FRAME;

    watcher->period.samples++;
    if (watcher->census)
        census_add_sample(watcher->census, (pid_t)record->sample.pid, frame, in_kernel);
    else if (frame)
        account_add_sample(&watcher->account, frame);
}

static void take_records(struct watcher *watcher)
{
    sampler_drain(&watcher->sampler);
    sampler_replay(&watcher->sampler, take_record, watcher);
}

static void scan(struct watcher *watcher)
{
    take_records(watcher);

    double before_s = own_cpu_s();
    tracker_scan(&watcher->tracker);
    watcher->scanned_ns = clock_now_ns();
    if (watcher->census)
        census_add_scan(watcher->census, &watcher->tracker);
    watcher->scan_ns = (int64_t)((own_cpu_s() - before_s) * (double)NS_PER_S);
}

static bool has_vanished(const struct watcher *watcher)
{
    const struct watch_target *target = watcher->target;

    return target->roots.count && !target->cgroups.count && !tracker_has_living(&watcher->tracker);
}

static void nap(struct watcher *watcher, int64_t length_ns, int wake_fd)
{
    struct timespec length = clock_timespec(length_ns > 0 ? length_ns : 0);
    struct pollfd fds[] = {{interrupt_fd(), POLLIN, 0}, {wake_fd, POLLIN, 0}};

    watcher->was_woken |= ppoll(fds, COUNT(fds), &length, NULL) != 0;
}

static void take_count(void *context, pid_t pid, size_t slot, uint64_t amount)
{
    struct watcher *watcher = context;

    if (watcher->census)
        census_add_count(watcher->census, pid, slot, amount);
    else
        counts_add(&watcher->account.window, pid, slot, amount);
}

/* These are counted between the windows, so they do not depend on a window. */
static void take_only_returns(void *watcher, pid_t pid, size_t slot, uint64_t amount)
{
    if (slot == SLOT_RETURNS)
        take_count(watcher, pid, slot, amount);
}

static bool collect(struct watcher *watcher, bool drops_window)
{
    return counter_collect(watcher->counter, drops_window ? take_only_returns : take_count, watcher,
                           &watcher->count_refusal);
}

static void end_window(struct watcher *watcher, double length_s, double counting_s)
{
    if (watcher->census)
        census_end_window(watcher->census, length_s, counting_s);
    else
        account_end_window(&watcher->account, length_s, counting_s);
}

static bool is_counting(const struct watcher *watcher)
{
    return watcher->counter && !watcher->count_refusal.kind;
}

/* Returns its length, or 0. `counted_call_s` gets the time of a null call in it. */
static double keep_counting(struct watcher *watcher, double call_s, double *counted_call_s)
{
    double length_s = 0;
    sigset_t stops;
    sigset_t before;

    /* Stopped with the counter attached, spectax would go on slowing the whole machine. */
    sigemptyset(&stops);
    sigaddset(&stops, SIGTSTP);
    sigprocmask(SIG_BLOCK, &stops, &before);
    if (counter_start(watcher->counter, &watcher->count_refusal)) {
        *counted_call_s = primitives_time_call();
        nap(watcher, WINDOW_NS, -1);
        if (*counted_call_s > SUSPECT_SLOWDOWN * call_s)
            *counted_call_s = fmin(*counted_call_s, primitives_time_call());
        length_s = clock_seconds(counter_stop(watcher->counter));
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return length_s;
}

/* A call's other events, such as wake-ups and allocations, are counted at its expense. */
static double affordable_duty(const struct watcher *watcher)
{
    const struct windows *windows = &watcher->account.windows;
    double call_s = windows->calls > 0 ? windows->counting_s / windows->calls
                                       : watcher->period.counting_sum_s / watcher->period.windows;

    return range_bound(ALLOWANCE_S / call_s, LEAST_DUTY, MOST_DUTY);
}

static void count_window(struct watcher *watcher)
{
    struct period *period = &watcher->period;
    double call_s = primitives_time_round(&watcher->timings);
    double counted_call_s = 0;
    double length_s = keep_counting(watcher, call_s, &counted_call_s);
    double counting_s = fmax(0, counted_call_s - call_s);
    /* While a hypervisor holds a CPU back, its task seems to run and to make no calls. */
    bool stalled =
        length_s > STALLED_WINDOW * fmax(watcher->last_window_s, clock_seconds(WINDOW_NS));

    watcher->last_window_s = length_s;
    take_records(watcher);
    if (!is_counting(watcher) || !collect(watcher, stalled) || stalled)
        return;
    end_window(watcher, length_s, counting_s);
    period->windows++;
    period->window_s += length_s;
    period->call_sum_s += call_s;
    period->counting_sum_s += counting_s;

    /* The longer it counted, and the more that costs here, the longer the rest. */
    double duty = watcher->census ? LEAST_DUTY : affordable_duty(watcher);
    /* Regular windows could keep step with a periodic workload. */
    double jitter = 0.5 + (double)random_below(&watcher->random, 1001) / 1000;
    watcher->next_window_ns =
        clock_now_ns() + (int64_t)(length_s * (1 / duty - 1) * jitter * (double)NS_PER_S);
}

bool watcher_run(struct watcher *watcher, double duration_s, int wake_fd)
{
    int64_t end_ns = clock_now_ns() + (int64_t)(duration_s * (double)NS_PER_S);
    double scan_duty = watcher->census ? MACHINE_SCAN_DUTY : SCAN_DUTY;

    watcher->was_woken = false;
    for (int64_t now_ns; (now_ns = clock_now_ns()) < end_ns;) {
        int64_t until_ns = now_ns + LONGEST_NAP_NS < end_ns ? now_ns + LONGEST_NAP_NS : end_ns;

        if (watcher->was_woken || has_vanished(watcher))
            return false;
        if (is_counting(watcher) && now_ns >= watcher->next_window_ns) {
            count_window(watcher);
            continue;
        }
        if (is_counting(watcher) && watcher->next_window_ns < until_ns)
            until_ns = watcher->next_window_ns;
        nap(watcher, until_ns - now_ns, wake_fd);
        /* A process that exits takes along what it has used since the last scan. */
        if ((double)(clock_now_ns() - watcher->scanned_ns) * scan_duty > (double)watcher->scan_ns)
            scan(watcher);
        else
            take_records(watcher);
    }
    return !watcher->was_woken;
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

static struct tracker tracker_for(const struct watch_target *target, struct counter *counter)
{
    return (struct tracker){target->scope, target->roots, target->cgroups, .counter = counter};
}

static bool open_for_chosen(struct watcher *watcher)
{
    SCOPED(tracker) first_look = tracker_for(watcher->target, NULL);
    struct error *err = &watcher->sample_refusal;

    tracker_scan(&first_look);
    if (check_namespaces(&first_look, &watcher->count_refusal))
        watcher->counter = counter_open(COUNT_CHOSEN, &watcher->count_refusal);
    return watcher->counter ? sampler_open_filtered(&watcher->sampler,
                                                    counter_sample_filter(watcher->counter), err)
                            : sampler_open_following(&watcher->sampler, &first_look, err);
}

static bool open_for_machine(struct watcher *watcher)
{
    watcher->counter = counter_open(COUNT_EVERYONE, &watcher->count_refusal);
    watcher->sampler.with_names = true;

    bool samples = sampler_open_filtered(&watcher->sampler, -1, &watcher->sample_refusal);
    watcher->census = census_new(samples ? 1 / (double)watcher->sampler.per_s : 0);
    return samples;
}

static void begin_period(struct watcher *watcher)
{
    watcher->period = (struct period){watcher->scanned_ns, watcher->tracker.used,
                                      usage_of_machine(), .own_cpu_before_s = own_cpu_s()};
}

struct watcher *watcher_new(const struct watch_target *target)
{
    struct watcher *watcher = xcalloc(1, sizeof(*watcher));

    watcher->target = target;
    watcher->self = getpid();
    watcher->sampler.per_s =
        sysconf(_SC_NPROCESSORS_ONLN) <= MANY_CPUS ? SAMPLES_PER_S : FEWER_SAMPLES_PER_S;
    watcher->random = random_stream((uint64_t)clock_now_ns(), 0);
    if (target->scope == TRACK_MACHINE ? open_for_machine(watcher) : open_for_chosen(watcher)) {
        watcher->names = kernel_names_new();
        if (!watcher->names) {
            error_set(&watcher->sample_refusal, ERROR_UNAVAILABLE, SAMPLER_NO_ADDRESSES);
            error_hint(&watcher->sample_refusal, SAMPLER_NEEDS);
        }
    }
    watcher->tracker = tracker_for(target, watcher->counter);
    scan(watcher);
    if (watcher->counter && hardware_return_event() &&
        !text_equal(environment_setting("SPECTAX_COUNTERS"), "off"))
        watcher->counts_returns =
            counter_add_returns(watcher->counter, hardware_return_event(), HARDWARE_RETURN_PERIOD);
    sampler_enable(&watcher->sampler, true);
    begin_period(watcher);
    watcher->next_window_ns = watcher->scanned_ns + 2 * WINDOW_NS;
    return watcher;
}

void watcher_free(struct watcher *watcher)
{
    if (!watcher)
        return;
    census_free(watcher->census);
    account_clear(&watcher->account);
    kernel_names_free(watcher->names);
    sampler_clear(&watcher->sampler);
    tracker_clear(&watcher->tracker);
    counter_free(watcher->counter);
    free(watcher);
}

static struct activity conclude_chosen(struct watcher *watcher, const struct watch_facts *facts)
{
    struct usage used = watcher->tracker.used;
    double sample_s = 1 / (double)watcher->sampler.per_s;
    double sampled_s = watcher->period.samples * sample_s;

    usage_add(&used, &watcher->period.used_before, -1);

    /* Samples are a random draw, so only a clear surplus shows tasks that /proc missed. */
    bool missed_tasks =
        activity_missed_tasks(used.cpu_s, sampled_s - 2 * sqrt(watcher->period.samples) * sample_s);
    if (missed_tasks) {
        double scale = used.cpu_s > 0 ? sampled_s / used.cpu_s : 0;

        used.cpu_s = sampled_s;
        used.system_s *= scale;
        for (size_t which = 0; which < OPT_INS; which++)
            used.opted_in_s[which] *= scale;
    }

    struct activity activity = account_conclude(&watcher->account, &used, missed_tasks, facts);
    account_clear(&watcher->account);
    return activity;
}

static json_t *time_primitives(const struct watcher *watcher)
{
    SCOPED(buffer) text = {0};

    answer_open(&text, NULL, "{");
    primitives_answer(&text, &watcher->timings);
    answer_close(&text, "}");

    OWNED_JSON json_t *answer = json_loads(buffer_text(&text), 0, NULL);
    return json_incref(json_object_get(answer, "primitives"));
}

void watcher_take(struct watcher *watcher, struct observations *observations)
{
    const struct period *period = &watcher->period;
    struct activity *whole = &observations->whole;

    scan(watcher);
    if (watcher->counts_returns && is_counting(watcher) && collect(watcher, false))
        end_window(watcher, 0, 0);

    struct watch_facts facts = {
        .counter = is_counting(watcher) ? watcher->counter : NULL,
        .counts_returns = watcher->counts_returns && is_counting(watcher),
        .wall_s = clock_seconds(watcher->scanned_ns - period->start_ns),
        .window_s = period->window_s,
        .call_s = period->call_sum_s / period->windows,
        .counting_s = period->counting_sum_s / period->windows,
        .own_cpu_s = own_cpu_s() - period->own_cpu_before_s,
        .machine = usage_of_machine_since(&period->machine_before),
    };
    observations->subject = xstrdup(watcher->target->title);
    observations->workload = xstrdup("--service 'YOUR SERVER' -- YOUR BENCHMARK");
    observations->basis = "measured";
    observations->primitives = time_primitives(watcher);
    if (watcher->census)
        census_conclude(watcher->census, &facts, observations);
    else
        *whole = conclude_chosen(watcher, &facts);
    if (watcher->count_refusal.kind)
        whole->count_refusal =
            activity_refusal(watcher->count_refusal.message, watcher->count_refusal.hint);
    else if (isnan(whole->calls.value))
        whole->count_refusal = xstrdup("nothing ran in the short periods when they were sampled. "
                                       "Try a longer --duration");
    if (watcher->sample_refusal.kind)
        whole->sample_refusal =
            activity_refusal(watcher->sample_refusal.message, watcher->sample_refusal.hint);
    begin_period(watcher);
}

static bool check_busy(const struct watcher *watcher, const struct activity *activity,
                       struct error *err)
{
    const struct watch_target *target = watcher->target;
    OWNED_MEMORY char *wall = units_value(activity->wall_s, "s");
    OWNED_MEMORY char *cpu = units_value(activity->cpu_s.value, "s");

    if (watcher->census || activity->cpu_s.value > IDLE_BELOW * activity->wall_s)
        return true;
    if (has_vanished(watcher))
        return fail(err, ERROR_FAILED, "%s exited after %s, before any work was seen",
                    target->title, wall);
    if (target->cgroups.count && !watcher->tracker.most_members)
        return fail(err, ERROR_FAILED, "%s has no processes", target->title);
    error_hint(err, "watch it while it is under load");
    return fail(err, ERROR_FAILED, "%s is idle: it used %s of CPU time in %s", target->title, cpu,
                wall);
}

bool watch(const struct watch_target *target, double duration_s, const struct progress *progress,
           struct observations *observations, struct error *err)
{
    OWNED(watcher) *watcher = watcher_new(target);
    OWNED_MEMORY char *doing = xformat("watching %s", target->title);
    int64_t start_ns = clock_now_ns();

    for (double left_s; (left_s = duration_s - clock_seconds_since(start_ns)) > 0;) {
        progress->update(doing, left_s, false);
        if (!watcher_run(watcher, fmin(left_s, 1), -1) &&
            (interrupt_signal() || has_vanished(watcher)))
            break;
    }
    watcher_take(watcher, observations);
    if (!check_busy(watcher, &observations->whole, err)) {
        interrupt_check(err);
        return false;
    }

    OWNED_MEMORY char *wall = units_value(observations->whole.wall_s, "s");
    if (has_vanished(watcher) || interrupt_signal())
        warnings_add(&observations->whole.warnings, "watch-ended-early",
                     "%s %s after %s, so the estimate covers only that time",
                     interrupt_signal() ? "the watch" : target->title,
                     interrupt_signal() ? "was interrupted" : "exited", wall);
    return true;
}
