#include "report/benchmarks.h"

#include <math.h>
#include <stdlib.h>

#include "render/figures.h"
#include "report/sections/sections.h"

static int by_cost(const void *left, const void *right)
{
    const struct benchmark_cost *a = left;
    const struct benchmark_cost *b = right;

    if (isnan(a->cost) != isnan(b->cost))
        return isnan(a->cost) ? 1 : -1;
    if (a->cost > b->cost || a->cost < b->cost)
        return a->cost > b->cost ? -1 : 1;
    return (a->comparison > b->comparison) - (a->comparison < b->comparison);
}

/*
 * The benchmarks of one side share a machine and a boot, so their errors may all point the same
 * way. The means of their bounds hold even then, where pooling the errors would be too narrow.
 */
static void average(const struct report *report, struct benchmark_ranking *ranking)
{
    struct interval logs = {0};
    bool is_withheld = false;

    for (size_t i = 0; i < ranking->count && !isnan(ranking->items[i].cost); i++) {
        const struct comparison *one = &report->comparisons.items[ranking->items[i].comparison];
        struct interval ratio = report_judgement(report, ranking->items[i].comparison)->ratio;

        logs = (struct interval){logs.value + log(ratio.value), logs.low + log(ratio.low),
                                 logs.high + log(ratio.high)};
        is_withheld |= report_withheld(report, one->terms, one->term_count,
                                       report->plan->headline) != WITHHELD_NOT;
        ranking->averaged++;
    }

    double count = ranking->averaged ? (double)ranking->averaged : NAN;
    ranking->mean =
        (struct interval){exp(logs.value / count), exp(logs.low / count), exp(logs.high / count)};
    ranking->verdict = is_withheld || report->none_is_sure
                           ? VERDICT_UNCLEAR
                           : stats_direction(ranking->mean, 1, report_headline(report)->better);
}

void benchmark_rankings_find(const struct report *report, struct benchmark_rankings *rankings)
{
    const struct plan *plan = report->plan;
    size_t factor = plan->axis_count - 1;
    OWNED_JSON json_t *places = json_object();

    if (!json_is_true(json_object_get(report->result->import, "benchmarks")) ||
        plan_factor_count(plan) != 1)
        return;
    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct comparison *one = &report->comparisons.items[i];

        if (one->kind != COMPARE_EFFECT)
            continue;

        OWNED_MEMORY char *key = xformat("%zu %zu", plan_cell(plan, one->terms[0].cell)[factor],
                                         plan_cell(plan, one->terms[1].cell)[factor]);
        size_t place;
        if (!json_index_at(places, key, rankings->count, &place)) {
            place = rankings->count;
            json_object_set_new(places, key, json_count(place));
            APPEND(rankings->items, rankings->count);
        }
        *APPEND(rankings->items[place].items,
                rankings->items[place].count) = (struct benchmark_cost){
            i,
            stats_cost(report_judgement(report, i)->ratio, report_headline(report)->better).value};
    }
    for (size_t i = 0; i < rankings->count; i++) {
        struct benchmark_ranking *ranking = &rankings->items[i];

        qsort(ranking->items, ranking->count, sizeof(*ranking->items), by_cost);
        average(report, ranking);
    }
}

void benchmark_rankings_clear(struct benchmark_rankings *rankings)
{
    for (size_t i = 0; i < rankings->count; i++)
        free(rankings->items[i].items);
    free(rankings->items);
}

size_t benchmark_own_metric(const struct report *report, size_t cell)
{
    size_t index;
    json_t *name;

    json_array_foreach (json_object_get(report->result->import, "combined"), index, name) {
        size_t metric = plan_find_metric(report->plan, json_string_value(name) ?: "");

        if (metric != NOT_FOUND && result_has_metric(report->result, cell, metric))
            return metric;
    }
    return report->plan->headline;
}

char *benchmark_sentence(const struct report *report)
{
    SCOPED(benchmark_rankings) rankings = {0};
    const struct benchmark_ranking *highest = NULL;
    enum better better = report_headline(report)->better;

    benchmark_rankings_find(report, &rankings);
    for (size_t i = 0; i < rankings.count; i++) {
        const struct benchmark_ranking *one = &rankings.items[i];

        if (one->averaged > 1 && (!highest || stats_cost(one->mean, better).value >
                                                  stats_cost(highest->mean, better).value))
            highest = one;
    }
    if (!highest)
        return NULL;

    struct interval cost = stats_cost(highest->mean, better);
    OWNED_MEMORY char *subject = report_subject(report, highest->items[0].comparison, false);
    OWNED_MEMORY char *figure = figures_percent(cost.value, better == BETTER_LOWER);
    OWNED_MEMORY char *range = figures_percent_range(cost, better == BETTER_LOWER);
    OWNED_MEMORY char *interval =
        isnan(cost.low) ? xstrdup("")
                        : xformat(" (95%% interval: %s)%s", range,
                                  stats_is_sure(highest->verdict) ? "" : ", which may be noise");

    return xformat("In the geometric mean of %zu benchmarks, the %s with %s is %s%s.",
                   highest->averaged, columns_cost_title(report_headline(report)), subject, figure,
                   interval);
}

static json_t *cost_to_json(const struct report *report, struct interval ratio,
                            enum verdict verdict)
{
    json_t *object = figures_json("cost", stats_cost(ratio, report_headline(report)->better));

    json_object_set_new(object, "ratio", json_finite(ratio.value));
    json_object_set_new(object, "verdict", json_string(stats_verdict_names[verdict]));
    return object;
}

static json_t *ranking_to_json(const struct report *report, const struct benchmark_ranking *ranking)
{
    const struct plan *plan = report->plan;
    const struct comparison *first = &report->comparisons.items[ranking->items[0].comparison];
    json_t *items = json_array();

    for (size_t i = 0; i < ranking->count; i++) {
        size_t comparison = ranking->items[i].comparison;
        size_t cell = report->comparisons.items[comparison].terms[0].cell;
        const struct judgement *judgement = report_judgement(report, comparison);
        json_t *item = cost_to_json(report, judgement->ratio, judgement->verdict);

        json_object_set_new(item, "params", plan_cell_json(plan, cell, AXES_PARAMS));
        json_object_set_new(item, "metric",
                            json_text(plan->metrics[benchmark_own_metric(report, cell)].name));
        json_array_append_new(items, item);
    }
    return json_pack("{so so so so so}", "levels",
                     plan_cell_json(plan, first->terms[0].cell, AXES_FACTORS), "baseline",
                     plan_cell_json(plan, first->terms[1].cell, AXES_FACTORS), "ranking", items,
                     "averaged", json_count(ranking->averaged), "geometric_mean",
                     cost_to_json(report, ranking->mean, ranking->verdict));
}

json_t *benchmark_rankings_to_json(const struct report *report)
{
    SCOPED(benchmark_rankings) rankings = {0};
    json_t *list = json_array();

    benchmark_rankings_find(report, &rankings);
    for (size_t i = 0; i < rankings.count; i++)
        json_array_append_new(list, ranking_to_json(report, &rankings.items[i]));
    return list;
}
