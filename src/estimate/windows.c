#include "estimate/windows.h"

#include "estimate/activity.h"

/* With a single window there is no spread to go by. */
#define LONE_WINDOW_ERROR 1.0
/* Fewer may agree with each other by chance. */
#define CONVINCING_WINDOWS 10
/* Among a server's other work, counting an event costs several times what it does in a loop. */
#define COUNTING_IN_WINDOW_AT_MOST 10.0
#define SLOWED_PART_AT_MOST (1.0 / 3)

void windows_add(struct windows *windows, const struct window *window)
{
    windows->count++;
    windows->calls += window->calls;
    windows->calls_squared += window->calls * window->calls;
    windows->other_events += window->other_events;
    windows->counting_s +=
        (window->calls + COUNTING_OTHER_EVENT * window->other_events) * window->counting_s;
    for (int pace = 0; pace < PACES; pace++) {
        windows->paces[pace].sum += window->paces[pace];
        windows->paces[pace].squared += window->paces[pace] * window->paces[pace];
        windows->paces[pace].by_calls += window->paces[pace] * window->calls;
    }
}

/* Half the 95% interval of a ratio of sums, as a fraction of the ratio. */
static double sampling_error(const struct windows *windows, enum pace pace)
{
    double count = (double)windows->count;
    double ratio = windows->calls / windows->paces[pace].sum;
    double residuals = windows->calls_squared - 2 * ratio * windows->paces[pace].by_calls +
                       ratio * ratio * windows->paces[pace].squared;

    if (windows->count < 2)
        return LONE_WINDOW_ERROR;
    return stats_half_width(
        &(struct estimator){1, sqrt(fmax(0, residuals) * count / (count - 1)) / windows->calls,
                            count - 1},
        QUANTILE_PLAIN);
}

/* How far the pace would have moved in the windows, for the same calls, with nobody counting. */
static struct interval pace_uncounted(const struct windows *windows, enum pace pace, double call_s)
{
    double seen = windows->paces[pace].sum;

    if (pace == PACE_READ_WRITES)
        return range_exact(seen);

    /* Work that arrives from outside is not held up by counting; work in a loop is. */
    struct interval uncounted =
        pace == PACE_WALL
            ? range_within((struct interval){seen - windows->counting_s / 2,
                                             seen - windows->counting_s * COUNTING_AT_MOST, seen},
                           0, seen)
            : activity_less_counting(seen, windows->counting_s, windows->calls * call_s);
    double most_s =
        fmin(COUNTING_IN_WINDOW_AT_MOST * windows->counting_s, SLOWED_PART_AT_MOST * seen);

    uncounted.low = fmin(uncounted.low, seen - most_s);
    return uncounted;
}

static struct interval by_pace(const struct windows *windows, enum pace pace, double total,
                               double call_s)
{
    struct interval uncounted = pace_uncounted(windows, pace, call_s);
    double between = fmax(0, total - windows->paces[pace].sum);
    double calls = windows->calls;

    if (!(uncounted.value > 0) || !(total >= windows->paces[pace].sum))
        return RANGE_UNKNOWN;
    /* None seen: three is the most that chance hides. */
    if (calls == 0)
        return (struct interval){0, 0, 3 * between / uncounted.value};

    double error = sampling_error(windows, pace);
    return (struct interval){calls + between * calls / uncounted.value,
                             calls + between * calls / uncounted.high * fmax(0, 1 - error),
                             calls + between * calls / uncounted.low * (1 + error)};
}

struct interval windows_extrapolate(const struct windows *windows, const double totals[PACES],
                                    double call_s)
{
    struct interval by_cpu = by_pace(windows, PACE_CPU, totals[PACE_CPU], call_s);
    struct interval best = by_cpu;

    /* Another pace may be steadier, but only CPU time sees a burst that every window missed. */
    for (enum pace pace = PACE_WALL; pace < PACES; pace++) {
        struct interval other = by_pace(windows, pace, totals[pace], call_s);

        if (other.value >= by_cpu.low && other.value <= by_cpu.high &&
            other.high - other.low < best.high - best.low)
            best = other;
    }
    if (windows->count < CONVINCING_WINDOWS)
        best.high = fmax(best.high, by_cpu.high);

    /* One sendfile is two of the reads and writes. */
    double least =
        totals[PACE_READ_WRITES] / fmax(1, windows->paces[PACE_READ_WRITES].sum / windows->calls);
    /* These calls were counted throughout. What the windows missed of them, they missed of all. */
    if (best.value > 0 && least > best.value)
        best = range_scale(best, least / best.value);
    return range_within(best, fmax(0, least), INFINITY);
}
