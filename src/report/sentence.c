/* The sentences that conclude a report. */
#include "report/report.h"

#include <math.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "reader/metrics.h"
#include "render/figures.h"
#include "report/benchmarks.h"
#include "report/ranking/ranking.h"

/* From this cost and this width of its interval, a sentence gives whole percentages. */
#define ROUGH 0.05
/* An inconclusive interval that reaches beyond this factor is not worth stating. */
#define WIDEST_FACTOR 5

/* Only for the time that the work itself took can one say "slower". */
static bool is_elapsed_time(const struct report *report)
{
    const struct metric *metric = report_headline(report);

    return text_equal(metric->name, "wall") ||
           (text_equal(metric->name, "elapsed") && metric->better == BETTER_LOWER) ||
           (result_is_imported(report->result) && metric->better == BETTER_LOWER &&
            text_index(LIST("seconds", "time", "time_per_op", "real_time"), metric->name) >= 0) ||
           (report->plan->workload &&
            (text_equal(metric->name, "time") || text_equal(metric->name, "total_time")));
}

/* A score, a hit ratio or the reads alone keep their own name. */
static bool is_throughput(const struct metric *metric)
{
    return metric->better == BETTER_HIGHER &&
           text_index(LIST("throughput", "tps", "iops", "calls_per_second", "ops_per_second",
                           "queries_per_second", "requests_per_second"),
                      metric->name) >= 0;
}

/* "pgbench", "make" or "the syscall workload". */
static char *name_workload(const struct report *report)
{
    const struct plan *plan = report->plan;
    const char *path = *strlist_view(&plan->command) ?: "";
    const char *program = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *const *wrappers =
        LIST("sh", "bash", "dash", "zsh", "env", "sudo", "nice", "taskset", "numactl", "timeout");

    if (plan->recipe)
        return text_printable(plan->recipe);
    if (plan->workload)
        return xformat("the %s workload", plan->workload);
    /* Beside a server, the command is only the client. */
    if (result_is_imported((report->sides[SIDE_AFTER] ?: report)->result) || !*program ||
        plan->service.script || !text_is_shell_safe(program) || text_index(wrappers, program) >= 0)
        return xstrdup("the workload");
    return text_printable(program);
}

/* "the run time of make", "the throughput of pgbench" or "the p99_latency of nginx". */
static char *name_measure(const struct report *report)
{
    const struct metric *metric = report_headline(report);
    OWNED_MEMORY char *workload = name_workload(report);

    return xformat("the %s of %s",
                   is_elapsed_time(report) ? "run time"
                   : is_throughput(metric) ? "throughput"
                                           : metric->name,
                   workload);
}

/* Adds nothing where there is no interval. Takes over the range. */
static void add_interval(struct buffer *text, char *range)
{
    OWNED_MEMORY char *bounds = range;

    if (!text_equal(bounds, "-"))
        buffer_format(text, " (95%% interval: %s)", bounds);
}

/* Returns the interval of the figure that it adds. */
static char *say_multiple(const struct report *report, struct interval ratio, struct buffer *text)
{
    OWNED_MEMORY char *times = figures_times(ratio.value);
    OWNED_MEMORY char *workload = name_workload(report);
    OWNED_MEMORY char *measure = name_measure(report);

    if (is_elapsed_time(report))
        buffer_format(text, " slows %s down by a factor of %s", workload, times);
    else
        buffer_format(text, " raises %s by a factor of %s", measure, times);
    return figures_times_range(ratio);
}

static char *say_percentage(const struct report *report, struct interval ratio, struct buffer *text)
{
    bool more = ratio.value > 1;
    struct interval change = stats_cost(ratio, more ? BETTER_LOWER : BETTER_HIGHER);
    /* Tenths of a percent mean nothing in so wide an interval. */
    bool is_rough = change.low >= ROUGH && change.high - change.low >= ROUGH && change.high < 0.99;
    OWNED_MEMORY char *size =
        is_rough ? xformat("%.0f%%", 100 * change.value) : figures_percent(change.value, false);
    OWNED_MEMORY char *workload = name_workload(report);
    OWNED_MEMORY char *measure = name_measure(report);

    if (more && is_elapsed_time(report))
        buffer_format(text, " slows %s down by %s", workload, size);
    else if (!more && is_throughput(report_headline(report)))
        buffer_format(text, " costs %s %s of its throughput", workload, size);
    else
        buffer_format(text, " %s %s by %s", more ? "raises" : "lowers", measure, size);
    return is_rough ? xformat("%.0f to %.0f%%", floor(100 * change.low), ceil(100 * change.high))
                    : figures_percent_range(change, false);
}

static char *say_difference(const struct report *report, struct interval difference,
                            struct buffer *text)
{
    const char *unit = report_headline(report)->unit;
    OWNED_MEMORY char *value = units_value(difference.value, unit);
    OWNED_MEMORY char *measure = name_measure(report);

    buffer_format(text, " changes %s by %s", measure, value);
    return figures_value_range(difference, unit);
}

char *sentence_of_cost(const struct report *report, size_t comparison)
{
    const struct comparison *one = &report->comparisons.items[comparison];
    struct judgement judgement = *report_judgement(report, comparison);
    OWNED_MEMORY char *subject = report_subject(report, comparison, true);
    OWNED_MEMORY char *where = report_conditions(report, one->terms[0].cell);
    struct buffer text = {0};

    buffer_add_text(&text, subject);

    char *range = isnan(judgement.ratio.value) ? say_difference(report, judgement.difference, &text)
                  : judgement.ratio.value >= 2 ? say_multiple(report, judgement.ratio, &text)
                                               : say_percentage(report, judgement.ratio, &text);
    buffer_add_text(&text, where);
    add_interval(&text, range);
    buffer_add_text(&text, one->term_count > 2 ? ", averaged over the other factors" : "");
    return buffer_take(&text);
}

struct survey {
    size_t largest; /* of the sure ones: an effect before a cell, a loss before a gain */
    size_t last;
    size_t sure_count;
    size_t same_count;
    double bound; /* no cost or gain is beyond it; NaN if one has no interval */
    bool verified;
    bool stalled;
    enum withheld withheld; /* why, for some comparison */
};

static struct survey survey_headlines(const struct report *report)
{
    struct survey survey = {.largest = NOT_FOUND, .verified = true};
    int best_rank = 0;
    double best_size = 0;

    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct comparison *one = &report->comparisons.items[i];

        if (!one->decides)
            continue;

        struct judgement judgement = *report_judgement(report, i);
        double bound = fmax(fabs(judgement.ratio.low - 1), fabs(judgement.ratio.high - 1));
        survey.bound = isnan(survey.bound) || bound < survey.bound ? survey.bound : bound;
        survey.verified &= report_is_verified(report, i);
        survey.same_count += judgement.verdict == VERDICT_SAME;
        survey.last = i;
        survey.stalled |= report_has_stall(report, one->terms, one->term_count);
        if (!survey.withheld)
            survey.withheld =
                report_withheld(report, one->terms, one->term_count, report->plan->headline);
        if (!stats_is_sure(judgement.verdict))
            continue;

        int rank = 1 + 2 * (judgement.verdict == VERDICT_WORSE) + (one->kind == COMPARE_EFFECT);
        double size = isnan(judgement.ratio.value) ? INFINITY : fabs(log(judgement.ratio.value));
        survey.sure_count++;
        if (rank > best_rank || (rank == best_rank && size > best_size)) {
            best_rank = rank;
            best_size = size;
            survey.largest = i;
        }
    }
    return survey;
}

/* Whether the intervals bound the differences, so that more samples are all that is missing. */
static bool is_bounded(const struct report *report, const struct survey *survey)
{
    return survey->verified && !survey->withheld && !survey->stalled &&
           !report_is_coarse(report, report->plan->headline);
}

/* The range that the only comparison leaves open, with the table's figures and in their order. */
static void say_open_range(const struct report *report, struct interval ratio, const char *cause,
                           struct buffer *text)
{
    bool is_time = is_elapsed_time(report);
    bool rises_first = report_headline(report)->better == BETTER_HIGHER;
    OWNED_MEMORY char *measure = name_measure(report);
    OWNED_MEMORY char *fall = figures_percent_bound(1 - ratio.low);
    OWNED_MEMORY char *rise = figures_percent_bound(ratio.high - 1);
    OWNED_MEMORY char *lower = xformat("%s %s", fall, is_time ? "shorter" : "lower");
    OWNED_MEMORY char *higher = xformat("%s %s", rise, is_time ? "longer" : "higher");

    buffer_format(text, "with %s, %s is between %s and %s (95%% interval).", cause, measure,
                  rises_first ? higher : lower, rises_first ? lower : higher);
}

static void say_no_clear_difference(const struct report *report, const struct survey *survey,
                                    struct buffer *text)
{
    struct interval ratio = report_judgement(report, survey->last)->ratio;
    OWNED_MEMORY char *subject = report_subject(report, survey->last, false);
    OWNED_MEMORY char *where =
        report_conditions(report, report->comparisons.items[survey->last].terms[0].cell);
    OWNED_MEMORY char *cause = xformat("%s%s", subject, where);
    OWNED_MEMORY char *measure = name_measure(report);
    OWNED_MEMORY char *bound = figures_percent_bound(survey->bound);
    bool is_single = report->deciding_count == 1;

    if (survey->same_count == report->deciding_count) {
        buffer_format(text, "No difference: the effect of %s on %s is less than %.0f%%.",
                      is_single ? cause : "each setting", measure, 100 * SAME_WITHIN);
        return;
    }
    buffer_add_text(text, "Inconclusive: ");
    if (is_single && is_bounded(report, survey) && ratio.low <= 1 && ratio.high >= 1 &&
        ratio.low * WIDEST_FACTOR > 1 && ratio.high < WIDEST_FACTOR) {
        say_open_range(report, ratio, cause, text);
        return;
    }
    if (is_single)
        buffer_format(text, "%s makes no clear difference to %s", cause, measure);
    else
        buffer_format(text, "none of the %zu comparisons shows a clear difference in %s",
                      report->deciding_count, measure);
    if (!is_bounded(report, survey))
        buffer_add_text(text, ", but this run cannot rule one out.");
    else if (survey->bound < 1)
        buffer_format(text, ". Any difference is very probably %s or less.", bound);
    else
        buffer_format(text, ", and the interval%s too wide to be of use.",
                      is_single ? " is" : "s are");
}

static void say_comparisons(const struct report *report, struct buffer *sentence)
{
    struct survey survey = survey_headlines(report);
    OWNED_MEMORY char *measure = name_measure(report);
    OWNED_MEMORY char *ranked = ranking_sentence(report, measure);

    if (ranked) {
        buffer_add_text(sentence, ranked);
    } else if (survey.largest == NOT_FOUND) {
        say_no_clear_difference(report, &survey, sentence);
    } else {
        OWNED_MEMORY char *cost = sentence_of_cost(report, survey.largest);

        buffer_format(sentence, "%s.", cost);
        if (report->deciding_count > 1)
            buffer_format(sentence, " %zu of %zu comparisons show%s a clear difference.",
                          survey.sure_count, report->deciding_count,
                          survey.sure_count == 1 ? "s" : "");
    }
    if (survey.withheld == WITHHELD_CARRY_OVER)
        buffer_add_text(sentence, " Each sample depends on the one before it.");
    else if (survey.withheld == WITHHELD_UNIT_CHANGED)
        buffer_add_text(sentence, " The metric's unit changed between samples.");
    else if (survey.stalled)
        buffer_add_text(sentence, " Some samples stalled.");
    if (!survey.verified && !result_is_imported(report->result))
        buffer_add_text(sentence, " Not every setting could be verified.");
}

static void say_lone_cells(const struct report *report, struct buffer *sentence)
{
    const struct metric *metric = report_headline(report);

    if (report->plan->cell_count > 1 || report->result->cells[0].skipped) {
        buffer_add_text(sentence,
                        plan_factor_count(report->plan)
                            ? "No two of the configurations that ran can be compared."
                        : result_is_imported(report->result)
                            ? "Nothing is compared: import several files, or see --level."
                            : "Nothing is compared, because no factor was varied: see --vary.");
        return;
    }

    struct interval center = report_center(report, 0, report->plan->headline);
    OWNED_MEMORY char *value = units_value(center.value, metric->unit);
    OWNED_MEMORY char *measure = name_measure(report);
    buffer_format(sentence, "T%s is %s", measure + 1, value);
    add_interval(sentence, figures_value_range(center, metric->unit));
    buffer_add_text(sentence, ".");
}

static void say_without_interval(const struct report *report, struct buffer *sentence)
{
    size_t largest = NOT_FOUND;
    double best_size = 0;

    for (size_t i = 0; i < report->comparisons.count; i++) {
        double size = fabs(log(report_judgement(report, i)->ratio.value));

        if (report->comparisons.items[i].kind == COMPARE_EFFECT && size > best_size) {
            best_size = size;
            largest = i;
        }
    }
    if (report->result->pairing == PAIRING_RUN) {
        buffer_add_text(sentence, "One round gives no interval, so these figures may be noise.");
        return;
    }

    OWNED_MEMORY char *cost = largest == NOT_FOUND ? NULL : sentence_of_cost(report, largest);
    if (cost)
        buffer_format(sentence, "%s. ", cost);
    buffer_format(sentence,
                  "One sample of each configuration gives no interval, so %s may be noise.",
                  cost ? "this" : "these figures");
}

char *sentence_closing(const struct report *report)
{
    const struct result *result = report->result;
    struct buffer sentence = {0};

    if (!result->blocks)
        return xstrdup("No round was completed, so there is nothing to report.");

    OWNED_MEMORY char *mean = benchmark_sentence(report);
    if (mean)
        buffer_format(&sentence, "%s ", mean);
    if (!report->has_intervals)
        say_without_interval(report, &sentence);
    else if (report->deciding_count)
        say_comparisons(report, &sentence);
    else
        say_lone_cells(report, &sentence);

    if (result->stop == STOP_NOT_YET)
        buffer_add_text(&sentence, " The run is unfinished, so this is the result so far.");
    if (report_is_emulated(report))
        buffer_add_text(
            &sentence,
            " This run was emulated, so any cost is the emulator's, not the hardware's.");
    else if (result_is_imported(result))
        buffer_add_text(&sentence,
                        " These numbers were imported, so the settings were not verified.");
    else if (text_equal(result->basis, BASIS_STAND_IN))
        buffer_add_text(&sentence, " This ran on a stand-in root, not on a real machine.");
    else if (text_equal(result->basis, "guest"))
        buffer_add_text(&sentence, " This was measured in a KVM guest.");
    if (report->any_failing && !text_equal(report_headline(report)->name, METRIC_ERRORS))
        buffer_add_text(&sentence, " Some requests failed, so do not trust this.");
    return buffer_take(&sentence);
}
