#include "report/more_needed.h"

#include <math.h>

#include "plan/slices.h"

/* Slices help a sample that has several turns, and that does not wait through those of others. */
#define SHORTEST_SLICED_S 0.1
#define LEAST_CPU_SHARE 0.75
/* Beyond this, the advice is to halve the interval first. */
#define LONG_WAIT_S 3600

struct need {
    double seconds;    /* NaN: more time would not help */
    double half_width; /* that they would reach */
};

static double half_width_of(const struct report *report, size_t comparison)
{
    const struct judgement *judgement = report_judgement(report, comparison);
    struct estimator log_ratio = stats_log_ratio(judgement);

    return stats_half_width(&log_ratio, judgement->quantile);
}

/* Whether its verdict is unclear for lack of samples, and for no other reason. */
static bool lacks_samples(const struct report *report, size_t comparison)
{
    const struct comparison *one = &report->comparisons.items[comparison];
    const struct judgement *judgement = report_judgement(report, comparison);
    size_t headline = report->plan->headline;
    /* A stall withholds `same` for good, and makes Total's width a poor guide. */
    bool is_stalled = report_has_stall(report, one->terms, one->term_count) &&
                      (!judgement->trimmed || half_width_of(report, comparison) <= SAME_WITHIN);

    return report->result->pairing == PAIRING_RUN && one->decides &&
           judgement->verdict == VERDICT_UNCLEAR && isfinite(half_width_of(report, comparison)) &&
           !is_stalled && report_is_verified(report, comparison) &&
           !report_withheld(report, one->terms, one->term_count, headline) &&
           !stats_is_flat(&report_finding(report, comparison, headline)->estimate);
}

/* NOT_FOUND if no comparison lacks samples. */
static size_t find_widest(const struct report *report)
{
    size_t widest = NOT_FOUND;

    for (size_t i = 0; i < report->comparisons.count; i++)
        if (lacks_samples(report, i) &&
            (widest == NOT_FOUND || half_width_of(report, i) > half_width_of(report, widest)))
            widest = i;
    return widest != NOT_FOUND && report_is_coarse(report, report->plan->headline) ? NOT_FOUND
                                                                                   : widest;
}

static struct need need_for(const struct report *report, size_t comparison, double half_width)
{
    const struct result *result = report->result;
    double block_s = (result->elapsed_s - result->first_block_s) / (double)(result->blocks - 1);
    double blocks = stats_blocks_needed(report_judgement(report, comparison), result->blocks,
                                        half_width, report->family);

    /* A resumed run warms up again, as the first block did. */
    return (struct need){blocks * block_s + fmax(0, result->first_block_s - block_s), half_width};
}

static struct need need_for_precision(const struct report *report, size_t widest)
{
    double precision = report->plan->rule.precision;

    if (widest == NOT_FOUND || !extension_check(report->result, &(struct error){0}))
        return (struct need){NAN, NAN};

    /* An interval can be precise and still unclear. At half of SAME_WITHIN, none is unclear. */
    double now = half_width_of(report, widest);
    return need_for(report, widest, now > precision ? precision : fmax(now / 2, SAME_WITHIN / 2));
}

double more_needed_s(const struct report *report)
{
    return need_for_precision(report, find_widest(report)).seconds;
}

static bool samples_suit_slices(const struct report *report)
{
    size_t wall = plan_find_metric(report->plan, "wall");
    size_t cpu = plan_find_metric(report->plan, "cpu");

    if (wall == NOT_FOUND || cpu == NOT_FOUND)
        return false;
    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        if (!report_shows_cell(report, cell))
            continue;

        double wall_s = report_value(report, cell, wall);
        if (!(wall_s >= SHORTEST_SLICED_S &&
              report_value(report, cell, cpu) > LEAST_CPU_SHARE * wall_s))
            return false;
    }
    return true;
}

bool more_needed_slices_help(const struct report *report)
{
    const struct plan *plan = report->plan;

    return !plan->slices.enabled && find_widest(report) != NOT_FOUND &&
           (plan_boots(plan) || plan->service.script || samples_suit_slices(report)) &&
           !slices_find_obstacle(plan);
}

/* A time that is rounded up to a whole number of a unit. */
struct rough_time {
    double count;
    const char *unit; /* its first letter is the suffix that --more takes */
};

static struct rough_time round_up(double seconds)
{
    struct rough_time time = seconds <= 90     ? (struct rough_time){seconds, "second"}
                             : seconds <= 5400 ? (struct rough_time){seconds / 60, "minute"}
                                               : (struct rough_time){seconds / 3600, "hour"};
    /* More digits would suggest a precision that a forecast does not have. */
    double step = time.count <= 10 ? 1 : time.count <= 100 ? 5 : pow(10, floor(log10(time.count)));

    time.count = fmax(1, ceil(time.count / step) * step);
    return time;
}

static char *say_time(double seconds)
{
    struct rough_time time = round_up(seconds);

    return xformat("%.0f more %s%s", time.count, time.unit, time.count == 1 ? "" : "s");
}

/* An unfinished run gets no such advice: a plain resume continues it, with no wider intervals. */
static struct need need_to_suggest(const struct report *report, size_t widest)
{
    struct need precise = need_for_precision(report, widest);

    if (isnan(precise.seconds) || report->result->stop == STOP_NOT_YET)
        return (struct need){NAN, NAN};

    double half = half_width_of(report, widest) / 2;
    return precise.seconds > LONG_WAIT_S && half > precise.half_width
               ? need_for(report, widest, half)
               : precise;
}

char *more_needed_argument(const struct report *report)
{
    double seconds = need_to_suggest(report, find_widest(report)).seconds;
    struct rough_time time = round_up(seconds);

    return isnan(seconds) ? NULL : xformat("%.0f%c", time.count, *time.unit);
}

static void say_more_time(const struct report *report, size_t widest, struct buffer *text)
{
    OWNED_MEMORY char *argument = more_needed_argument(report);

    if (!argument)
        return;

    struct need precise = need_for_precision(report, widest);
    struct need suggested = need_to_suggest(report, widest);
    OWNED_MEMORY char *long_time = say_time(precise.seconds);
    OWNED_MEMORY char *short_time = say_time(suggested.seconds);

    buffer_format(text, " About %s would narrow the %s to %.2g%% either way", long_time,
                  report->deciding_count > 1 ? "unclear intervals" : "interval",
                  100 * precise.half_width);
    if (suggested.half_width != precise.half_width)
        buffer_format(text, ", and about %s would halve %s", short_time,
                      report->deciding_count > 1 ? "the widest" : "it");
    buffer_format(text, ": spectax resume --more %s", argument);
}

/* What the user must check first, because spectax cannot detect it. Guests share nothing. */
static const char *say_slice_condition(const struct plan *plan)
{
    if (plan_boots(plan))
        return "";
    return plan->service.script
               ? ", unless the load writes much: one server would then flush during another's turn"
               : ", if copies of the command can run together without writing to the same files";
}

char *more_needed_advice(const struct report *report)
{
    size_t widest = find_widest(report);
    struct buffer text = {0};

    if (more_needed_slices_help(report))
        buffer_format(&text, " A new run with --slice would probably get a clear answer sooner%s.",
                      say_slice_condition(report->plan));
    if (widest != NOT_FOUND && report->result->stop && plan_venue(report->plan)->restarts_host)
        buffer_add_text(&text, " For a clearer answer, run it again with more --runs.");
    say_more_time(report, widest, &text);
    return buffer_take(&text);
}
