#include "report/gate.h"

#include <math.h>

#include "base/text.h"
#include "reader/metrics.h"
#include "render/figures.h"

enum gate_outcome {
    GATE_PASSED, /* every cost is clearly below the limit */
    GATE_FAILED, /* some cost is clearly above it */
    GATE_INCONCLUSIVE,
};

static const char *const outcome_names[] = {
    [GATE_PASSED] = "passed",
    [GATE_FAILED] = "failed",
    [GATE_INCONCLUSIVE] = "inconclusive",
};

/* `slack` is a logarithm, and widens the interval at both ends. */
static struct interval cost_of(const struct report *report, struct interval ratio, double slack)
{
    double bias = exp(slack + CARRY_OVER_MOST_BIAS * fabs(report->carry_over.size));

    return stats_cost((struct interval){ratio.value, ratio.low / bias, ratio.high * bias},
                      report_headline(report)->better);
}

size_t gate_find_breach(const struct report *report)
{
    double worst = report->plan->gate.limit;
    size_t breach = NOT_FOUND;

    for (size_t i = 0; i < report->comparisons.count && report->plan->gate.kind; i++) {
        const struct comparison *one = &report->comparisons.items[i];

        if (!one->decides ||
            report_withheld(report, one->terms, one->term_count, report->plan->headline))
            continue;

        const struct judgement *judgement = report_judgement(report, i);
        /* From or to nothing: a time grows beyond any share, and a rate loses all. */
        double least = !isnan(judgement->ratio.value) ? cost_of(report, judgement->ratio, 0).low
                       : judgement->verdict == VERDICT_WORSE ? INFINITY
                                                             : NAN;
        if (least > worst) {
            worst = least;
            breach = i;
        }
    }
    return breach;
}

/* The log ratio that can hide in the last digit of a metric that is printed coarsely. */
static double hidden_by_rounding(const struct report *report, const struct comparison *one)
{
    size_t metric = report->plan->headline;
    double hidden = 0;

    for (const struct weighted_cell *term = one->terms; term < one->terms + one->term_count; term++)
        if (result_is_coarse(report->result, term->cell, metric))
            hidden +=
                fabs(term->weight * report->result->cells[term->cell].series[metric].coarsest_step /
                     2 / report_value(report, term->cell, metric));
    return hidden;
}

/* The highest cost that the samples leave possible. NaN if they set no bound. */
static double highest_cost(const struct report *report, size_t comparison)
{
    const struct comparison *one = &report->comparisons.items[comparison];
    const struct judgement *judgement = report_judgement(report, comparison);
    struct interval ratio = judgement->ratio;

    if (isnan(ratio.value))
        return judgement->verdict == VERDICT_SAME || judgement->verdict == VERDICT_BETTER ? 0 : NAN;
    /* Typical leaves stalls out, and they may be the whole cost. */
    if (report_has_stall(report, one->terms, one->term_count)) {
        struct interval total =
            report_ratio_by(report, comparison, report->plan->headline, METHOD_TOTAL);

        ratio.low = fmin(ratio.low, total.low);
        ratio.high = fmax(ratio.high, total.high);
    }
    return cost_of(report, ratio, hidden_by_rounding(report, one)).high;
}

/* Why no interval, however narrow, would show that the costs are below the limit; or NULL. */
static const char *find_doubt(const struct report *report)
{
    const struct result *result = report->result;

    if (report->any_failing)
        return "requests failed";
    if (result->stop == STOP_NOT_YET)
        return report->sides[SIDE_BEFORE] ? "a run is unfinished" : "the run is unfinished";
    for (size_t cell = 0; cell < report->plan->cell_count; cell++)
        if (result->cells[cell].skipped)
            return "a configuration was skipped";
    for (size_t cell = 0; cell < report->plan->cell_count; cell++)
        if (!result_is_verified(result, cell))
            return "not every setting was verified";
    if (report_is_emulated(report))
        return "an emulated cost says nothing about the hardware";
    if (warnings_has(&result->warnings, WARNING_BASIS_DIFFERS) ||
        warnings_has(&result->warnings, WARNING_SLICES_DIFFER) ||
        warnings_has(&result->warnings, WARNING_DEFAULTS_DIFFER))
        return "the two results were measured in different ways";
    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct comparison *one = &report->comparisons.items[i];
        enum withheld withheld =
            report_withheld(report, one->terms, one->term_count, report->plan->headline);

        if (one->decides && withheld)
            return withheld == WITHHELD_CARRY_OVER ? "each sample depends on the one before it"
                                                   : "the metric's unit changed";
    }
    return report->deciding_count ? NULL : "nothing was compared";
}

/* Why the costs are not clearly below the limit, as a clause; or NULL. */
static char *say_why_not_below(const struct report *report)
{
    const char *doubt = find_doubt(report);
    double highest = -INFINITY;

    if (doubt)
        return xstrdup(doubt);
    for (size_t i = 0; i < report->comparisons.count; i++) {
        if (!report->comparisons.items[i].decides)
            continue;

        double cost = highest_cost(report, i);
        if (!isfinite(cost))
            return xstrdup("a cost has no interval");
        highest = fmax(highest, cost);
    }
    if (highest < report->plan->gate.limit)
        return NULL;

    OWNED_MEMORY char *bound = figures_percent_bound(highest);
    return xformat("%s cost may be as high as %s", report->deciding_count > 1 ? "a" : "the", bound);
}

/* The caller frees `reason`, a clause. */
static enum gate_outcome judge(const struct report *report, char **reason)
{
    bool is_single = report->deciding_count == 1;

    if (gate_find_breach(report) != NOT_FOUND) {
        *reason = xformat("%s cost is clearly above the limit", is_single ? "the" : "a");
        return GATE_FAILED;
    }
    *reason = say_why_not_below(report);
    if (*reason)
        return GATE_INCONCLUSIVE;
    *reason = xformat("%s cost is clearly below the limit", is_single ? "the" : "every");
    return GATE_PASSED;
}

char *gate_sentence(const struct report *report)
{
    const struct gate_plan *gate = &report->plan->gate;
    OWNED_MEMORY char *reason = NULL;

    if (!gate->kind)
        return NULL;

    enum gate_outcome outcome = judge(report, &reason);
    return xformat("Gate %s (%s %g%%): %s.", outcome_names[outcome], gate_plan_option(gate),
                   100 * gate->limit, reason);
}

json_t *gate_to_json(const struct report *report)
{
    const struct gate_plan *gate = &report->plan->gate;
    OWNED_MEMORY char *reason = NULL;

    if (!gate->kind)
        return NULL;

    enum gate_outcome outcome = judge(report, &reason);
    return json_pack("{ss sf ss ss}", "option", gate_plan_option(gate), "limit", gate->limit,
                     "outcome", outcome_names[outcome], "reason", reason);
}

/* A server that refuses its requests is quick, and would pass any threshold. */
static bool check_requests(const struct report *report, struct error *err)
{
    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        if (!report->failing[cell] || text_equal(report_headline(report)->name, METRIC_ERRORS))
            continue;

        OWNED_MEMORY char *name = plan_cell_name(report->plan, cell, AXES_ALL);
        error_hint(err, "see the 'errors' metric, and measure again when no requests fail");
        return fail(err, ERROR_FAILED,
                    "requests failed at %s, so --fail-above cannot judge the cost", name);
    }
    return true;
}

bool gate_check(const struct report *report, struct error *err)
{
    const struct gate_plan *gate = &report->plan->gate;
    size_t breach = gate_find_breach(report);

    if (gate->kind == GATE_FAIL_ABOVE && !check_requests(report, err))
        return false;
    if (breach != NOT_FOUND) {
        OWNED_MEMORY char *cost = sentence_of_cost(report, breach);

        return fail(err, ERROR_THRESHOLD, "the cost is clearly above %s %g%%: %s",
                    gate_plan_option(gate), 100 * gate->limit, cost);
    }

    OWNED_MEMORY char *reason =
        gate->kind == GATE_FAIL_UNLESS_BELOW ? say_why_not_below(report) : NULL;
    return !reason || fail(err, ERROR_THRESHOLD, "--fail-unless-below %g%% is not met: %s",
                           100 * gate->limit, reason);
}
