#include "estimate/model.h"

/* A program's refill, as a multiple of that of the curve's code after as long a gap. */
#define CURVE_AT_LEAST 0.25
#define CURVE_AT_MOST 2.0

enum end {
    LOW,
    MIDDLE,
    HIGH,
};

static double at(struct interval range, enum end end)
{
    return end == LOW ? range.low : end == HIGH ? range.high : range.value;
}

void refill_add_point(struct refill *refill, double gap_s, double refill_s)
{
    size_t count = refill->sweep_count;

    if (count == MOST_SWEEP_POINTS || !(gap_s > (count ? refill->sweep[count - 1].gap_s : 0)))
        return;
    refill->sweep[count].gap_s = gap_s;
    refill->sweep[count].refill_s = fmax(refill_s, count ? refill->sweep[count - 1].refill_s : 0);
    refill->sweep_count++;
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

/* The curve's code repeats little. A program may loop over less code, or run through more. */
static double curve_refill_s(const struct refill *refill, double gap_s, enum end end)
{
    double beyond = fmax(1, gap_s / refill->sweep[refill->sweep_count - 1].gap_s);

    return sweep_refill_s(refill, gap_s) * (end == LOW    ? CURVE_AT_LEAST
                                            : end == HIGH ? CURVE_AT_MOST * sqrt(sqrt(beyond))
                                                          : 1);
}

/* `apart_s` is the time from one event to the next, with the mechanism off. */
static double refill_s(const struct price *price, double apart_s, enum end end)
{
    const struct refill *refill = &price->refill;
    double event_s = at(price->event_s, end);

    if (refill->kind == REFILL_CALIBRATED)
        return calibrated_refill_s(refill, fmax(0, apart_s - refill->null_call_s), end);
    if (refill->kind == REFILL_CURVE)
        return curve_refill_s(refill, apart_s, end);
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

static double count_events(unsigned taxes, const struct kernel_work *work, enum end end)
{
    return (taxes & EVENT_SYSCALL ? at(work->calls, end) : 0) +
           (taxes & EVENT_FAULT ? work->faults : 0) +
           (taxes & EVENT_INTERRUPT ? at(work->interrupts, end) : 0) +
           (taxes & EVENT_CONTEXT_SWITCH ? at(work->switches, end) : 0) +
           (taxes & EVENT_PROCESS_SWITCH ? at(work->process_switches, end) : 0);
}

static double cost_at(const struct price *price, const struct kernel_work *work, bool is_running,
                      enum end end, double *refilling_s)
{
    double events = count_events(price->taxes, work, end);
    /* The least CPU time gives the highest share. */
    double observed_s = at(work->cpu_s, HIGH - end) / events;

    *refilling_s = 0;
    if (!(events > 0))
        return events;

    double apart_s = is_running ? apart_without_s(price, observed_s, price->refill.null_call_s, end)
                                : observed_s;
    *refilling_s = refill_s(price, apart_s, end);
    return is_running ? 1 - apart_s / observed_s
                      : (at(price->event_s, end) + *refilling_s) / observed_s;
}

/* For a mechanism that is off, a share of the time with it on is more of the time without. */
static struct interval share_of_time(struct interval share, struct interval time_part,
                                     bool is_running)
{
    if (!is_running)
        share = (struct interval){share.value / (1 - share.value), share.low / (1 - share.low),
                                  share.high / (1 - share.high)};
    return share.high > 0 ? range_multiply(share, time_part) : range_exact(0);
}

static struct cost cost_of_events(const struct price *price, const struct kernel_work *work,
                                  bool is_running)
{
    /* Copying and clearing memory hardly depend on the branch predictor. */
    struct interval branching =
        range_within(range_add(work->kernel_part, range_exact(-work->bulk_part)), 0, 1);
    struct interval least = share_of_time(price->of_kernel_time, branching, is_running);
    struct cost cost = {0};

    cost.share.low = cost_at(price, work, is_running, LOW, &cost.refill_s);
    cost.share.high = cost_at(price, work, is_running, HIGH, &cost.refill_s);
    cost.share.value = cost_at(price, work, is_running, MIDDLE, &cost.refill_s);
    if (least.high > 0)
        cost.share =
            (struct interval){fmax(cost.share.value, least.value), fmax(cost.share.low, least.low),
                              fmax(cost.share.high, least.high)};
    cost.event_s = price->event_s.value + cost.refill_s;
    return cost;
}

struct cost model_cost(const struct price *price, const struct kernel_work *work, bool is_running)
{
    struct interval user_part = {1 - work->kernel_part.value, 1 - work->kernel_part.high,
                                 1 - work->kernel_part.low};
    struct cost cost = {.event_s = NAN};

    if (price->taxes & EVENT_COUNTED) {
        cost = cost_of_events(price, work, is_running);
    } else if (price->taxes) {
        cost.share = range_multiply(range_add(range_multiply(work->returns, price->return_s),
                                              range_multiply(work->branches, price->branch_s)),
                                    range_invert(work->cpu_s));
        cost.event_s = price->return_s.high > 0 ? price->return_s.value : price->branch_s.value;
    } else {
        cost.share = range_add(share_of_time(price->of_cpu_time, range_exact(1), is_running),
                               share_of_time(price->of_user_time, user_part, is_running));
    }
    cost.share = range_within(cost.share, 0, INFINITY);
    return cost;
}
