#include "estimate/model.h"

/*
 * A sample lands after the stall, so most of a thunk's cost can be booked to the branch's target.
 * The upper end therefore goes by the time in the kernel: thunks take about this much of code that
 * does little between calls, as bench/estimate-thunks shows.
 */
#define THUNKS_OF_KERNEL_AT_MOST 0.5
/* Other work can hide some of the time in a thunk. */
#define THUNK_COST_AT_LEAST 0.5

enum end {
    LOW,
    MIDDLE,
    HIGH,
};

static double at(struct interval range, enum end end)
{
    return end == LOW ? range.low : end == HIGH ? range.high : range.value;
}

static double sweep_refill_s(const struct refill *refill, double gap_s)
{
    double from_gap_s = 0;
    double from_refill_s = 0;

    for (size_t i = 0; i < refill->sweep_count; i++) {
        if (gap_s < refill->sweep[i].gap_s)
            return from_refill_s + (refill->sweep[i].refill_s - from_refill_s) *
                                       (gap_s - from_gap_s) / (refill->sweep[i].gap_s - from_gap_s);
        from_gap_s = refill->sweep[i].gap_s;
        from_refill_s = refill->sweep[i].refill_s;
    }
    return from_refill_s;
}

/*
 * A working set grows about as the square root of the time that it has. Past the longest gap that
 * was calibrated, it may go on so or stop: the ends take one each.
 */
static double calibrated_refill_s(const struct refill *refill, double gap_s, enum end end)
{
    double beyond = fmax(1, gap_s / refill->longest_gap_s);
    double growth = end == LOW ? 1 : end == HIGH ? sqrt(beyond) : sqrt(sqrt(beyond));

    return fmin(at(refill->locality, end) * sqrt(gap_s / beyond) * growth,
                fmax(sweep_refill_s(refill, gap_s), refill->largest_refill_s));
}

/* `apart_s` is the time from one event to the next, with the mechanism off. */
static double refill_s(const struct price *price, double apart_s, enum end end)
{
    const struct refill *refill = &price->refill;
    double event_s = at(price->event_s, end);

    if (refill->kind == REFILL_CALIBRATED)
        return calibrated_refill_s(refill, fmax(0, apart_s - refill->null_call_s), end);
    if (refill->kind == REFILL_NONE || end == LOW)
        return 0;
    return (end == HIGH ? refill->at_most : 1) * fmin(event_s, apart_s);
}

/* The observed time holds the cost, and the cost depends on what is left: find where both hold. */
static double apart_without_s(const struct price *price, double observed_s, double least_s,
                              enum end end)
{
    double low_s = fmin(least_s, observed_s);
    double high_s = observed_s;

    for (int step = 0; step < 60; step++) {
        double middle_s = (low_s + high_s) / 2;

        if (middle_s + at(price->event_s, end) + refill_s(price, middle_s, end) > observed_s)
            high_s = middle_s;
        else
            low_s = middle_s;
    }
    return low_s;
}

static double count_events(unsigned taxes, const struct activity *activity, enum end end)
{
    double interrupts = at(activity->interrupts, end);

    return (taxes & EVENT_SYSCALL ? at(activity->calls, end) : 0) +
           (taxes & EVENT_FAULT ? activity->faults : 0) +
           (taxes & EVENT_INTERRUPT && !isnan(interrupts) ? interrupts : 0) +
           (taxes & EVENT_CONTEXT_SWITCH ? activity->switches : 0);
}

static double cost_at(const struct price *price, const struct activity *activity, bool is_running,
                      enum end end, double *refilling_s)
{
    double events = count_events(price->taxes, activity, end);
    /* The least CPU time gives the highest share. */
    double observed_s = at(activity->cpu_s, HIGH - end) / events;

    *refilling_s = 0;
    if (!(events > 0))
        return events;

    double apart_s = is_running ? apart_without_s(price, observed_s, price->refill.null_call_s, end)
                                : observed_s;
    *refilling_s = refill_s(price, apart_s, end);
    return is_running ? 1 - apart_s / observed_s
                      : (at(price->event_s, end) + *refilling_s) / observed_s;
}

struct cost model_cost(const struct price *price, const struct activity *activity, bool is_running)
{
    struct cost cost = {0};

    cost.share.low = cost_at(price, activity, is_running, LOW, &cost.refill_s);
    cost.share.high = cost_at(price, activity, is_running, HIGH, &cost.refill_s);
    cost.share.value = cost_at(price, activity, is_running, MIDDLE, &cost.refill_s);
    cost.share = range_within(cost.share, 0, INFINITY);
    cost.event_s = price->event_s.value + cost.refill_s;
    return cost;
}

/* Wilson's 95% interval, which holds for few hits and for none. */
static struct interval proportion(double hits, double tries)
{
    const double z = 1.96;
    double middle = (hits + z * z / 2) / (tries + z * z);
    double half = z * sqrt(hits * (tries - hits) / tries + z * z / 4) / (tries + z * z);

    return range_within((struct interval){hits / tries, middle - half, middle + half}, 0, 1);
}

struct interval model_thunk_share(double in_thunks, double in_kernel, double samples,
                                  double overhead)
{
    struct interval seen = proportion(in_thunks, samples);

    return (struct interval){
        seen.value * overhead, seen.low * overhead * THUNK_COST_AT_LEAST,
        fmax(seen.high, proportion(in_kernel, samples).high * THUNKS_OF_KERNEL_AT_MOST)};
}
