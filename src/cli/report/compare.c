/* `spectax compare`: before and after a change of kernel, microcode or hardware. */
#include <math.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/report/show.h"
#include "report/observed/estimate_change.h"
#include "result/read.h"
#include "result/result.h"

static const struct option_row rows[] = {
    {"--headline", "NAME", 0, "the main metric (default: the first result's)"},
    {0},
};

static const struct option_table compare_options = {.rows = rows};

static bool check_estimates(struct result *const sides[SIDES], const struct request *request,
                            const struct gate_plan *gate, struct error *err)
{
    size_t estimate = sides[SIDE_BEFORE]->estimate ? SIDE_BEFORE : SIDE_AFTER;

    if (!sides[SIDE_BEFORE]->estimate || !sides[SIDE_AFTER]->estimate) {
        error_hint(err, "give two estimates or assessments, or two measurements");
        return fail(err, ERROR_USAGE,
                    "%s is an estimate and %s is a measurement, so they cannot be compared",
                    request->operands.items[estimate], request->operands.items[!estimate]);
    }
    if (gate->kind) {
        error_hint(err, "measure both sides with 'spectax run', or test total.verdict in --json");
        return fail(err, ERROR_USAGE,
                    "%s cannot judge estimates, because their ranges are not confidence "
                    "intervals and each saw a different load",
                    gate_plan_option(gate));
    }
    return !request_value(request, "--headline") ||
           fail(err, ERROR_USAGE, "--headline is for measurements, and these are estimates");
}

static int compare_estimates(struct result *const sides[SIDES], const struct request *request,
                             const struct show_options *show)
{
    struct error err = {0};

    if (!check_estimates(sides, request, &show->gate, &err))
        return console_fail(&err);
    for (size_t side = 0; side < SIDES; side++)
        result_mask(sides[side]);

    OWNED(estimate_change) *change = estimate_change_new(sides[SIDE_BEFORE], sides[SIDE_AFTER]);
    return show_view(estimate_change_view(change), &change->warnings, show, NULL, &err)
               ? EXIT_DONE
               : console_fail(&err);
}

/* One sample on either side gives no interval, and such a cell passes whatever it costs. */
static void warn_of_ungated(struct report *report)
{
    size_t count = 0;

    for (size_t i = 0; i < report->comparisons.count; i++)
        count += report->comparisons.items[i].decides &&
                 isnan(report_judgement(report, i)->difference.low);
    if (count)
        warnings_add(&report->warnings, "not-gated",
                     "--fail-above needs an interval, and one sample gives none: %zu of %zu "
                     "configurations went unchecked",
                     count, report->deciding_count);
}

static int compare(struct result *const sides[SIDES], const char *headline,
                   const struct show_options *show)
{
    struct error err = {0};

    printed_units_match(sides[SIDE_BEFORE], sides[SIDE_AFTER]);
    for (size_t side = 0; side < SIDES; side++) {
        result_mask(sides[side]);
        failures_warn(sides[side], &sides[side]->warnings);
    }

    OWNED(result) *joined = join_results(sides, headline, &err);
    if (!joined)
        return console_fail(&err);
    joined->plan->gate = show->gate;

    OWNED(report) *before = report_new(sides[SIDE_BEFORE]);
    OWNED(report) *after = report_new(sides[SIDE_AFTER]);
    OWNED(report) *report = report_of_change(joined, before, after);
    if (show->gate.kind == GATE_FAIL_ABOVE)
        warn_of_ungated(report);
    return show_comparison(report, show);
}

static int command_compare(struct request *request)
{
    struct show_options show = {0};
    struct error err = {0};

    if (!show_read_options(request, &show, &err))
        return console_fail(&err);
    if (request->operands.count < SIDES) {
        error_set(&err, ERROR_USAGE, "compare needs two results: spectax compare BEFORE AFTER");
        return console_fail(&err);
    }

    OWNED(result) *before = result_open(request->operands.items[SIDE_BEFORE], &err);
    OWNED(result) *after = before ? result_open(request->operands.items[SIDE_AFTER], &err) : NULL;
    if (!after)
        return console_fail(&err);

    struct result *const sides[] = {before, after};
    return before->estimate || after->estimate
               ? compare_estimates(sides, request, &show)
               : compare(sides, request_value(request, "--headline"), &show);
}

const struct command compare_command = {
    .name = "compare",
    .operands = "BEFORE AFTER",
    .most_operands = SIDES,
    .options = OPTION_TABLES(&compare_options, &gate_plan_options, &show_format_options,
                             &show_file_options),
    .run = command_compare,
    .summary = "compare two measurements or two estimates, from before and after a change",
    .examples = LIST("spectax compare old-microcode.jsonl new-microcode.jsonl",
                     "spectax compare 6.1.jsonl 6.12.jsonl --fail-above 3% -o change.html"),
};
