/* All that a result says, worked out once. Every format uses only this. */
#pragma once

#include "base/warnings.h"
#include "catalog/vectors.h"
#include "machine/machine.h"
#include "result/join.h"
#include "stats/carry_over.h"
#include "stats/shape.h"

/* Why a verdict is `unclear` whatever its interval says. */
enum withheld {
    WITHHELD_NOT,
    WITHHELD_FAILED_REQUESTS,
    WITHHELD_UNIT_CHANGED,
    WITHHELD_CARRY_OVER,
};

/* What the user asked for beyond the default report. Zero-initialise it. */
struct questions {
    const char *baseline; /* as the result was re-based, or NULL */
    const char *columns;  /* the factor across a matrix; NULL: the last */
    bool has_threat;
    struct deployment threat;
    size_t servers;
    bool wants_decision; /* text has the decision table only then */
};

struct report {
    const struct result *result;
    const struct plan *plan;
    struct machine machine; /* that the result was measured on */
    struct comparisons comparisons;
    struct finding *findings; /* for each comparison, one for each metric */
    size_t *cell_comparisons; /* for each cell; NOT_FOUND for a baseline or a skipped one */
    size_t *baselines;    /* for each cell, that of its parameter values; NOT_FOUND if skipped */
    bool *trimmed;        /* for each baseline and metric: its ratios are Typical, not Total */
    struct shape *shapes; /* for each cell, of the headline's samples */
    struct carry_over carry_over;
    bool *failing; /* for each cell: its metric `errors` is above zero */
    bool any_failing;
    size_t deciding_count;
    size_t family;      /* each interval of the headline is widened to hold for this many at once */
    bool none_is_sure;  /* no deciding comparison is `worse` or `better` */
    bool has_intervals; /* some comparison, or with none a cell, has the samples for one */
    struct ranking *rankings; /* see ranking/ranking.h */
    size_t ranking_count;
    struct warnings warnings;
    struct questions questions;
    const struct report *sides[SIDES]; /* of a joined result; else NULL */
};

struct report *report_new(const struct result *result);
/* For what join_results made of two results, whose own reports must outlive this one. */
struct report *report_of_change(const struct result *result, const struct report *before,
                                const struct report *after);
void report_free(struct report *report);
DEFINE_OWNED(report)

const struct finding *report_finding(const struct report *report, size_t comparison, size_t metric);
/* A comparison's ratio and verdict for the headline. */
const struct judgement *report_judgement(const struct report *report, size_t comparison);
/* Whether some cell has the metric printed with too few digits. */
bool report_is_coarse(const struct report *report, size_t metric);
/* Whether some cell has the metric in all its samples. */
bool report_has_metric(const struct report *report, size_t metric);
/* A cell's mean, with its interval. */
struct interval report_center(const struct report *report, size_t cell, size_t metric);
/* Whether the cell's ratios are Typical. All cells with one baseline use the same estimator. */
bool report_is_trimmed(const struct report *report, size_t cell, size_t metric);
/* A typical value or the mean: whichever the cell's ratio is the quotient of. */
double report_value(const struct report *report, size_t cell, size_t metric);
/* The same with its unit. */
char *report_value_text(const struct report *report, size_t cell, size_t metric);
/* The interval of any weighted sum of cells, in the metric's own unit. */
struct interval report_sum(const struct report *report, const struct weighted_cell *cells,
                           size_t count, size_t metric, size_t comparisons);
/*
 * The one interval and verdict of a contrast. Tables, the closing sentence, the gate and the
 * decisions all take it from here, directly or through report_finding. Swapping two cells inverts
 * the ratio, swaps `worse` and `better`, and changes nothing else.
 */
struct judgement report_judge(const struct report *report, const struct weighted_cell *cells,
                              size_t count, size_t metric);
/* The same for the headline of one cell over that of another. */
struct judgement report_judge_pair(const struct report *report, size_t cell, size_t base);
/* For a question that no table answers, such as a rank: its interval holds for `family` at once. */
struct judgement report_judge_among(const struct report *report, const struct weighted_cell *cells,
                                    size_t count, size_t metric, size_t family);
/* The ratio and interval that one estimator gives, whether or not it is the one reported. */
struct interval report_ratio_by(const struct report *report, size_t comparison, size_t metric,
                                enum method method);
/* Half the interval of a function of the headline's values, given its slope in each logarithm. */
double report_half_width(const struct report *report, const struct weighted_cell *slopes,
                         size_t count);
bool report_has_stall(const struct report *report, const struct weighted_cell *cells, size_t count);
enum withheld report_withheld(const struct report *report, const struct weighted_cell *cells,
                              size_t count, size_t metric);
const struct metric *report_headline(const struct report *report);
/* The headline first, and then the others in their order. */
size_t report_metric_in_turn(const struct report *report, size_t turn);
/* A baseline over itself: 1, with bounds if its mean has them. */
struct interval report_baseline_ratio(struct interval center);
/* A cell's headline over its baseline's. */
struct interval report_cell_ratio(const struct report *report, size_t cell);
/* Whether it ran, and in a comparison of two results on both sides. */
bool report_shows_cell(const struct report *report, size_t cell);
/* The first cell after this one that has other parameter values, or the number of cells. */
size_t report_group_end(const struct report *report, size_t cell);
/* NULL unless the cells ran in guests of one kernel. */
const char *report_guest_kernel(const struct report *report);
bool report_is_emulated(const struct report *report);
bool report_is_verified(const struct report *report, size_t comparison);
/* "PTI", "disabling PTI", "size=big" or "pti=on ssbd=on". `capital` is to begin a sentence. */
char *report_subject(const struct report *report, size_t comparison, bool capital);
/* Adds "NAME=VALUE" for each such axis that varied, but for `except`, which may be NOT_FOUND. */
void report_add_varied(struct buffer *text, const struct plan *plan, size_t cell, enum axes which,
                       size_t except);
/* " at clients=4", or "" where no parameter varied. */
char *report_conditions(const struct report *report, size_t cell);

/* The report's conclusion. It claims only what holds for all comparisons at once. */
char *sentence_closing(const struct report *report);
/* "SSBD slows make down by 8.1% (95% interval: 7.4 to 8.9%)", for a clear difference. */
char *sentence_of_cost(const struct report *report, size_t comparison);

/* Steps of report_new. This one sets `shapes` and `carry_over`. */
void disturbances_find(struct report *report);
void disturbances_warn(const struct report *report, struct warnings *warnings);
/* Fills the findings, and chooses their estimators and the width of their intervals. */
void judge_findings(struct report *report);
