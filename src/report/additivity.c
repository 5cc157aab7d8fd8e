#include "report/additivity.h"

#include <math.h>

/* An excess within this share of the two costs does not matter. */
#define NEGLIGIBLE 0.1

/* The order of an interaction's terms. */
enum {
    BOTH,
    SECOND,
    FIRST,
    NEITHER,
    CORNERS,
};

const char *const additivity_names[] = {
    [SUM_UNCLEAR] = "unclear",
    [SUM_ADDS_UP] = "adds-up",
    [SUM_MORE] = "more",
    [SUM_LESS] = "less",
};

struct additivity additivity_of(const struct report *report, size_t comparison)
{
    const struct weighted_cell *corners = report->comparisons.items[comparison].terms;
    size_t metric = report->plan->headline;
    double power = report_headline(report)->better == BETTER_LOWER ? 1 : -1;
    double base = report_value(report, corners[NEITHER].cell, metric);
    double costs[NEITHER];
    /* The excess's slope in each value's logarithm, which carries the blocks' spread over to it. */
    struct weighted_cell slopes[CORNERS] = {[NEITHER] = {corners[NEITHER].cell, 0}};

    for (size_t i = 0; i < NEITHER; i++) {
        double value = report_value(report, corners[i].cell, metric);
        double time = value > 0 && base > 0 ? pow(value / base, power) : NAN;

        costs[i] = time - 1;
        slopes[i] = (struct weighted_cell){corners[i].cell, (i == BOTH ? 1 : -1) * power * time};
        slopes[NEITHER].weight -= slopes[i].weight;
    }

    double half = report_half_width(report, slopes, CORNERS);
    struct additivity sum = {.apart = costs[FIRST] + costs[SECOND], .together = costs[BOTH]};
    double excess = sum.together - sum.apart;
    double margin = fmax(SAME_WITHIN, NEGLIGIBLE * fabs(sum.apart));
    sum.excess = (struct interval){excess, excess - half, excess + half};
    sum.seems_to_add_up = fabs(excess) <= margin;
    if (sum.excess.low >= -margin && sum.excess.high <= margin)
        sum.verdict = SUM_ADDS_UP;
    else
        sum.verdict = sum.excess.low > 0 ? SUM_MORE : sum.excess.high < 0 ? SUM_LESS : SUM_UNCLEAR;
    if (report_withheld(report, corners, CORNERS, metric) ||
        (report->none_is_sure && sum.verdict != SUM_ADDS_UP))
        sum.verdict = SUM_UNCLEAR;
    return sum;
}
