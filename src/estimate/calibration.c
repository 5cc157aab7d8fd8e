#include "estimate/calibration.h"

#include <gsl/gsl_statistics_double.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "catalog/mechanisms.h"
#include "catalog/workloads.h"
#include "estimate/cost_estimate.h"

/* A single reading, or readings that agree to the digit, are not that exact. */
#define UNREPEATED_ERROR 0.05

/* Two levels of a factor that differ in one mechanism. */
struct toggle_levels {
    const struct result *result;
    size_t axis;
    size_t off;
    size_t on;
};

struct timing {
    double off_s;
    struct interval extra_s;
};

static double seconds_at(const struct result *result, size_t cell, size_t metric, size_t unit)
{
    double value = result->cells[cell].series[metric].values[unit];

    return result->plan->metrics[metric].better == BETTER_HIGHER ? 1 / value : value;
}

/* The cell with the mechanism on that goes with this one, if both ran and held their levels. */
static size_t partner_of(const struct toggle_levels *toggle, size_t cell)
{
    const struct result *result = toggle->result;
    const struct cell_result *off = &result->cells[cell];
    size_t partner = result_sibling(result, cell, toggle->axis, toggle->on);

    if (plan_cell(result->plan, cell)[toggle->axis] != toggle->off || partner == NOT_FOUND)
        return NOT_FOUND;

    const struct cell_result *on = &result->cells[partner];
    return off->skipped || off->doubted || !off->units || on->doubted || !on->units ? NOT_FOUND
                                                                                    : partner;
}

/* Block by block, averaged over the other axes. The interval also spans what those change. */
static struct timing time_metric(const struct toggle_levels *toggle, const char *name)
{
    const struct result *result = toggle->result;
    size_t metric = plan_find_metric(result->plan, name);
    OWNED_MEMORY double *extras = xcalloc(result->blocks + 1, sizeof(double));
    struct interval span = RANGE_UNKNOWN;
    size_t units = result->blocks;
    double off_s = 0;
    double pairs = 0;

    for (size_t cell = 0; metric != NOT_FOUND && cell < result->plan->cell_count; cell++) {
        size_t partner = partner_of(toggle, cell);
        double mean_s = 0;

        if (partner == NOT_FOUND)
            continue;
        units = result->cells[cell].units < units ? result->cells[cell].units : units;
        units = result->cells[partner].units < units ? result->cells[partner].units : units;
        for (size_t unit = 0; unit < units; unit++) {
            double before_s = seconds_at(result, cell, metric, unit);
            double extra_s = seconds_at(result, partner, metric, unit) - before_s;

            extras[unit] += extra_s;
            mean_s += extra_s / (double)units;
            off_s += before_s / (double)units;
        }
        span = (struct interval){0, fmin(span.low, mean_s), fmax(span.high, mean_s)};
        pairs++;
    }
    if (pairs == 0 || !units)
        return (struct timing){NAN, RANGE_UNKNOWN};

    struct estimate estimate =
        stats_estimate(&(struct contrast){&(struct term){extras, 1}, 1}, units);
    struct interval extra =
        range_scale(stats_interval(&estimate.difference, QUANTILE_PLAIN), 1 / pairs);
    if (!isfinite(extra.value) || !(off_s > 0))
        return (struct timing){NAN, RANGE_UNKNOWN};
    if (!(extra.high > extra.low)) {
        double error_s = UNREPEATED_ERROR * (2 * off_s / pairs + extra.value);

        extra = (struct interval){extra.value, extra.value - error_s, extra.value + error_s};
    }
    extra = (struct interval){extra.value, fmin(extra.low, span.low), fmax(extra.high, span.high)};
    return (struct timing){off_s / pairs, range_within(extra, 0, INFINITY)};
}

static void calibrate_refill(const struct toggle_levels *toggle, const struct timing *null,
                             struct refill *refill)
{
    double localities[PLAN_MOST_METRICS];
    size_t count = 0;

    for (const struct workload_metric *operation = catalog_workload("suite")->metrics;
         operation->name; operation++) {
        double entries = operation->events.syscalls + operation->events.page_faults;
        struct timing timing = time_metric(toggle, operation->name);
        double gap_s = timing.off_s / entries - null->off_s;
        double refill_s = fmax(0, timing.extra_s.value / entries - null->extra_s.value);

        if (entries <= 0 || !(gap_s > 0))
            continue;
        if (operation->events.pages) {
            refill_add_point(refill, gap_s, refill_s);
            continue;
        }
        localities[count++] = refill_s / sqrt(gap_s);
        refill->longest_gap_s = fmax(refill->longest_gap_s, gap_s);
        refill->largest_refill_s = fmax(refill->largest_refill_s, refill_s);
    }
    if (count < 3 || !refill->sweep_count)
        return;
    refill->locality.value = gsl_stats_median(localities, 1, count);
    gsl_stats_minmax(&refill->locality.low, &refill->locality.high, localities, 1, count);
    refill->kind = REFILL_CALIBRATED;
}

static void add_price(struct calibration *calibration, const char *mechanism,
                      const struct toggle_levels *toggle)
{
    const struct mechanism *known = catalog_mechanism(mechanism);

    if (!known || !(known->taxes & EVENT_COUNTED) || calibration_price(calibration, mechanism))
        return;

    struct price price = {known->name, METHOD_CALIBRATED, .taxes = known->taxes};
    bool is_by_call = price.taxes & EVENT_SYSCALL;
    struct timing timing = time_metric(toggle, is_by_call ? "null" : "context_switch");
    if (isnan(timing.off_s) && is_by_call)
        timing = time_metric(toggle, "calls_per_second");
    /* A mitigation that seems to cost nothing is noise, and another source will do better. */
    if (!(timing.extra_s.high > 0))
        return;
    price.event_s = timing.extra_s;
    if (known->flushes) {
        price.refill = (struct refill){.kind = REFILL_UNMEASURED, .null_call_s = timing.off_s};
        calibrate_refill(toggle, &timing, &price.refill);
    }
    snprintf(price.source, sizeof(price.source), "from %s", calibration->name);
    *APPEND(calibration->prices, calibration->price_count) = price;
}

static void add_axis(struct calibration *calibration, const struct result *result, size_t axis)
{
    const char *factor = result->plan->axes[axis].name;
    const struct strlist *levels = &result->plan->axes[axis].values;
    size_t off = strlist_find(levels, "off");
    size_t all_on = strlist_find(levels, EACH_ALL_ON);

    for (size_t level = 0; level < levels->count; level++) {
        const char *name = levels->items[level];

        if (all_on != NOT_FOUND && each_mechanism(name))
            add_price(calibration, each_mechanism(name),
                      &(struct toggle_levels){result, axis, level, all_on});
        if (off == NOT_FOUND)
            continue;
        /* A published table may have mds=verw where spectax has verw=on. */
        if (text_equal(name, "on"))
            name = text_equal(factor, "ib") ? "ibpb" : factor;
        add_price(calibration, name, &(struct toggle_levels){result, axis, off, level});
    }
}

static const json_t *machine_of(const struct result *result)
{
    for (size_t cell = 0; plan_venue(result->plan)->is_isolated && cell < result->plan->cell_count;
         cell++)
        if (result->cells[cell].evidence)
            return result->cells[cell].evidence;
    return result->machine;
}

struct calibration *calibration_new(const struct result *result, const char *name,
                                    struct error *err)
{
    OWNED(calibration) *calibration = xcalloc(1, sizeof(*calibration));
    const struct plan *plan = result->plan;
    size_t kernels = plan_find_axis(plan, "kernel");

    calibration->name = text_printable(name);
    calibration->is_stand_in = text_equal(result->basis, BASIS_STAND_IN);
    calibration->basis = calibration->is_stand_in ? "measured" : result->basis;
    machine_from_json(machine_of(result), &calibration->machine);
    machine_from_json(result->machine, &calibration->host);
    if (kernels != NOT_FOUND && plan->axes[kernels].values.count > 1) {
        error_set(err, ERROR_USAGE,
                  "%s compares several kernels, but a calibration must be for a single kernel",
                  name);
        return NULL;
    }
    /* A user's own metric could have one of the built-ins' names. */
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        if (plan->axes[axis].is_factor && (plan->workload || result_is_imported(result)))
            add_axis(calibration, result, axis);
    if (calibration->price_count)
        return TAKE(calibration);
    error_hint(err,
               "'spectax calibrate' makes one. So does a run of suite or syscall that varies "
               "pti, verw, bhb-clear, ib or each, or an import with a calls_per_second column");
    error_set(err, ERROR_USAGE, "%s is not a calibration: it measures the cost of no mitigation",
              name);
    return NULL;
}

void calibration_free(struct calibration *calibration)
{
    if (!calibration)
        return;
    free(calibration->prices);
    free(calibration->name);
    machine_clear(&calibration->machine);
    machine_clear(&calibration->host);
    free(calibration);
}

const struct price *calibration_price(const struct calibration *calibration, const char *mechanism)
{
    for (size_t i = 0; i < calibration->price_count; i++)
        if (text_equal(calibration->prices[i].mechanism, mechanism))
            return &calibration->prices[i];
    return NULL;
}

bool calibration_check_basis(const struct calibration *calibration, const char *basis,
                             struct error *err)
{
    bool was_emulated = text_equal(calibration->basis, "emulated");

    if (calibration->is_stand_in && !machine_is_stand_in())
        return fail(
            err, ERROR_USAGE,
            "%s was made on a stand-in root (SPECTAX_ROOT), and says nothing about a real machine",
            calibration->name);
    if (was_emulated == text_equal(basis, "emulated"))
        return true;
    if (was_emulated) {
        error_hint(
            err,
            "calibrate on this machine or an identical one, or estimate with --guest --accel tcg");
        return fail(err, ERROR_USAGE,
                    "%s was emulated, so its costs do not apply to a real machine",
                    calibration->name);
    }
    error_hint(err, "run 'spectax calibrate --guest'");
    return fail(err, ERROR_USAGE,
                "%s was measured on a real CPU, so its costs do not apply to an emulated guest",
                calibration->name);
}

static void add_difference(struct buffer *text, const char *what, const char *then, const char *now)
{
    if (!text_equal(then, now))
        buffer_format(text, "%s another %s (%s, not %s)", text->length ? " and" : "is from", what,
                      *then ? then : "unknown", *now ? now : "unknown");
}

char *calibration_mismatch(const struct calibration *calibration, const char *basis,
                           const struct machine *machine, const struct machine *host)
{
    SCOPED(buffer) text = {0};

    if (text_equal(calibration->basis, "imported"))
        return xstrdup("was imported, and may be from another CPU and kernel");
    add_difference(&text, "CPU", calibration->machine.cpu, machine->cpu);
    add_difference(&text, "kernel", calibration->machine.kernel, machine->kernel);
    add_difference(&text, "microcode", calibration->host.microcode, host->microcode);
    if (!text_equal(basis, "measured"))
        add_difference(&text, "host CPU", calibration->host.cpu, host->cpu);
    if (!text.length && !text_equal(calibration->basis, basis))
        buffer_add_text(&text,
                        text_equal(basis, "measured") ? "is from a guest" : "is not from a guest");
    text_make_printable(text.data, text.length, false);
    return text.length ? buffer_take(&text) : NULL;
}
