#include "estimate/kernel_work.h"

#include <stdlib.h>

#include "agent/observe/counts.h"
#include "base/text.h"
#include "estimate/profile.h"

#define LEAST_SAMPLES 20
/* The least rate at which the kernel divides CPU time into user and system time. */
#define TICKS_PER_S 100

/* How far the table is off for real programs, and on kernels other than its own. */
#define TABLE_WITHIN 1.35
#define BRANCHES_WITHIN 2.0
/* The indirect branches of Linux 6.1 over the table's, as bench/estimate-count finds them. */
#define OLD_KERNEL_BRANCHES 2.8
#define HARDWARE_WITHIN 1.1
/* A hardware count that is this many times off the table's is of some other event. */
#define HARDWARE_PLAUSIBLE_WITHIN 5.0

/* The time that ordinary kernel code works between two returns, with no thunks. */
#define BETWEEN_RETURNS_S ((struct interval){12e-9, 6e-9, 30e-9})
#define BRANCHES_PER_RETURN 0.05
/* The part of the system time that is ordinary code, where no profile tells. */
#define ORDINARY_PART ((struct interval){0.8, 0.3, 1})
/* The most that thunks took of any kernel path under User-Mode Linux. */
#define THUNKS_OF_KERNEL_AT_MOST 0.72
/* Code that copies or clears returns about once for each page. */
#define THUNKS_OF_BULK_AT_MOST 0.1

/* Typical times in the kernel, for guessing at what was not counted. */
#define CALL_BODY_S 2e-6
#define FAULT_S 1e-6
#define COPIED_BYTES_PER_S 10e9

/* Wilson's 95% interval, which holds for few hits and for none. */
static struct interval proportion(double part, double tries)
{
    const double z = 1.96;
    double hits = range_bound(part, 0, 1) * tries;
    double middle = (hits + z * z / 2) / (tries + z * z);
    double half = z * sqrt(hits * (tries - hits) / tries + z * z / 4) / (tries + z * z);

    return range_within((struct interval){hits / tries, middle - half, middle + half}, 0, 1);
}

/* Sets the work's parts of the CPU time. Returns that of ordinary kernel code, if there is a
 * profile. */
static struct interval divide_time(const struct activity *activity, struct kernel_work *work)
{
    double samples = tally_sum(activity->samples);
    double parts[CODE_KINDS] = {0};
    const char *frame;
    json_t *count;

    if (samples < LEAST_SAMPLES) {
        work->kernel_part = proportion(activity->system_s / activity->cpu_s.value,
                                       1 + activity->cpu_s.value * TICKS_PER_S);
        return RANGE_UNKNOWN;
    }
    json_object_foreach (activity->samples, frame, count)
        parts[symbol_code_kind(frame)] += json_number_value(count) / samples;
    work->kernel_part = proportion(1 - parts[CODE_USER], samples);
    work->bulk_part = parts[CODE_BULK];
    return proportion(parts[CODE_ORDINARY], samples);
}

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

/* A call takes at least as long as a null call, and every read and write is known to be one. */
static struct interval guess_calls(const struct activity *activity, const struct kernel_pace *pace,
                                   struct interval kernel_s)
{
    double least = or_zero(activity->read_writes);
    double left_s = kernel_s.value - or_zero(activity->faults) * FAULT_S -
                    or_zero(activity->bytes) / COPIED_BYTES_PER_S;

    return range_within((struct interval){left_s / (pace->null_call_s + CALL_BODY_S), least,
                                          kernel_s.high / pace->null_call_s},
                        least, INFINITY);
}

static void count_entries(const struct activity *activity, const struct kernel_pace *pace,
                          struct kernel_work *work)
{
    double process_switches = number_at(activity->events, "process_switches");

    work->has_guessed_calls = isnan(activity->calls.value);
    work->calls =
        work->has_guessed_calls
            ? guess_calls(activity, pace, range_scale(work->kernel_part, work->cpu_s.value))
            : activity->calls;
    work->faults = or_zero(activity->faults);
    work->interrupts = isnan(activity->interrupts.value) ? range_exact(0) : activity->interrupts;
    work->switches = isnan(activity->switches)
                         ? (struct interval){work->calls.value / 4, 0, work->calls.high}
                         : range_exact(activity->switches);
    /* Between threads of one process, or to the idle task and back, the process stays the same. */
    work->process_switches = isnan(process_switches) ? (struct interval){work->switches.value / 2,
                                                                         0, work->switches.high}
                                                     : range_exact(process_switches);
}

const struct operation_work *kernel_work_of_call(const char *name)
{
    const struct operation_work *other = return_table_calls;

    for (const struct operation_work *row = return_table_calls; row->name; row++) {
        if (name && text_equal(row->name, name))
            return row;
        if (text_equal(row->name, "other"))
            other = row;
    }
    return other;
}

static void add_row(struct operation_work *sum, const struct operation_work *row, double count)
{
    if (isnan(count))
        return;
    sum->returns += count * row->returns;
    sum->branches += count * row->branches;
}

static struct operation_work by_table(const struct activity *activity)
{
    double numbered = tally_sum(activity->by_number);
    struct operation_work sum = {0};
    const char *key;
    json_t *count;

    json_object_foreach (activity->by_number, key, count)
        add_row(&sum, kernel_work_of_call(syscall_name(strtol(key, NULL, 10))),
                json_number_value(count) / numbered * activity->calls.value);
    for (const struct operation_work *row = return_table_events; row->name; row++)
        add_row(&sum, row,
                text_equal(row->name, "faults")      ? activity->faults
                : text_equal(row->name, "kibibytes") ? activity->bytes / 1024
                                                     : number_at(activity->events, row->name));
    return sum;
}

/* The returns that ordinary code makes in this time, when thunks add `thunks_s` to each. */
static struct interval returns_in(struct interval time_s, double thunks_s)
{
    return range_multiply(time_s,
                          range_invert(range_add(BETWEEN_RETURNS_S, range_exact(thunks_s))));
}

/*
 * Ordinary code that the counted events cannot explain even at the slowest pace is work that the
 * table does not know, such as io_uring's or a driver's. It may also be time spent on cache misses.
 */
static struct interval unexplained_returns(struct interval counted, struct interval ordinary_s,
                                           double thunks_s)
{
    double slowest_s = BETWEEN_RETURNS_S.high + thunks_s;
    double left_s = fmax(0, ordinary_s.value - counted.value * slowest_s);

    return (struct interval){left_s / slowest_s,
                             fmax(0, ordinary_s.low - counted.high * slowest_s) / (3 * slowest_s),
                             left_s / (BETWEEN_RETURNS_S.value + thunks_s)};
}

static double branch_ratio(const struct kernel_pace *pace, double in_table)
{
    return in_table * (pace->lacks_static_calls ? OLD_KERNEL_BRANCHES : 1);
}

/* Returns the indirect branches for each return. */
static double count_returns(const struct activity *activity, const struct kernel_pace *pace,
                            struct interval ordinary_part, struct kernel_work *work)
{
    struct operation_work sum = by_table(activity);
    double ratio =
        branch_ratio(pace, sum.returns > 0 ? sum.branches / sum.returns : BRANCHES_PER_RETURN);
    double thunks_s = pace->return_s + ratio * pace->branch_s;
    struct interval spread = activity->calls.value > 0
                                 ? range_scale(activity->calls, 1 / activity->calls.value)
                                 : range_exact(1);

    work->returns_source = RETURNS_BY_EVENTS;
    work->returns = range_multiply(range_widen(range_exact(sum.returns), TABLE_WITHIN), spread);
    if (pace->is_emulated)
        return ratio;
    if (!isnan(ordinary_part.value))
        work->returns =
            range_add(work->returns,
                      unexplained_returns(work->returns,
                                          range_scale(ordinary_part, work->cpu_s.value), thunks_s));

    double most_part = THUNKS_OF_KERNEL_AT_MOST * (work->kernel_part.high - work->bulk_part) +
                       THUNKS_OF_BULK_AT_MOST * work->bulk_part;
    double most = most_part * work->cpu_s.value / thunks_s;
    if (work->returns.value > most)
        work->returns = range_scale(work->returns, most / work->returns.value);
    work->returns.high = fmax(work->returns.value, fmin(work->returns.high, most));
    return ratio;
}

static void infer_returns(const struct activity *activity, const struct kernel_pace *pace,
                          struct interval ordinary_part, struct kernel_work *work)
{
    struct interval ordinary_s = range_scale(ordinary_part, work->cpu_s.value);

    work->returns_source = isnan(ordinary_s.value) ? RETURNS_BY_SYSTEM_TIME : RETURNS_BY_PROFILE;
    if (isnan(ordinary_s.value)) {
        struct interval kernel_s = range_scale(work->kernel_part, work->cpu_s.value);
        double known_s = or_zero(activity->bytes) / COPIED_BYTES_PER_S +
                         or_zero(activity->read_writes) * pace->null_call_s;
        double left = kernel_s.value > 0 ? fmax(0.1, 1 - known_s / kernel_s.value) : 1;

        ordinary_s = range_multiply(kernel_s, ORDINARY_PART);
        ordinary_s = (struct interval){ordinary_s.value * left, ordinary_s.low * left * left,
                                       ordinary_s.high};
    }
    work->returns = returns_in(
        ordinary_s, pace->return_s + branch_ratio(pace, BRANCHES_PER_RETURN) * pace->branch_s);
}

struct kernel_work kernel_work_of(const struct activity *activity, const struct kernel_pace *pace)
{
    struct kernel_work work = {.cpu_s = activity->cpu_s};
    struct interval ordinary_part = divide_time(activity, &work);
    double ratio = branch_ratio(pace, BRANCHES_PER_RETURN);

    count_entries(activity, pace, &work);
    if (work.has_guessed_calls || !pace->has_syscall_names)
        infer_returns(activity, pace, ordinary_part, &work);
    else
        ratio = count_returns(activity, pace, ordinary_part, &work);

    /* The counter counts in large steps, so a small count is rougher than the table's. */
    double retired = activity->returns / (1 + (pace->has_retpolines ? ratio : 0));
    if (!isnan(retired) &&
        fmax(retired, work.returns.value) > LEAST_SAMPLES * HARDWARE_RETURN_PERIOD) {
        work.has_odd_counter = retired * HARDWARE_PLAUSIBLE_WITHIN < work.returns.low ||
                               retired > HARDWARE_PLAUSIBLE_WITHIN * work.returns.high;
        if (!work.has_odd_counter) {
            work.returns_source = RETURNS_BY_HARDWARE;
            work.returns = range_widen(range_exact(retired), HARDWARE_WITHIN);
        }
    }
    work.branches = range_multiply(work.returns, range_widen(range_exact(ratio), BRANCHES_WITHIN));
    return work;
}
