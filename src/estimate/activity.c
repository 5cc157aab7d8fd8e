#include "estimate/activity.h"

#include <stdlib.h>

#include "agent/observe/sampler.h"
#include "base/text.h"
#include "base/units.h"

/* Two runs are the same work unless they differ by more than this factor, and by these amounts. */
#define SAME_WORK_WITHIN 2.0
#define NOTABLE_CPU_S 0.02
#define NOTABLE_FAULTS 1000

struct activity activity_none(void)
{
    return (struct activity){.by_number = json_object(), .samples = json_object()};
}

static void add_counts(json_t *sum, const json_t *counts, double weight)
{
    const char *key;
    json_t *count;

    json_object_foreach ((json_t *)counts, key, count)
        tally_add(sum, key, weight * json_number_value(count));
}

char *activity_refusal(const char *cause, const char *hint)
{
    return xformat("%s%s%s", cause, *hint ? ". " : "", hint);
}

void activity_add_samples(struct activity *activity, const json_t *answer)
{
    const json_t *samples = json_object_get(answer, "samples");

    if (text_equal(json_text_at(samples, "kernel", ""), "named"))
        add_counts(activity->samples, json_object_get(samples, "stacks"), 1);
    else
        memory_replace(&activity->sample_refusal,
                       activity_refusal(json_text_at(answer, "sample_refusal",
                                                     "/proc/kallsyms hides the kernel's addresses"),
                                        json_text_at(answer, "sample_hint", SAMPLER_NEEDS)));
}

struct interval activity_interrupts(double interrupts, double cpu_s, double machine_cpu_s,
                                    double all_cpus_s)
{
    /* Timer ticks come only to busy CPUs, wake-ups mostly to idle ones, and devices' to any. */
    double at_most = interrupts * fmin(1, cpu_s / machine_cpu_s);
    double at_random = fmin(at_most, interrupts * cpu_s / all_cpus_s);

    /* One that lands in the kernel pays for no entry, and that may be all of them. */
    return isnan(interrupts) ? RANGE_UNKNOWN
                             : (struct interval){(at_most + at_random) / 2, 0, at_most};
}

static bool differ(double left, double right, double notable)
{
    return fabs(left - right) > notable && fmax(left, right) > SAME_WORK_WITHIN * fmin(left, right);
}

struct interval activity_less_counting(double cpu_s, double counting_s, double null_calls_s)
{
    double least_s = fmin(null_calls_s, cpu_s / 2);

    return (struct interval){
        fmax(cpu_s - counting_s, least_s),
        fmax(cpu_s - counting_s * COUNTING_AT_MOST, least_s * COUNTING_AT_LEAST),
        fmax(cpu_s - counting_s * COUNTING_AT_LEAST, least_s)};
}

/*
 * For a fixed amount of work, the timed run has the answer. A workload that runs for a fixed time
 * does less when it is counted, and then only the counted run, less the counting, belongs to the
 * count. The smaller of the two is right in both cases.
 */
static void settle_cpu_time(struct activity *activity, const json_t *counted, const json_t *timed)
{
    struct interval net = activity_less_counting(number_at(counted, "cpu_s"),
                                                 activity->calls.value * activity->counting_s,
                                                 activity->calls.value * activity->call_s);
    double timed_s = number_at(timed, "cpu_s");

    if (differ(range_bound(timed_s, net.low, net.high), timed_s, NOTABLE_CPU_S) ||
        differ(number_at(counted, "faults"), number_at(timed, "faults"), NOTABLE_FAULTS)) {
        OWNED_MEMORY char *first = units_value(net.value, "s");
        OWNED_MEMORY char *second = units_value(timed_s, "s");

        warnings_add(&activity->warnings, "runs-differ",
                     "the command ran twice, once to count its events and once to profile it, and "
                     "the two runs did different work (%s and %s of CPU time). The estimate covers "
                     "only the first. Use --warmup 1 or --prepare to make them do the same work",
                     first, second);
        activity->cpu_s = net;
        activity->sample_refusal =
            xstrdup("the second run, which takes the profile, did different work from the first");
        return;
    }
    activity->cpu_s = (struct interval){fmin(timed_s, net.value), fmin(timed_s, net.value),
                                        fmax(timed_s, net.value)};
    activity_add_samples(activity, timed);
}

struct activity activity_of_runs(const json_t *counted, const json_t *timed)
{
    const json_t *counts = json_object_get(counted, "counts");
    struct activity activity = activity_none();

    activity.calls = range_exact(number_at(counts, "calls"));
    activity.call_s = number_at(counts, "call_s");
    activity.counting_s =
        counts ? fmax(0, number_at(counts, "counted_call_s") - activity.call_s) : NAN;
    activity.counted_part = 1;
    activity.wall_s = number_at(counted, "wall_s");
    activity.faults = number_at(counted, "faults");
    activity.switches = number_at(counts ?: counted, "switches");
    activity.read_writes = number_at(counted, "read_writes");
    activity.interrupts = activity_interrupts(
        number_at(counted, "interrupts"), number_at(counted, "cpu_s"),
        number_at(counted, "machine_cpu_s"), activity.wall_s * number_at(counted, "cpus"));
    activity.primitives = json_incref(json_object_get(timed, "primitives"));
    if (counts) {
        add_counts(activity.by_number, json_object_get(counts, "by_number"), 1);
        settle_cpu_time(&activity, counted, timed);
    } else {
        activity.count_refusal = activity_refusal(json_text_at(counted, "count_refusal", ""),
                                                  json_text_at(counted, "count_hint", ""));
        activity.cpu_s = range_exact(number_at(counted, "cpu_s"));
        activity_add_samples(&activity, timed);
    }
    if (json_object_get(counted, "ended"))
        warnings_add(&activity.warnings, "watch-ended-early",
                     "the command was ended at --duration");
    return activity;
}

static void keep_first(char **slot, const char *text)
{
    if (!*slot && text)
        *slot = xstrdup(text);
}

void activity_add(struct activity *sum, const struct activity *part, double weight)
{
    sum->wall_s += weight * part->wall_s;
    sum->cpu_s = range_add(sum->cpu_s, range_scale(part->cpu_s, weight));
    sum->calls = range_add(sum->calls, range_scale(part->calls, weight));
    sum->interrupts = range_add(sum->interrupts, range_scale(part->interrupts, weight));
    sum->switches += weight * part->switches;
    sum->faults += weight * part->faults;
    sum->read_writes += weight * part->read_writes;
    sum->call_s = part->call_s;
    sum->counting_s = part->counting_s;
    sum->counted_part = part->counted_part;
    add_counts(sum->by_number, part->by_number, weight);
    add_counts(sum->samples, part->samples, 1);
    sum->primitives = sum->primitives ?: json_incref(part->primitives);
    keep_first(&sum->count_refusal, part->count_refusal);
    keep_first(&sum->sample_refusal, part->sample_refusal);
    warnings_add_all(&sum->warnings, &part->warnings, NULL);
}

void activity_clear(struct activity *activity)
{
    json_decref(activity->by_number);
    json_decref(activity->samples);
    json_decref(activity->primitives);
    free(activity->count_refusal);
    free(activity->sample_refusal);
    warnings_clear(&activity->warnings);
    *activity = (struct activity){0};
}
