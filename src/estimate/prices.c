#include "estimate/prices.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "estimate/model.h"
#include "machine/boot_options.h"

#define STATIC_CALLS_SINCE LINUX(6, 12)

/* Every price is timed in a loop. Among other work it overlaps with some, and holds up the rest. */
#define LOOP_WITHIN 1.5
/* A thunk's cost in real kernel code over its time here, as bench/estimate-price measures it. */
#define THUNK_IN_KERNEL ((struct interval){1.25, 0.95, 1.6})
/* With no mitigations, the kernel's own code in a null call takes this many cycles. */
#define NULL_CALL_CODE_CYCLES ((struct interval){110, 60, 200})
#define OTHER_MACHINE_WITHIN 2.0
/* A switch that flushes the predictor costs more in the mispredictions that follow it. */
#define IBPB_AT_MOST 10.0
#define MOST_MEASURED_SHARE 0.9
/* The refill, where no sweep measured it, as a multiple of the two CR3 swaps. */
#define REFILL_AT_MOST_WITH_PCID 3.0
#define REFILL_AT_MOST 10.0

static bool find_calibrated(const struct price_sources *sources, const char *mechanism,
                            struct price *price, struct warnings *warnings)
{
    OWNED_MEMORY char *stale = NULL;

    for (size_t i = 0; i <= sources->cached->count; i++) {
        const struct calibration *calibration = i ? sources->cached->items[i - 1] : sources->given;
        const struct price *found = calibration ? calibration_price(calibration, mechanism) : NULL;

        if (!found || !calibration_check_basis(calibration, sources->basis, &(struct error){0}))
            continue;

        OWNED_MEMORY char *mismatch =
            calibration_mismatch(calibration, sources->basis, sources->machine, sources->host);
        if (mismatch && i) {
            stale = stale
                        ?: xformat("%s %s, so it was not used. Run 'spectax "
                                   "calibrate' again",
                                   calibration->name, mismatch);
            continue;
        }
        *price = *found;
        if (price->event_s.low <= price->event_s.value / 2)
            warnings_add(warnings, "rough-price",
                         "%s measured %s only roughly. Calibrate again with more "
                         "--runs, on a quiet machine",
                         calibration->name, mechanism);
        if (mismatch) {
            price->event_s = range_widen(price->event_s, OTHER_MACHINE_WITHIN);
            price->refill.locality = range_widen(price->refill.locality, OTHER_MACHINE_WITHIN);
        }
        return true;
    }
    if (stale)
        warnings_add(warnings, "stale-calibration", "%s", stale);
    return false;
}

static struct interval timed_s(const struct price_sources *sources, const char *name)
{
    const json_t *quartiles = name ? json_object_get(sources->primitives, name) : NULL;

    if (!json_is_number(json_array_get(quartiles, 1)))
        return RANGE_UNKNOWN;
    return range_within((struct interval){json_number_value(json_array_get(quartiles, 1)),
                                          json_number_value(json_array_get(quartiles, 0)),
                                          json_number_value(json_array_get(quartiles, 2))},
                        0, INFINITY);
}

static void set_source(struct price *price, const char *method, const char *source)
{
    price->method = method;
    snprintf(price->source, sizeof(price->source), "%s", source);
}

/* Unknown under emulation, where cycles mean nothing. */
static struct interval published_s(const struct price_sources *sources, enum primitive primitive,
                                   const char **generation)
{
    double hz = number_at(sources->primitives, "tsc_hz");
    struct interval cycles = published_cycles(sources->primitives, primitive, generation);

    if (text_equal(sources->basis, "emulated") || !(hz > 0))
        return RANGE_UNKNOWN;
    return range_widen(range_scale(cycles, 1 / hz), *generation ? 1 : OTHER_MACHINE_WITHIN);
}

static bool find_published(const struct price_sources *sources, const struct mechanism *mechanism,
                           struct price *price, struct interval *seconds)
{
    const char *generation;

    if (!mechanism->published.per_event)
        return false;
    *seconds = range_scale(published_s(sources, mechanism->published.primitive, &generation),
                           mechanism->published.per_event);
    price->method = METHOD_PUBLISHED;
    snprintf(price->source, sizeof(price->source), "a published figure for %s",
             generation ?: "other CPUs; there is none for this one");
    return !isnan(seconds->value);
}

static bool find_primitive(const struct price_sources *sources, const struct mechanism *mechanism,
                           struct price *price)
{
    /* Where the kernel runs no VERW, the CPU may have no microcode that makes it clear anything. */
    price->event_s = timed_s(sources, mechanism->timed_as);
    if (isnan(price->event_s.value) ||
        (!machine_runs(sources->machine, mechanism->name) && text_equal(mechanism->name, "verw")))
        return find_published(sources, mechanism, price, &price->event_s);
    set_source(price, METHOD_PRIMITIVE, "timed in a loop on this CPU");
    return true;
}

/* As under retbleed=ibpb and spec_rstack_overflow=ibpb. */
static bool has_ibpb_on_entry(const struct price_sources *sources)
{
    for (const char *const *name = LIST("retbleed", "spec_rstack_overflow"); *name; name++) {
        const struct vulnerability *one = machine_find(sources->machine, *name);
        const char *rest = one ? text_after(one->raw, "Mitigation: IBPB") : NULL;

        if (rest && !text_after(rest, " on "))
            return true;
    }
    return false;
}

static bool has_ibpb_on_vm_exits(const struct machine *machine)
{
    for (const char *const *name = LIST("vmscape", "spec_rstack_overflow"); *name; name++) {
        const struct vulnerability *one = machine_find(machine, *name);

        if (one && (text_after(one->raw, "Mitigation: IBPB on VMEXIT") ||
                    text_after(one->raw, "Mitigation: IBPB before exit")))
            return true;
    }
    return false;
}

/* The prctl that was measured turns on STIBP too, which has a price of its own. */
static double ibpb_adds_s(const struct price_sources *sources, const json_t *point)
{
    double gap_s = json_number_value(json_array_get(point, 0));
    double added_s = json_number_value(json_array_get(point, 1));
    double stibp_share = timed_s(sources, "stibp").value;

    return isnan(stibp_share) ? added_s : added_s - stibp_share * (gap_s + added_s);
}

/* The curve has the time between switches and what IBPB adds to it, from a bare switch on. */
static bool add_ibpb_curve(const struct price_sources *sources, bool is_calibrated,
                           struct price *price)
{
    const json_t *curve = json_object_get(sources->primitives, "ibpb_curve");
    double bare_s = ibpb_adds_s(sources, json_array_get(curve, 0));
    size_t index;
    json_t *point;

    if (!(bare_s > 0))
        return false;
    if (!is_calibrated) {
        price->event_s = range_exact(bare_s);
        set_source(price, METHOD_CALIBRATED, "measured by turning it on and off on this CPU");
    }
    price->event_s = range_widen(price->event_s, LOOP_WITHIN);
    price->refill = (struct refill){.kind = REFILL_CURVE};
    json_array_foreach (curve, index, point)
        refill_add_point(&price->refill, json_number_value(json_array_get(point, 0)),
                         ibpb_adds_s(sources, point) - bare_s);
    return price->refill.sweep_count > 0;
}

static bool price_by_event(const struct price_sources *sources, const struct mechanism *mechanism,
                           struct price *price, struct warnings *warnings)
{
    bool is_ibpb = text_equal(mechanism->name, "ibpb");

    price->refill.kind = mechanism->flushes ? REFILL_UNMEASURED : REFILL_NONE;

    bool is_calibrated = find_calibrated(sources, mechanism->name, price, warnings);
    if (is_ibpb && !has_ibpb_on_entry(sources) && add_ibpb_curve(sources, is_calibrated, price))
        return true;
    if (!is_calibrated && !find_primitive(sources, mechanism, price))
        return false;

    price->refill.at_most = sources->machine->pcid ? REFILL_AT_MOST_WITH_PCID : REFILL_AT_MOST;
    /* A calibrated refill already holds how other code differs from the loop. */
    if (price->refill.kind != REFILL_CALIBRATED)
        price->event_s = range_widen(price->event_s, LOOP_WITHIN);
    if (is_ibpb)
        price->refill = (struct refill){.kind = REFILL_UNMEASURED, .at_most = IBPB_AT_MOST};
    if (is_ibpb && has_ibpb_on_entry(sources))
        price->taxes = EVENT_KERNEL_ENTRY;
    return true;
}

/* A kernel has one thunk for returns and one for branches, however many mitigations ask for one. */
static bool price_thunks(const struct price_sources *sources, const struct mechanism *mechanism,
                         struct price *price)
{
    const struct thunk *thunks[] = {&mechanism->return_thunk, &mechanism->branch_thunk};
    struct interval *seconds[] = {&price->return_s, &price->branch_s};

    set_source(price, METHOD_COUNTED, "from a timing on this CPU");
    for (size_t i = 0; i < COUNT(thunks); i++) {
        if (!(mechanism->taxes & (i ? EVENT_BRANCH : EVENT_RETURN)) ||
            machine_runs_any(sources->machine, thunks[i]->replaced_by))
            continue;
        *seconds[i] = timed_s(sources, thunks[i]->timed_as);
        if (isnan(seconds[i]->value) &&
            !(i && find_published(sources, mechanism, price, seconds[i])))
            return false;
        *seconds[i] = range_multiply(*seconds[i], THUNK_IN_KERNEL);
    }
    /* At worst, such a setting makes every indirect branch miss, as a retpoline does. */
    if (mechanism->is_hardware_setting)
        price->branch_s = (struct interval){price->branch_s.value / 2, 0, price->branch_s.high};
    return true;
}

static struct interval interval_of(const double figures[3])
{
    return (struct interval){figures[1], figures[0], figures[2]};
}

static bool find_price(const struct price_sources *sources, const struct mechanism *mechanism,
                       struct price *price, struct warnings *warnings)
{
    *price = (struct price){mechanism->name, .taxes = mechanism->taxes};
    if (mechanism->taxes & EVENT_COUNTED) {
        if (!price_by_event(sources, mechanism, price, warnings))
            return false;
        if (!text_equal(sources->basis, "emulated"))
            price->of_kernel_time = interval_of(mechanism->published.of_kernel_time);
        return true;
    }
    if (mechanism->taxes)
        return price_thunks(sources, mechanism, price);
    if (mechanism->process_factor) {
        price->of_cpu_time =
            range_within(timed_s(sources, mechanism->name), 0, MOST_MEASURED_SHARE);
        price->of_cpu_time.high = fmin(LOOP_WITHIN * price->of_cpu_time.high, MOST_MEASURED_SHARE);
        set_source(price, METHOD_CALIBRATED,
                   "measured by turning it on and off for several kinds of code on this CPU");
        return !isnan(price->of_cpu_time.value);
    }
    price->of_user_time = interval_of(mechanism->published.of_user_time);
    set_source(price, METHOD_PUBLISHED, "the CPU vendor's figure for the worst case");
    return price->of_user_time.high > 0;
}

static void split_entry(const struct price_sources *sources, struct price_list *list)
{
    double hz = number_at(sources->primitives, "tsc_hz");
    const char *generation;

    list->entry = (struct entry_split){.null_call_s = NAN};
    entry_share_excess(list, timed_s(sources, "null_call"),
                       range_add(published_s(sources, PRIMITIVE_SYSCALL, &generation),
                                 range_scale(NULL_CALL_CODE_CYCLES, 1 / hz)));
}

void prices_list(const struct price_sources *sources, const struct strlist *with,
                 struct price_list *list, struct warnings *warnings)
{
    const struct machine *machine = sources->machine;

    *list = (struct price_list){
        .pace.null_call_s = timed_s(sources, "null_call").value,
        .pace.is_emulated = text_equal(sources->basis, "emulated"),
        .pace.has_syscall_names = !*machine->arch || text_equal(machine->arch, sources->host->arch),
        .pace.lacks_static_calls =
            *machine->kernel && boot_options_version(machine->kernel) < STATIC_CALLS_SINCE,
        .pace.has_retpolines = machine_runs(machine, "retpoline"),
    };
    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const struct mechanism *mechanism = &catalog_mechanisms[i];
        bool is_on = machine_runs(machine, mechanism->name);
        bool is_wanted = strlist_has(with, mechanism->name);

        if (is_wanted && is_on)
            warnings_add(warnings, "already-on", "%s is on already, so --with changes nothing",
                         mechanism->name);
        if (!is_on && !is_wanted && !strlist_has(&machine->conditional_mechanisms, mechanism->name))
            continue;

        struct listed_price *one = APPEND(list->items, list->count);
        one->mechanism = mechanism;
        one->standing = is_on ? STANDING_ON : is_wanted ? STANDING_PREDICTED : STANDING_ON_REQUEST;
        one->is_priced = find_price(sources, mechanism, &one->price, warnings);
        one->runs_on_vm_exits =
            text_equal(mechanism->name, "ibpb") && has_ibpb_on_vm_exits(machine);
        if (is_on && one->is_priced) {
            list->pace.return_s += one->price.return_s.value;
            list->pace.branch_s += one->price.branch_s.value;
        }
    }
    split_entry(sources, list);
}

void price_list_clear(struct price_list *list)
{
    free(list->items);
}
