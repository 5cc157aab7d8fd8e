#include "estimate/sheet.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "catalog/factors.h"

struct filling {
    struct cost_sheet *sheet;
    const struct observations *observations;
    const struct activity *activity;
    struct kernel_work work;
    bool lacks_counts;
};

static bool pays_on_vm_exits(const struct filling *filling, const struct listed_price *one)
{
    return one->runs_on_vm_exits && filling->activity->guest_s > 0;
}

static void add_unpriced(struct filling *filling, const struct listed_price *one, char *reason)
{
    const struct mechanism *mechanism = one->mechanism;
    bool is_for_vms = pays_on_vm_exits(filling, one);
    bool is_by_process =
        !is_for_vms && one->standing == STANDING_ON_REQUEST && mechanism->process_factor;
    const char *factor = is_by_process ? mechanism->process_factor
                         : !is_for_vms && catalog_factor(mechanism->name) ? mechanism->name
                                                                          : "mitigations";
    const char *flag = !text_equal(filling->observations->basis, "measured") ? "--guest "
                       : is_by_process                                       ? ""
                                                                             : "--reboot ";

    *APPEND(filling->sheet->unpriced, filling->sheet->unpriced_count) = (struct unpriced){
        .mechanism = xstrdup(mechanism->name),
        .reason = reason,
        .command =
            xformat("spectax run %s--vary %s %s", flag, factor, filling->observations->workload),
        .is_conditional = mechanism->slows_only != NULL,
        .is_predicted = one->standing == STANDING_PREDICTED,
    };
    filling->sheet->is_floor |= !mechanism->slows_only;
}

static char *why_unpriced(const struct filling *filling, const struct mechanism *mechanism)
{
    if (mechanism->slows_only)
        return xformat("it slows only %s, and spectax cannot tell whether this is such code",
                       mechanism->slows_only);
    if (mechanism->taxes & EVENT_COUNTED)
        return xformat("its cost per event is unknown until 'spectax calibrate%s' measures it",
                       text_equal(filling->observations->basis, "measured") ? "" : " --guest");
    if (mechanism->process_factor)
        return xformat("it was not turned on and off for a measurement. It slows %s",
                       mechanism->pays);
    return xformat("no figure for its cost on this CPU is known. It slows %s", mechanism->pays);
}

static void describe_thunks(const struct price *price, const struct kernel_work *work,
                            struct buffer *text)
{
    static const char *const sources[] = {
        [RETURNS_BY_HARDWARE] = "is based on the CPU's own count of returns",
        [RETURNS_BY_EVENTS] = "is estimated from the events that were counted",
        [RETURNS_BY_PROFILE] = "is inferred from a profile of the kernel",
        [RETURNS_BY_SYSTEM_TIME] = "is inferred from the system time alone",
    };
    OWNED_MEMORY char *return_s = units_value(price->return_s.value, "s");
    OWNED_MEMORY char *branch_s = units_value(price->branch_s.value, "s");

    if (price->return_s.high > 0)
        buffer_format(text, "adds %s to each function return", return_s);
    if (price->branch_s.high > 0)
        buffer_format(text, "%s %s to each indirect branch", text->length ? " and" : "adds",
                      branch_s);
    if (text->length)
        buffer_format(text, " in the kernel (%s). The number of %s %s", price->source,
                      price->return_s.high > 0 ? "returns" : "branches",
                      sources[work->returns_source]);
    else
        buffer_add_text(text, "adds nothing, because another mitigation's code does its work");
}

static void describe_events(const struct price *price, const struct cost *cost,
                            const struct kernel_work *work, struct buffer *text)
{
    OWNED_MEMORY char *event = units_value(price->event_s.value, "s");
    OWNED_MEMORY char *refill = units_value(cost->refill_s, "s");

    buffer_format(text, "adds %s to %s (%s)", event,
                  price->taxes == EVENT_CONTEXT_SWITCH   ? "a context switch"
                  : price->taxes == EVENT_PROCESS_SWITCH ? "a context switch between processes"
                  : price->taxes == EVENT_SYSCALL        ? "a system call"
                                                         : "a kernel entry",
                  price->source);
    if (price->refill.kind != REFILL_NONE)
        buffer_format(text, ", plus %s%s to refill the CPU's caches afterwards",
                      price->refill.kind == REFILL_UNMEASURED ? "a guessed " : "", refill);
    if (price->of_kernel_time.high > 0)
        buffer_format(text,
                      ". In published benchmarks it takes %.0f to %.0f%% of the time in kernel "
                      "code that does not copy memory, and the larger of the two figures is used",
                      100 * price->of_kernel_time.low, 100 * price->of_kernel_time.high);
    if (work->has_guessed_calls && price->taxes & EVENT_SYSCALL)
        buffer_add_text(text, ". The number of system calls is inferred from the system time");
}

static char *describe(const struct listed_price *one, const struct cost *cost,
                      const struct kernel_work *work, double paying_part)
{
    const struct price *price = &one->price;
    struct buffer text = {0};

    if (price->taxes & EVENT_COUNTED)
        describe_events(price, cost, work, &text);
    else if (price->taxes)
        describe_thunks(price, work, &text);
    else if (one->mechanism->slows_only)
        buffer_format(&text, "slows only %s, by up to %.0f%% (%s), and costs other code nothing",
                      one->mechanism->slows_only, 100 * price->of_user_time.high, price->source);
    else
        buffer_format(&text, "takes %.0f to %.0f%% of the time, depending on the code (%s)",
                      100 * price->of_cpu_time.low, 100 * price->of_cpu_time.high, price->source);
    if (one->standing == STANDING_ON_REQUEST)
        buffer_format(&text, ". Processes with %.0f%% of the CPU time have turned it on",
                      ceil(100 * paying_part));
    return buffer_take(&text);
}

/* The part of the CPU time that pays for a mechanism. */
static double paying_part(const struct activity *activity, const struct listed_price *one)
{
    const char *factor = one->mechanism->process_factor;

    if (one->standing != STANDING_ON_REQUEST)
        return 1;

    double paying_s = !factor                      ? activity->guest_s
                      : text_equal(factor, "ssbd") ? activity->opted_in_s[OPT_IN_SSBD]
                                                   : activity->opted_in_s[OPT_IN_IB];
    return paying_s > 0 ? fmin(1, paying_s / activity->cpu_s.value) : 0;
}

static void add_mechanism(struct filling *filling, const struct listed_price *one)
{
    const struct mechanism *mechanism = one->mechanism;
    double part = paying_part(filling->activity, one);

    if (pays_on_vm_exits(filling, one)) {
        add_unpriced(filling, one,
                     xstrdup("the kernel runs it when a virtual machine exits, and spectax does "
                             "not count those exits"));
        return;
    }
    if (part == 0) {
        if (mechanism->process_factor)
            strlist_add(&filling->sheet->not_paid, mechanism->name);
        return;
    }
    if (!one->is_priced) {
        add_unpriced(filling, one, why_unpriced(filling, mechanism));
        return;
    }

    struct cost cost = model_cost(&one->price, &filling->work, one->standing != STANDING_PREDICTED);
    if (isnan(cost.share.value)) {
        filling->lacks_counts = true;
        add_unpriced(filling, one, xstrdup("neither its events nor the system time are known"));
        return;
    }
    /* A switch pays if the process on either side of it has asked. */
    struct interval paying = one->price.taxes == EVENT_PROCESS_SWITCH
                                 ? (struct interval){part * (2 - part), part, fmin(1, 2 * part)}
                                 : range_exact(part);
    *APPEND(filling->sheet->priced, filling->sheet->priced_count) = (struct priced){
        .mechanism = xstrdup(mechanism->name),
        .method = xstrdup(one->price.method),
        .detail = describe(one, &cost, &filling->work, part),
        .is_predicted = one->standing == STANDING_PREDICTED,
        .is_conditional = mechanism->slows_only != NULL,
        .share = {cost.share.value * paying.value, cost.share.low * paying.low,
                  cost.share.high * paying.high},
        .event_s = cost.event_s,
    };
}

static int most_expensive_first(const void *left, const void *right)
{
    double difference =
        ((const struct priced *)right)->share.value - ((const struct priced *)left)->share.value;

    return (difference > 0) - (difference < 0);
}

static void sort_costs(struct cost_sheet *sheet)
{
    if (sheet->priced_count)
        qsort(sheet->priced, sheet->priced_count, sizeof(*sheet->priced), most_expensive_first);
}

/* With a mechanism that is off now, every share is of the CPU time that there would then be. */
static void rebase_on_predicted(struct cost_sheet *sheet)
{
    double added = 0;

    for (size_t i = 0; i < sheet->priced_count; i++)
        added += sheet->priced[i].is_predicted ? sheet->priced[i].share.value : 0;
    for (size_t i = 0; i < sheet->priced_count; i++) {
        struct priced *one = &sheet->priced[i];
        struct interval *share = &one->share;
        double others = 1 + added - share->value;

        *share = !one->is_predicted ? range_within(range_scale(*share, 1 / (1 + added)), 0, 1)
                                    : (struct interval){share->value / (others + share->value),
                                                        share->low / (others + share->low),
                                                        share->high / (others + share->high)};
        sheet->is_predicted |= one->is_predicted;
    }
}

/* Mechanisms that rest on the same count err together. The groups err independently. */
static struct interval total_of(const struct cost_sheet *sheet)
{
    struct interval thunks = {0};
    struct interval entries = {0};
    struct interval others = {0};

    for (size_t i = 0; i < sheet->priced_count; i++) {
        unsigned taxes = catalog_mechanism(sheet->priced[i].mechanism)->taxes;
        struct interval *group = taxes & (EVENT_RETURN | EVENT_BRANCH) ? &thunks
                                 : taxes & EVENT_SYSCALL               ? &entries
                                                                       : &others;

        if (!sheet->priced[i].is_conditional)
            *group = range_add(*group, sheet->priced[i].share);
    }
    return range_add_independent(range_add_independent(thunks, entries), others);
}

void sheet_fill(struct cost_sheet *sheet, const struct price_list *prices,
                const struct observations *observations, const struct activity *activity)
{
    struct filling filling = {sheet, observations, activity,
                              .work = kernel_work_of(activity, &prices->pace)};

    sheet->cpu_s = activity->cpu_s.value;
    sheet->system_s = activity->system_s;
    sheet->wall_s = activity->wall_s;
    sheet->calls = activity->calls;
    sheet->switches = activity->switches;
    sheet->faults = activity->faults;
    sheet->interrupts = activity->interrupts.value;
    sheet->read_writes = activity->read_writes;
    sheet->returns = filling.work.returns.value;
    sheet->branches = filling.work.branches.value;
    sheet->windows = activity->windows > 0 ? (size_t)activity->windows : 0;
    sheet->counted_part = activity->counted_part;
    sheet->counting_s = activity->counting_s;
    sheet->unexplained = prices->entry.unexplained_s * filling.work.calls.value / sheet->cpu_s;
    if (filling.work.has_odd_counter)
        warnings_add(&sheet->warnings, "odd-counter",
                     "the CPU's count of kernel returns does not fit the events that were counted, "
                     "so it was not used");
    for (size_t i = 0; i < prices->count; i++)
        add_mechanism(&filling, &prices->items[i]);
    rebase_on_predicted(sheet);
    sort_costs(sheet);

    struct interval total = total_of(sheet);
    if (total.value > 1)
        warnings_add(&sheet->warnings, "price-too-high",
                     "the costs add up to more than the CPU time, so at least one of them is "
                     "overestimated");
    /* A sum without its largest part would pass for a small cost. */
    sheet->total = filling.lacks_counts || (sheet->is_floor && !sheet->priced_count)
                       ? RANGE_UNKNOWN
                       : range_within(total, 0, 1);
    sheet_add_top_calls(sheet, activity, prices->pace.has_syscall_names);
}

void sheet_sum_parts(struct cost_sheet *sheet, const struct cost_sheet *parts, size_t count)
{
    sheet->total = range_exact(0);
    sheet->returns = sheet->branches = 0;
    for (size_t i = 0; i < sheet->priced_count; i++)
        sheet->priced[i].share = range_exact(0);
    for (const struct cost_sheet *part = parts; part < parts + count; part++) {
        double weight = part->cpu_s / sheet->cpu_s;

        sheet->total = range_add(sheet->total, range_scale(part->total, weight));
        sheet->returns += part->returns;
        sheet->branches += part->branches;
        for (struct priced *sum = sheet->priced; sum < sheet->priced + sheet->priced_count; sum++) {
            const struct priced *term = cost_sheet_find(part, sum->mechanism);

            if (term)
                sum->share = range_add(sum->share, range_scale(term->share, weight));
        }
    }
    sort_costs(sheet);
}
