#include "estimate/account.h"

#include <unistd.h>

#include "agent/observe/request.h"
#include "base/clock.h"
#include "base/text.h"

void account_add_sample(struct account *account, const char *frame)
{
    account->samples = account->samples ?: json_object();
    tally_add(account->samples, frame, 1);
}

/* As /proc/PID/io counts them: a call that copies between files is both a read and a write. */
static double read_writes_in(const struct counts *counts)
{
    double sum = 0;

    for (long number = 0; number < COUNTER_NUMBERS; number++) {
        const char *name = counts->slots[number] ? syscall_name(number) : NULL;

        if (!name)
            continue;
        if (text_index(LIST("read", "write", "readv", "writev", "pread64", "pwrite64", "preadv",
                            "pwritev", "preadv2", "pwritev2"),
                       name) >= 0)
            sum += (double)counts->slots[number];
        else if (text_index(LIST("sendfile", "sendfile64", "copy_file_range"), name) >= 0)
            sum += 2 * (double)counts->slots[number];
    }
    return sum;
}

void account_end_window(struct account *account, double length_s, double counting_s)
{
    const uint64_t *slots = account->window.slots;

    account->idle_wall_s += length_s;
    account->counted.slots[SLOT_RETURNS] += slots[SLOT_RETURNS];
    account->window.slots[SLOT_RETURNS] = 0;
    /* An idle window says nothing about the calls for each second of CPU time. */
    if (!slots[SLOT_RUN_NS])
        return;

    struct window window = {
        .calls = (double)counts_calls(&account->window),
        .paces = {[PACE_CPU] = (double)slots[SLOT_RUN_NS] / (double)NS_PER_S,
                  [PACE_WALL] = account->idle_wall_s,
                  [PACE_READ_WRITES] = read_writes_in(&account->window)},
        .counting_s = counting_s,
    };
    for (size_t slot = SLOT_SWITCHES; slot < SLOT_RUN_NS; slot++)
        window.other_events += (double)slots[slot];
    windows_add(&account->windows, &window);
    for (size_t slot = 0; slot < SLOTS; slot++)
        account->counted.slots[slot] += slots[slot];
    account->window = (struct counts){0};
    account->idle_wall_s = 0;
}

static void add_counts(const struct account *account, const struct counter *counter, double scale,
                       struct activity *activity)
{
    SCOPED(buffer) text = {0};

    answer_open(&text, NULL, "{");
    counts_answer(counter, &account->counted, &text);
    answer_close(&text, "}");

    OWNED_JSON json_t *answer = json_loads(buffer_text(&text), 0, NULL);
    tally_add_all(activity->by_number, json_object_get(answer, "by_number"), 1);
    tally_add_all(activity->events, json_object_get(answer, "events"), scale);
}

static void extrapolate(const struct account *account, bool missed_tasks,
                        const struct watch_facts *facts, struct activity *activity)
{
    const struct windows *windows = &account->windows;
    const struct machine_usage *machine = &facts->machine;
    /* The counter's clock runs on while a hypervisor has taken the CPU away. */
    double with_stolen =
        machine->usage.cpu_s > 0 ? 1 + machine->stolen_s / machine->usage.cpu_s : 1;
    double seen_s = windows->paces[PACE_CPU].sum;
    double totals[PACES] = {[PACE_CPU] = fmax(seen_s, activity->cpu_s.value * with_stolen),
                            [PACE_WALL] = facts->wall_s,
                            [PACE_READ_WRITES] = activity->read_writes};
    double counting_s = fmin(windows->counting_s, seen_s / 2);

    activity->calls = windows_extrapolate(windows, totals, facts->call_s);
    if (isnan(activity->calls.value))
        return;

    /* Other events keep step with the calls, unless there are too few calls to tell. */
    bool has_many_calls = windows->calls > 0 && windows->calls >= windows->other_events / 10;
    double scale = has_many_calls ? activity->calls.value / windows->calls
                                  : (totals[PACE_CPU] - counting_s) / (seen_s - counting_s);
    add_counts(account, facts->counter, scale, activity);
    activity->windows = (double)windows->count;
    activity->counting_s = facts->counting_s;
    activity->counted_part = 1 / scale;
    activity->cpu_s =
        range_exact(activity->cpu_s.value - fmin(counting_s, activity->cpu_s.value / 2));
    activity->switches = number_at(activity->events, "switches");
    if (missed_tasks)
        activity->faults = fmax(activity->faults, number_at(activity->events, "faults"));
    if (seen_s / facts->window_s < totals[PACE_CPU] / facts->wall_s / 2) {
        activity->calls = range_widen(activity->calls, 2);
        warnings_add(&activity->warnings, "bursty-work",
                     "the work came in bursts that the counting mostly missed, so the number of "
                     "system calls is rough. Try a longer --duration");
    }
}

struct activity account_conclude(const struct account *account, const struct usage *used,
                                 bool missed_tasks, const struct watch_facts *facts)
{
    struct activity activity = activity_of_usage(used, facts->wall_s);

    activity.interrupts =
        activity_interrupts(facts->machine.interrupts, used->cpu_s, facts->machine.usage.cpu_s,
                            facts->wall_s * (double)sysconf(_SC_NPROCESSORS_ONLN));
    tally_add_all(activity.samples, account->samples, 1);
    if (facts->counter && account->windows.count)
        extrapolate(account, missed_tasks, facts, &activity);
    if (facts->counts_returns)
        activity.returns = (double)(account->counted.slots[SLOT_RETURNS]) * facts->wall_s /
                           (facts->wall_s - facts->window_s);
    return activity;
}

void account_clear(struct account *account)
{
    json_decref(account->samples);
    *account = (struct account){0};
}
