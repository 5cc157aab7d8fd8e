/* The activity of a command, from the agent's answers for its two runs. */
#include "estimate/activity.h"

#include "agent/observe/texts.h"
#include "base/text.h"
#include "base/units.h"

/* Two runs are the same work unless they differ by more than this factor, and by these amounts. */
#define SAME_WORK_WITHIN 2.0
#define NOTABLE_CPU_S 0.02
#define NOTABLE_FAULTS 1000

static void add_samples(struct activity *activity, const json_t *answer)
{
    const json_t *samples = json_object_get(answer, "samples");

    if (text_equal(json_text_at(samples, "kernel", ""), "named"))
        tally_add_all(activity->samples, json_object_get(samples, "stacks"), 1);
    else
        activity->sample_refusal =
            activity_refusal(json_text_at(answer, "sample_refusal", SAMPLER_NO_ADDRESSES),
                             json_text_at(answer, "sample_hint", SAMPLER_NEEDS));
}

static bool differ(double left, double right, double notable)
{
    return fabs(left - right) > notable && fmax(left, right) > SAME_WORK_WITHIN * fmin(left, right);
}

/* The CPU time of the very tasks whose events were counted. */
static double counted_cpu_s(const json_t *counted)
{
    double cpu_s = number_at(counted, "cpu_s");
    double stolen_s = number_at(counted, "stolen_s");
    double run_s = number_at(json_object_get(counted, "counts"), "run_s");

    if (stolen_s > 0)
        run_s *= 1 - stolen_s / (stolen_s + fmax(cpu_s, number_at(counted, "machine_cpu_s")));
    return activity_missed_tasks(cpu_s, run_s) ? run_s : cpu_s;
}

static double timed_cpu_s(const json_t *timed)
{
    const json_t *samples = json_object_get(timed, "samples");

    return fmax(number_at(timed, "cpu_s"),
                tally_sum(json_object_get(samples, "stacks")) / number_at(samples, "per_s"));
}

/*
 * For a fixed amount of work, the timed run has the answer. A workload that runs for a fixed time
 * does less when it is counted, and then only the counted run, less the counting, belongs to the
 * count. The smaller of the two is right in both cases. Returns whether the runs did the same work.
 */
static bool settle_cpu_time(struct activity *activity, const json_t *counted, const json_t *timed)
{
    double cpu_s = counted_cpu_s(counted);
    bool missed_tasks = cpu_s > number_at(counted, "cpu_s");
    double events = activity->calls.value + COUNTING_OTHER_EVENT * tally_sum(activity->events);
    struct interval net = activity_less_counting(
        cpu_s, events * activity->counting_s,
        activity->calls.value * number_at(json_object_get(counted, "counts"), "call_s"));
    double timed_s = missed_tasks ? timed_cpu_s(timed) : number_at(timed, "cpu_s");

    if (missed_tasks)
        activity->faults = fmax(activity->faults, number_at(activity->events, "faults"));
    if (differ(range_bound(timed_s, net.low, net.high), timed_s, NOTABLE_CPU_S) ||
        differ(number_at(counted, "faults"), number_at(timed, "faults"), NOTABLE_FAULTS)) {
        OWNED_MEMORY char *first = units_value(net.value, "s");
        OWNED_MEMORY char *second = units_value(timed_s, "s");

        warnings_add(&activity->warnings, "runs-differ",
                     "the command ran twice, once to count its events and once to profile it, and "
                     "the two runs did different work (%s and %s of CPU time), as happens when the "
                     "first fills a cache. The estimate covers only the first. Use --warmup 1, or "
                     "--prepare with a command that resets the workload",
                     first, second);
        activity->cpu_s = net;
        activity->sample_refusal =
            xstrdup("the second run, which takes the profile, did different work from the first");
        return false;
    }
    activity->cpu_s = (struct interval){fmin(timed_s, net.value), fmin(timed_s, net.value),
                                        fmax(timed_s, net.value)};
    activity->returns = number_at(timed, "returns") * activity->cpu_s.value / timed_s;
    add_samples(activity, timed);
    return true;
}

static void take_counts(struct activity *activity, const json_t *counts)
{
    activity->calls = range_exact(number_at(counts, "calls"));
    activity->counting_s =
        fmax(0, number_at(counts, "counted_call_s") - number_at(counts, "call_s"));
    activity->counted_part = 1;
    tally_add_all(activity->by_number, json_object_get(counts, "by_number"), 1);
    tally_add_all(activity->events, json_object_get(counts, "events"), 1);
    activity->switches = number_at(activity->events, "switches");
}

struct activity activity_of_runs(const json_t *counted, const json_t *timed)
{
    const json_t *counts = json_object_get(counted, "counts");
    const json_t *undisturbed = counted;
    struct usage used = {
        .cpu_s = number_at(counted, "cpu_s"),
        .faults = number_at(counted, "faults"),
        .read_writes = number_at(counted, "read_writes"),
        .bytes = number_at(counted, "bytes"),
        .switches = number_at(counted, "switches"),
    };
    struct activity activity = activity_of_usage(&used, number_at(counted, "wall_s"));

    if (counts) {
        take_counts(&activity, counts);
        if (settle_cpu_time(&activity, counted, timed))
            undisturbed = timed;
    } else {
        activity.count_refusal = activity_refusal(json_text_at(counted, "count_refusal", ""),
                                                  json_text_at(counted, "count_hint", ""));
        add_samples(&activity, timed);
    }

    double cpu_s = activity.cpu_s.value;
    activity.system_s =
        cpu_s * number_at(undisturbed, "system_s") / number_at(undisturbed, "cpu_s");
    activity.guest_s = cpu_s * tally_at(timed, "guest_part");
    activity.opted_in_s[OPT_IN_SSBD] = cpu_s * tally_at(timed, "ssbd_part");
    activity.opted_in_s[OPT_IN_IB] = cpu_s * tally_at(timed, "ib_part");
    activity.interrupts = activity_interrupts(
        number_at(counted, "interrupts"), counted_cpu_s(counted),
        number_at(counted, "machine_cpu_s"), activity.wall_s * number_at(counted, "cpus"));
    if (json_object_get(counted, "ended"))
        warnings_add(&activity.warnings, "watch-ended-early",
                     "the command was ended at --duration");
    return activity;
}
