#include "estimate/summary.h"

#include <stdlib.h>

#include "base/text.h"
#include "estimate/sheet.h"

static void warn_of_gaps(const struct activity *activity, struct warnings *warnings)
{
    warnings_add_all(warnings, &activity->warnings, NULL);
    if (activity->count_refusal)
        warnings_add(warnings, "calls-not-counted",
                     "the range is wide, because system calls were not counted: %s",
                     activity->count_refusal);
    if (activity->sample_refusal)
        warnings_add(warnings, "kernel-not-sampled",
                     "the estimate is rougher than usual, because the kernel was not profiled: %s",
                     activity->sample_refusal);
}

static void warn_of_sources(const struct price_sources *sources, struct warnings *warnings)
{
    OWNED_MEMORY char *mismatch =
        sources->given
            ? calibration_mismatch(sources->given, sources->basis, sources->machine, sources->host)
            : NULL;

    if (!sources->machine->vulnerability_count)
        warnings_add(warnings, "state-unknown",
                     "the kernel does not report its mitigations, so some may be missing from this "
                     "estimate");
    if (mismatch)
        warnings_add(warnings, "calibration-mismatch",
                     "%s %s, so its costs may be wrong by a factor of two or more",
                     sources->given->name, mismatch);
}

static double seconds_taken(const struct cost_sheet *sheet)
{
    return isnan(sheet->total.value) ? 0 : sheet->total.value * sheet->cpu_s;
}

static int paying_most_first(const void *left_item, const void *right_item)
{
    const struct cost_sheet *left = left_item;
    const struct cost_sheet *right = right_item;
    double difference = seconds_taken(right) - seconds_taken(left);

    if (difference == 0)
        difference = right->cpu_s - left->cpu_s;
    return (difference > 0) - (difference < 0);
}

static void add_part(struct cost_estimate *estimate, const struct price_list *prices,
                     const struct observations *observations, const struct observed_part *part)
{
    struct cost_sheet *sheet = part->params ? APPEND(estimate->cells, estimate->cell_count)
                                            : APPEND(estimate->services, estimate->service_count);

    sheet->params = json_incref(part->params);
    sheet->name = part->name ? xstrdup(part->name) : NULL;
    sheet->kind = part->kind;
    warn_of_gaps(&part->activity, &sheet->warnings);
    sheet_fill(sheet, prices, observations, &part->activity);
}

struct cost_estimate *summary_new(const struct observations *observations,
                                  const struct question *question)
{
    struct cost_estimate *estimate = xcalloc(1, sizeof(*estimate));
    struct warnings *warnings = &estimate->whole.warnings;
    SCOPED(price_list) prices = {0};
    SCOPED(machine) machine = {0};
    struct price_sources sources = {observations_cost_basis(observations),
                                    &machine,
                                    question->host,
                                    question->given,
                                    question->cached,
                                    observations->primitives};

    machine_from_json(observations->machine, &machine);
    estimate->subject = xstrdup(observations->subject);
    estimate->basis = machine.stand_in ? BASIS_STAND_IN : BASIS_ESTIMATED;
    estimate->is_emulated = text_equal(sources.basis, "emulated");
    estimate->machine = json_incref(observations->machine);
    warn_of_gaps(&observations->whole, warnings);
    warn_of_sources(&sources, warnings);
    if (estimate->is_emulated)
        warnings_add(warnings, "emulated",
                     "this guest is emulated, so the costs are the emulator's and say nothing "
                     "about real hardware");
    prices_list(&sources, &question->with, &prices, warnings);
    estimate->entry = prices.entry;
    sheet_fill(&estimate->whole, &prices, observations, &observations->whole);
    for (size_t i = 0; i < observations->part_count; i++)
        add_part(estimate, &prices, observations, &observations->parts[i]);
    if (estimate->service_count) {
        qsort(estimate->services, estimate->service_count, sizeof(*estimate->services),
              paying_most_first);
        sheet_sum_parts(&estimate->whole, estimate->services, estimate->service_count);
    }
    return estimate;
}
