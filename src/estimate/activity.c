#include "estimate/activity.h"

#include <stdlib.h>

#include "base/text.h"

/* Two clocks of the same tasks differ by less than this factor and this time together. */
#define CLOCKS_WITHIN 1.15
#define CLOCKS_WITHIN_S 0.005

#define AT(member) offsetof(struct activity, member)

/* The figures as result files name them. */
static const struct field {
    const char *key;
    size_t offset;
    bool is_amount; /* of which two activities have the sum */
} fields[] = {
    {"wall_s", AT(wall_s), true},
    {"cpu_s", AT(cpu_s.value), true},
    {"cpu_s_low", AT(cpu_s.low), true},
    {"cpu_s_high", AT(cpu_s.high), true},
    {"system_s", AT(system_s), true},
    {"guest_s", AT(guest_s), true},
    {"ssbd_s", AT(opted_in_s[OPT_IN_SSBD]), true},
    {"ib_s", AT(opted_in_s[OPT_IN_IB]), true},
    {"calls", AT(calls.value), true},
    {"calls_low", AT(calls.low), true},
    {"calls_high", AT(calls.high), true},
    {"interrupts", AT(interrupts.value), true},
    {"interrupts_low", AT(interrupts.low), true},
    {"interrupts_high", AT(interrupts.high), true},
    {"switches", AT(switches), true},
    {"faults", AT(faults), true},
    {"read_writes", AT(read_writes), true},
    {"bytes", AT(bytes), true},
    {"returns", AT(returns), true},
    {"counting_s", AT(counting_s), false},
    {"windows", AT(windows), false},
    {"counted_part", AT(counted_part), false},
};

static double *field_in(const struct activity *activity, const struct field *field)
{
    return (double *)(void *)((char *)activity + field->offset);
}

struct activity activity_none(void)
{
    return (struct activity){
        .by_number = json_object(), .events = json_object(), .samples = json_object()};
}

struct activity activity_of_usage(const struct usage *usage, double wall_s)
{
    struct activity activity = activity_none();

    activity.wall_s = wall_s;
    activity.cpu_s = range_exact(usage->cpu_s);
    activity.system_s = usage->system_s;
    activity.guest_s = usage->guest_s;
    memcpy(activity.opted_in_s, usage->opted_in_s, sizeof(activity.opted_in_s));
    activity.faults = usage->faults;
    activity.read_writes = usage->read_writes;
    activity.bytes = usage->bytes;
    activity.switches = usage->switches;
    activity.calls = activity.interrupts = RANGE_UNKNOWN;
    activity.returns = activity.counting_s = activity.counted_part = NAN;
    return activity;
}

char *activity_refusal(const char *cause, const char *hint)
{
    return xformat("%s%s%s", cause, *hint ? ". " : "", hint);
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

struct interval activity_less_counting(double cpu_s, double counting_s, double null_calls_s)
{
    double least_s = fmin(null_calls_s, cpu_s / 2);

    return (struct interval){
        fmax(cpu_s - counting_s, least_s),
        fmax(cpu_s - counting_s * COUNTING_AT_MOST, least_s * COUNTING_AT_LEAST),
        fmax(cpu_s - counting_s * COUNTING_AT_LEAST, least_s)};
}

bool activity_missed_tasks(double cpu_s, double seen_s)
{
    return seen_s > CLOCKS_WITHIN * cpu_s + CLOCKS_WITHIN_S;
}

static void keep_first(char **slot, const char *text)
{
    if (!*slot && text)
        *slot = xstrdup(text);
}

void activity_add(struct activity *sum, const struct activity *part, double weight)
{
    double numbered = tally_sum(part->by_number);

    for (const struct field *field = fields; field < fields + COUNT(fields); field++)
        *field_in(sum, field) = field->is_amount
                                    ? *field_in(sum, field) + weight * *field_in(part, field)
                                    : *field_in(part, field);
    if (numbered > 0 && part->calls.value > 0)
        tally_add_all(sum->by_number, part->by_number, weight * part->calls.value / numbered);
    tally_add_all(sum->events, part->events, weight);
    tally_add_all(sum->samples, part->samples, 1);
    keep_first(&sum->count_refusal, part->count_refusal);
    keep_first(&sum->sample_refusal, part->sample_refusal);
    warnings_add_all(&sum->warnings, &part->warnings, NULL);
}

json_t *activity_to_json(const struct activity *activity)
{
    json_t *object =
        json_pack("{sO sO sO so so}", "by_number", activity->by_number, "events", activity->events,
                  "samples", activity->samples, "count_refusal", json_text(activity->count_refusal),
                  "sample_refusal", json_text(activity->sample_refusal));

    for (const struct field *field = fields; field < fields + COUNT(fields); field++)
        json_object_set_new(object, field->key, json_finite(*field_in(activity, field)));
    return warnings_to_json(object, &activity->warnings);
}

struct activity activity_from_json(const json_t *object)
{
    struct activity activity = activity_none();

    for (const struct field *field = fields; field < fields + COUNT(fields); field++) {
        double value = number_at(object, field->key);

        *field_in(&activity, field) = value >= 0 && value <= TALLY_MOST ? value : NAN;
    }
    tally_add_all(activity.by_number, json_object_get(object, "by_number"), 1);
    tally_add_all(activity.events, json_object_get(object, "events"), 1);
    tally_add_all(activity.samples, json_object_get(object, "samples"), 1);
    keep_first(&activity.count_refusal, json_text_at(object, "count_refusal", NULL));
    keep_first(&activity.sample_refusal, json_text_at(object, "sample_refusal", NULL));
    warnings_from_json(&activity.warnings, object);
    return activity;
}

void activity_clear(struct activity *activity)
{
    json_decref(activity->by_number);
    json_decref(activity->samples);
    json_decref(activity->events);
    free(activity->count_refusal);
    free(activity->sample_refusal);
    warnings_clear(&activity->warnings);
    *activity = (struct activity){0};
}
