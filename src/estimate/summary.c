#include "estimate/summary.h"

#include <stdlib.h>

#include "agent/observe/stacks.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "catalog/factors.h"
#include "estimate/activity.h"
#include "estimate/profile.h"

#define TOP_CALLS 8
/* Fewer calls than this are a program's start-up. */
#define LEAST_REMEDIED_CALLS 100
#define LEAST_SAMPLES 20

/* Ways to make fewer system calls. */

static const struct {
    const char *const *calls;
    const char *remedy;
} remedies[] = {
    {LIST("read", "write", "readv", "writev"), "use larger buffers, or pipeline requests"},
    {LIST("pread64", "preadv", "preadv2"),
     "give a database a larger buffer pool (shared_buffers, innodb_buffer_pool_size)"},
    {LIST("pwrite64", "pwritev", "fsync", "fdatasync"), "batch writes, or commit in groups"},
    {LIST("recvfrom", "sendto", "recvmsg", "sendmsg"),
     "use prepared statements, pipelining, or sendmmsg and recvmmsg"},
    {LIST("epoll_wait", "epoll_pwait", "epoll_pwait2", "poll", "ppoll", "select", "pselect6"),
     "do more work per wake-up, for example by pipelining requests"},
    {LIST("mmap", "munmap", "brk", "madvise", "mprotect", "mremap"),
     "try an allocator that keeps freed memory: spectax run --vary allocator"},
    {LIST("clock_gettime", "clock_gettime64", "gettimeofday", "time"),
     "set the clock source to tsc or kvm-clock, which need no system call"},
    {LIST("futex", "sched_yield", "semop", "semtimedop"),
     "reduce lock contention with fewer threads or a connection pool"},
    {LIST("open", "openat", "close", "stat", "lstat", "fstat", "newfstatat", "statx", "access",
          "readlink"),
     "keep files open and cache stat() results (nginx: open_file_cache)"},
    {LIST("accept", "accept4", "connect", "socket", "setsockopt", "shutdown", "epoll_ctl"),
     "keep connections alive, or pool them"},
    {LIST("lseek"), "use pread and pwrite, which need no seek"},
    {LIST("getrandom"), "seed a generator once; glibc 2.41 on Linux 6.11 uses the vDSO"},
    {LIST("getpid", "getppid", "getuid", "geteuid", "gettid"), "call it once, and keep the result"},
    {LIST("clone", "clone3", "fork", "vfork", "execve", "wait4"), "keep workers in a pool"},
};

static char *remedy_for(const char *syscall)
{
    for (size_t i = 0; i < COUNT(remedies); i++)
        if (text_index(remedies[i].calls, syscall) >= 0)
            return xstrdup(remedies[i].remedy);
    return NULL;
}

struct pricing {
    const struct question *question;
    struct price_sources sources;
    const struct activity *activity;
    struct cost_sheet *sheet;
    bool lacks_counts;
};

static void add_unpriced(struct pricing *pricing, const struct mechanism *mechanism,
                         const char *reason)
{
    const struct question *question = pricing->question;
    const struct machine *machine = pricing->sources.machine;
    const char *name = mechanism->name;
    bool is_conditional = strlist_has(&machine->conditional_mechanisms, name);
    bool is_predicted = strlist_has(&question->with, name) && !machine_runs(machine, name);
    const char *factor = is_conditional && mechanism->process_factor ? mechanism->process_factor
                         : catalog_factor(name)                      ? name
                                                                     : "mitigations";
    const char *flag = question->in_guest ? "--guest " : is_conditional ? "" : "--reboot ";

    *APPEND(pricing->sheet->unpriced, pricing->sheet->unpriced_count) = (struct unpriced){
        .mechanism = xstrdup(name),
        .reason = xstrdup(reason),
        .command = xformat("spectax run %s--vary %s %s", flag, factor, question->workload),
        .is_conditional = is_conditional && !is_predicted,
        .is_predicted = is_predicted,
    };
}

static void add_sampled(struct pricing *pricing, const struct mechanism *mechanism)
{
    const struct activity *activity = pricing->activity;
    double samples = 0;
    double in_kernel = 0;
    double in_thunks = 0;
    const char *frame;
    json_t *count;

    json_object_foreach (activity->samples, frame, count) {
        samples += json_number_value(count);
        in_kernel += text_ends_with(frame, KERNEL_FRAME_MARK) ? json_number_value(count) : 0;
        in_thunks += symbol_matches(frame, mechanism->symbols) ? json_number_value(count) : 0;
    }
    if (activity->sample_refusal || samples < LEAST_SAMPLES) {
        add_unpriced(
            pricing, mechanism,
            activity->sample_refusal
                ? "its cost shows only in a profile of the kernel, and none could be taken"
                : "its cost shows only in a profile of the kernel, and there was too little CPU "
                  "activity for one. Estimate again under load, or for longer");
        return;
    }
    if (in_thunks == 0 && in_kernel >= LEAST_SAMPLES) {
        OWNED_MEMORY char *reason =
            xformat("its code did not show in the kernel's profile, which often misses it. It may "
                    "take up to %.0f%% of the CPU time",
                    ceil(100 * model_thunk_share(0, in_kernel, samples, 1).high));

        add_unpriced(pricing, mechanism, reason);
        return;
    }
    *APPEND(pricing->sheet->priced, pricing->sheet->priced_count) = (struct priced){
        .mechanism = xstrdup(mechanism->name),
        .method = xstrdup(METHOD_SAMPLED),
        .detail = xformat("a profile found its code in %.0f of %.0f samples. Profiles miss much of "
                          "this code, so the top of the range assumes that it takes about half of "
                          "all the time spent in the kernel",
                          in_thunks, samples),
        .share = model_thunk_share(in_thunks, in_kernel, samples,
                                   prices_thunk_overhead(&pricing->sources, mechanism->name)),
        .event_s = NAN,
    };
}

static char *describe_price(const struct price *price, const struct cost *cost)
{
    OWNED_MEMORY char *event = units_value(price->event_s.value, "s");
    OWNED_MEMORY char *refill = units_value(cost->refill_s, "s");
    struct buffer text = {0};

    buffer_format(&text, "adds %s to %s (%s)", event,
                  price->taxes == EVENT_CONTEXT_SWITCH ? "a context switch"
                  : price->taxes == EVENT_SYSCALL      ? "a system call"
                  : price->taxes == EVENT_KERNEL_ENTRY ? "a kernel entry"
                                                       : "each event that it affects",
                  price->source);
    if (price->refill.kind != REFILL_NONE)
        buffer_format(&text, ", plus %s%s to refill the CPU's caches afterwards",
                      price->refill.kind == REFILL_UNMEASURED ? "a guessed " : "", refill);
    return buffer_take(&text);
}

static void add_counted(struct pricing *pricing, const struct mechanism *mechanism, bool is_running)
{
    struct price price;

    if (!prices_find(&pricing->sources, mechanism, &price, &pricing->sheet->warnings)) {
        add_unpriced(
            pricing, mechanism,
            pricing->question->in_guest
                ? "its cost per event is unknown until 'spectax calibrate --guest' measures it"
                : "its cost per event is unknown until 'spectax calibrate' measures it");
        return;
    }

    struct cost cost = model_cost(&price, pricing->activity, is_running);
    if (isnan(cost.share.value)) {
        pricing->lacks_counts = true;
        add_unpriced(pricing, mechanism,
                     price.taxes & EVENT_SYSCALL ? "system calls could not be counted"
                                                 : "context switches could not be counted");
        return;
    }
    *APPEND(pricing->sheet->priced, pricing->sheet->priced_count) =
        (struct priced){xstrdup(mechanism->name),
                        xstrdup(price.method),
                        describe_price(&price, &cost),
                        !is_running,
                        cost.share,
                        cost.event_s};
}

static void add_mechanism(struct pricing *pricing, const struct mechanism *mechanism)
{
    const struct machine *machine = pricing->sources.machine;
    bool is_running = machine_runs(machine, mechanism->name);
    bool is_wanted = strlist_has(&pricing->question->with, mechanism->name);

    if (is_wanted && is_running)
        warnings_add(&pricing->sheet->warnings, "already-on",
                     "%s is on already, so --with changes nothing", mechanism->name);
    if (!is_running && !is_wanted) {
        if (mechanism->process_factor &&
            strlist_has(&machine->conditional_mechanisms, mechanism->name))
            add_unpriced(pricing, mechanism,
                         "it slows only processes that ask for it, and event counts do not show by "
                         "how much");
    } else if (mechanism->taxes & EVENT_COUNTED) {
        add_counted(pricing, mechanism, is_running);
    } else if (mechanism->taxes & EVENT_BRANCH && is_running) {
        add_sampled(pricing, mechanism);
    } else if (mechanism->taxes & EVENT_BRANCH) {
        add_unpriced(pricing, mechanism,
                     "its cost shows only in a profile of the kernel, taken while it is on");
    } else {
        OWNED_MEMORY char *reason = xformat(
            "neither event counts nor a profile show its cost. It slows %s", mechanism->pays);

        add_unpriced(pricing, mechanism, reason);
    }
}

static int most_expensive_first(const void *left, const void *right)
{
    double difference =
        ((const struct priced *)right)->share.value - ((const struct priced *)left)->share.value;

    return (difference > 0) - (difference < 0);
}

/* With a mechanism that is off now, every share is of the CPU time that there would then be. */
static struct interval total_shares(const struct pricing *pricing)
{
    struct cost_sheet *sheet = pricing->sheet;
    struct interval total = {0};
    double added = 0;
    double unseen_in_thunks = 0;

    for (size_t i = 0; i < sheet->priced_count; i++)
        added += sheet->priced[i].is_predicted ? sheet->priced[i].share.value : 0;
    for (size_t i = 0; i < sheet->priced_count; i++) {
        struct priced *one = &sheet->priced[i];
        struct interval *share = &one->share;
        double others = 1 + added - share->value;

        *share = !one->is_predicted ? range_scale(*share, 1 / (1 + added))
                                    : (struct interval){share->value / (others + share->value),
                                                        share->low / (others + share->low),
                                                        share->high / (others + share->high)};
        total = range_add(total, *share);
        sheet->is_predicted |= one->is_predicted;
        /* One allowance for what samples miss covers all kinds of thunk. */
        if (text_equal(one->method, METHOD_SAMPLED)) {
            total.high -= fmin(unseen_in_thunks, share->high - share->value);
            unseen_in_thunks = fmax(unseen_in_thunks, share->high - share->value);
        }
    }
    if (sheet->priced_count)
        qsort(sheet->priced, sheet->priced_count, sizeof(*sheet->priced), most_expensive_first);
    if (total.value > 1)
        warnings_add(
            &sheet->warnings, "price-too-high",
            "the costs add up to more than the CPU time, so at least one of them is overestimated");

    /* A sum without its largest part would pass for a small cost. */
    bool has_any = pricing->sources.machine->mechanisms.count || pricing->question->with.count;
    return pricing->lacks_counts || (has_any && !sheet->priced_count) ? RANGE_UNKNOWN
                                                                      : range_within(total, 0, 1);
}

static void add_top_calls(const struct pricing *pricing)
{
    const struct activity *activity = pricing->activity;
    struct cost_sheet *sheet = pricing->sheet;
    const char *arch = pricing->sources.machine->arch;
    /* Numbers differ between architectures, and spectax has names only for its own. */
    bool has_names = !*arch || text_equal(arch, pricing->sources.host->arch);
    OWNED_JSON json_t *left = json_copy(activity->by_number);
    double sum = 0;
    const char *key;
    json_t *count;

    json_object_foreach (left, key, count)
        sum += json_number_value(count);
    while (json_object_size(left) && sheet->top_call_count < TOP_CALLS &&
           !isnan(activity->calls.value)) {
        const char *most = NULL;

        json_object_foreach (left, key, count)
            if (!most || json_number_value(count) > number_at(left, most))
                most = key;

        const char *known = has_names ? syscall_name(strtol(most ?: "", NULL, 10)) : NULL;
        struct top_call *call = APPEND(sheet->top_calls, sheet->top_call_count);
        call->name = known ? xstrdup(known) : xformat("number %s", most);
        call->fraction = number_at(left, most) / sum;
        call->count = call->fraction * activity->calls.value;
        call->remedy = call->count >= LEAST_REMEDIED_CALLS ? remedy_for(call->name) : NULL;
        json_object_del(left, most);
    }
}

static void warn_of_gaps(const struct price_sources *sources, const struct activity *activity,
                         struct warnings *warnings)
{
    OWNED_MEMORY char *mismatch =
        sources->given
            ? calibration_mismatch(sources->given, sources->basis, sources->machine, sources->host)
            : NULL;

    warnings_add_all(warnings, &activity->warnings, NULL);
    if (activity->count_refusal)
        warnings_add(warnings, "calls-not-counted", "system calls were not counted: %s",
                     activity->count_refusal);
    if (activity->sample_refusal)
        warnings_add(warnings, "kernel-not-sampled", "the kernel was not profiled: %s",
                     activity->sample_refusal);
    if (!sources->machine->vulnerability_count)
        warnings_add(warnings, "state-unknown",
                     "the kernel does not report its mitigations, so some may be missing from this "
                     "estimate");
    if (mismatch)
        warnings_add(warnings, "calibration-mismatch",
                     "%s %s, so its costs may be wrong by a factor of two or more",
                     sources->given->name, mismatch);
}

static void fill_sheet(struct cost_sheet *sheet, const struct question *question,
                       const struct activity *activity)
{
    struct pricing pricing = {question, question->sources, activity, .sheet = sheet};

    *sheet = (struct cost_sheet){
        .cpu_s = activity->cpu_s.value,
        .wall_s = activity->wall_s,
        .calls = activity->calls,
        .switches = activity->switches,
        .faults = activity->faults,
        .interrupts = activity->interrupts.value,
        .read_writes = activity->read_writes,
        .windows = activity->windows,
        .counted_part = isnan(activity->calls.value) ? NAN : activity->counted_part,
        .counting_s = activity->counting_s,
    };
    pricing.sources.primitives = activity->primitives;
    warn_of_gaps(&pricing.sources, activity, &sheet->warnings);
    for (size_t i = 0; i < catalog_mechanism_count; i++)
        add_mechanism(&pricing, &catalog_mechanisms[i]);
    sheet->total = total_shares(&pricing);
    add_top_calls(&pricing);
}

struct cost_estimate *summary_new(const struct question *question, json_t *machine,
                                  const struct activity *activity)
{
    struct cost_estimate *estimate = xcalloc(1, sizeof(*estimate));

    estimate->subject = xstrdup(question->subject);
    estimate->basis = question->sources.machine->stand_in ? BASIS_STAND_IN : BASIS_ESTIMATED;
    estimate->is_emulated = text_equal(question->sources.basis, "emulated");
    estimate->machine = json_incref(machine);
    fill_sheet(&estimate->whole, question, activity);
    if (estimate->is_emulated)
        warnings_add(&estimate->whole.warnings, "emulated",
                     "this guest is emulated, so the costs are the emulator's and say nothing "
                     "about real hardware");
    return estimate;
}

void summary_add_cell(struct cost_estimate *estimate, const struct question *question,
                      json_t *params, const struct activity *activity)
{
    struct cost_sheet *sheet = APPEND(estimate->cells, estimate->cell_count);

    fill_sheet(sheet, question, activity);
    sheet->params = params;
}
