/* Puts the mechanisms of `--vary each` in the order of their cost. */
#include "report/ranking/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "reader/metrics.h"

static const struct interval unknown = {NAN, NAN, NAN};

bool ranks_are_paired(const struct report *report)
{
    return report->result->blocks > 0 && report->result->pairing == PAIRING_RUN;
}

bool rank_is_noise(const struct rank *rank)
{
    return rank->best_place != rank->worst_place;
}

void ranks_add_only_in(const struct result *result, size_t cell, size_t other, const char *except,
                       struct strlist *names)
{
    SCOPED(strlist) here = {0};
    SCOPED(strlist) there = {0};

    json_to_bytes_list(json_object_get(result->cells[cell].evidence, "mechanisms"), &here);
    json_to_bytes_list(json_object_get(result->cells[other].evidence, "mechanisms"), &there);
    for (size_t i = 0; i < here.count; i++) {
        OWNED_MEMORY char *name = text_printable(here.items[i]);

        if (!strlist_has(&there, here.items[i]) && !text_equal(name, except))
            strlist_add_once(names, name);
    }
}

/* A cost that is not known comes last. */
static int most_expensive_first(const void *left, const void *right)
{
    const struct rank *one = left;
    const struct rank *other = right;
    double a = isnan(one->cost.value) ? -INFINITY : one->cost.value;
    double b = isnan(other->cost.value) ? -INFINITY : other->cost.value;

    return (a < b) - (a > b) ?: strcmp(one->mechanism, other->mechanism);
}

/* One mechanism costs more than another when the cell without it is the better of their two. */
static void find_places(const struct report *report, struct ranking *ranking)
{
    for (struct rank *upper = ranking->ranks; upper < ranking->ranks + ranking->count; upper++) {
        upper->worst_place = ranking->count;
        for (struct rank *lower = upper + 1; lower < ranking->ranks + ranking->count; lower++) {
            const struct weighted_cell pair[] = {{upper->cell, 1}, {lower->cell, -1}};
            struct judgement judgement = report_judge_among(
                report, pair, COUNT(pair), report->plan->headline, ranking->count - 1);

            if (judgement.verdict != VERDICT_BETTER)
                continue;
            upper->worst_place--;
            lower->best_place++;
        }
    }
}

/* Its cost is then part of the other's too. Of two that take each other along, the first counts. */
static bool is_inside_another(const struct ranking *ranking, const struct rank *rank)
{
    for (const struct rank *other = ranking->ranks;
         other && other < ranking->ranks + ranking->count; other++)
        if (strlist_has(&other->takes_along, rank->mechanism) &&
            (other < rank || !strlist_has(&rank->takes_along, other->mechanism)))
            return true;
    return false;
}

/* Times add up where ratios do not: beside a tenfold cost, every other ratio is close to 1. */
static struct interval find_unexplained(const struct report *report, const struct ranking *ranking)
{
    enum {
        ALL_ON,
        ALL_OFF,
        SINGLES
    };
    /* A rate's time is its inverse. */
    double power = report_headline(report)->better == BETTER_LOWER ? 1 : -1;
    OWNED_MEMORY struct weighted_cell *slopes = xcalloc(SINGLES + ranking->count, sizeof(*slopes));
    OWNED_MEMORY double *times = xcalloc(SINGLES + ranking->count, sizeof(double));
    size_t count = SINGLES;
    double explained = 0;

    slopes[ALL_ON].cell = ranking->all_on;
    slopes[ALL_OFF].cell = ranking->all_off;
    for (size_t i = 0; i < ranking->count; i++)
        if (!is_inside_another(ranking, &ranking->ranks[i]))
            slopes[count++].cell = ranking->ranks[i].cell;
    for (size_t i = 0; i < count; i++) {
        times[i] = pow(report_value(report, slopes[i].cell, report->plan->headline), power);
        explained += i < SINGLES ? 0 : times[ALL_ON] - times[i];
    }

    double whole = times[ALL_ON] - times[ALL_OFF];
    double share = 1 - explained / whole;
    for (size_t i = ALL_OFF; i < count; i++) {
        slopes[i].weight = power * times[i] / whole * (i == ALL_OFF ? share - 1 : 1);
        slopes[ALL_ON].weight -= slopes[i].weight;
    }

    double half = report_half_width(report, slopes, count);
    return (struct interval){share, share - half, share + half};
}

static void rank_all(const struct report *report, size_t axis, struct ranking *ranking)
{
    const struct strlist *levels = &report->plan->axes[axis].values;
    const struct metric *headline = report_headline(report);

    for (size_t i = 0; i < levels->count; i++) {
        size_t cell = result_sibling(report->result, ranking->all_on, axis, i);

        if (cell != NOT_FOUND && report->failing[cell] &&
            !text_equal(headline->name, METRIC_ERRORS))
            strlist_adopt(&ranking->failed_levels, text_printable(levels->items[i]));
        if (!each_mechanism(levels->items[i]) || cell == NOT_FOUND)
            continue;

        struct rank *rank = APPEND(ranking->ranks, ranking->count);
        rank->mechanism = each_mechanism(levels->items[i]);
        rank->cell = cell;
        rank->best_place = 1;
        rank->judgement = report_judge_pair(report, ranking->all_on, cell);
        rank->cost = stats_cost(rank->judgement.ratio, headline->better);
        ranks_add_only_in(report->result, ranking->all_on, cell, rank->mechanism,
                          &rank->takes_along);
        ranks_add_only_in(report->result, cell, ranking->all_on, "", &rank->brings_in);
    }
    if (ranking->count) {
        qsort(ranking->ranks, ranking->count, sizeof(*ranking->ranks), most_expensive_first);
        find_places(report, ranking);
    }

    ranking->all_off =
        result_sibling(report->result, ranking->all_on, axis, strlist_find(levels, EACH_ALL_OFF));
    ranking->total = ranking->all_off == NOT_FOUND
                         ? (struct judgement){.ratio = unknown, .verdict = VERDICT_UNCLEAR}
                         : report_judge_pair(report, ranking->all_on, ranking->all_off);
    ranking->unexplained = ranking->total.verdict == VERDICT_WORSE && !ranking->failed_levels.count
                               ? find_unexplained(report, ranking)
                               : unknown;
}

void rankings_find(struct report *report)
{
    size_t axis = plan_find_axis(report->plan, "each");

    if (axis == NOT_FOUND || !ranks_are_paired(report))
        return;
    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        if (report->result->cells[cell].skipped ||
            !text_equal(plan_value(report->plan, cell, axis), EACH_ALL_ON))
            continue;

        struct ranking *ranking = APPEND(report->rankings, report->ranking_count);
        ranking->all_on = cell;
        rank_all(report, axis, ranking);
    }
}

void rankings_free(struct report *report)
{
    while (report->ranking_count) {
        struct ranking *one = &report->rankings[--report->ranking_count];

        for (size_t i = 0; i < one->count; i++) {
            strlist_clear(&one->ranks[i].takes_along);
            strlist_clear(&one->ranks[i].brings_in);
        }
        free(one->ranks);
        strlist_clear(&one->failed_levels);
    }
    free(report->rankings);
}

char *ranking_conditions(const struct report *report, const struct ranking *ranking)
{
    SCOPED(buffer) text = {0};

    report_add_varied(&text, report->plan, ranking->all_on, AXES_ALL,
                      plan_find_axis(report->plan, "each"));
    return text_printable(buffer_text(&text));
}
