#include "report/ranking/ranking.h"

#include <math.h>

#include "base/text.h"
#include "render/figures.h"
#include "report/sections/sections.h"

/* Takes over `place`. */
static void add_row(const struct report *report, struct table *table, char *place, const char *name,
                    size_t cell, const struct judgement *judgement)
{
    struct interval cost = stats_cost(judgement->ratio, report_headline(report)->better);
    enum tone tone = columns_tone(judgement->verdict);

    table_adopt(table, TONE_PLAIN, place);
    table_add(table, TONE_PLAIN, name);
    table_adopt(table, TONE_PLAIN, report_value_text(report, cell, report->plan->headline));
    table_adopt(table, tone, figures_percent(cost.value, true));
    table_adopt(table, TONE_PLAIN, figures_percent_range(cost, true));
    table_add(table, tone, stats_verdict_names[judgement->verdict]);
    table_add_bar(table, tone, cost);
}

static void add_table(const struct report *report, const struct ranking *ranking,
                      struct document *document)
{
    OWNED_MEMORY char *conditions = ranking_conditions(report, ranking);
    struct table *table = document_table(document, conditions);

    table_add_columns(table, LIST("rank", "mitigation"), COLUMN_KEY);
    table_add_column(table, "without it", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_add_column(table, columns_cost_title(report_headline(report)), COLUMN_RIGHT);
    table_add_column(table, "95% interval", COLUMN_RIGHT);
    table_add_column(table, "verdict", COLUMN_LEFT);
    table_add_column(table, "", COLUMN_BARS);
    for (const struct rank *rank = ranking->ranks; rank && rank < ranking->ranks + ranking->count;
         rank++)
        add_row(report, table,
                rank_is_noise(rank) ? xformat("%zu-%zu", rank->best_place, rank->worst_place)
                                    : xformat("%zu", rank->best_place),
                rank->mechanism, rank->cell, &rank->judgement);
    if (ranking->all_off != NOT_FOUND)
        add_row(report, table, xstrdup(""), "all together", ranking->all_off, &ranking->total);
}

static void add_remarks(const struct report *report, const struct ranking *ranking,
                        struct document *document)
{
    const struct metric *headline = report_headline(report);
    OWNED_MEMORY char *all_on = report_value_text(report, ranking->all_on, report->plan->headline);
    OWNED_MEMORY char *share = figures_percent(ranking->unexplained.value, false);
    OWNED_MEMORY char *range = figures_percent_range(ranking->unexplained, false);
    SCOPED(strlist) noisy = {0};
    SCOPED(buffer) text = {0};

    for (size_t i = 0; i < ranking->count; i++)
        if (rank_is_noise(&ranking->ranks[i]))
            strlist_add(&noisy, ranking->ranks[i].mechanism);

    OWNED_MEMORY char *names = strlist_join(&noisy, ", ");
    OWNED_MEMORY char *failed = strlist_join(&ranking->failed_levels, ", ");
    buffer_format(&text, "With all mitigations on, the metric '%s' is %s.", headline->name, all_on);
    if (noisy.count)
        buffer_format(&text, " The order of %s within the ranks shown is only noise.", names);
    if (*failed)
        buffer_format(&text,
                      " Requests failed under %s, so the costs and ranks that depend on it are "
                      "unreliable, and the unexplained share is not known.",
                      failed);
    else if (ranking->all_off == NOT_FOUND)
        buffer_add_text(&text, " The level all-off did not run, so the total is not known.");
    else if (isfinite(ranking->unexplained.value))
        buffer_format(&text,
                      " Unexplained: %s (%s) of the total cost. This comes from mitigations that "
                      "cannot be turned off alone, from interactions, and from noise.",
                      share, range);
    else
        buffer_add_text(&text,
                        " The total cost is not clear, so the unexplained share is not known.");
    document_paragraph(document, TONE_PLAIN, "%s", buffer_text(&text));
}

bool ranking_add_sections(const struct report *report, struct document *document)
{
    if (report->ranking_count)
        document_section(document, SECTION_MAIN, "Ranking");
    for (size_t i = 0; i < report->ranking_count; i++) {
        add_table(report, &report->rankings[i], document);
        add_remarks(report, &report->rankings[i], document);
    }
    if (heat_applies(report))
        heat_add_section(report, document);
    return report->ranking_count || heat_applies(report);
}

/* Takes over `object`, and returns it. */
static json_t *with_conditions(const struct report *report, const struct ranking *ranking,
                               json_t *object)
{
    json_t *levels = plan_cell_json(report->plan, ranking->all_on, AXES_FACTORS);

    json_object_del(levels, "each");
    json_object_set_new(object, "levels", levels);
    json_object_set_new(object, "params",
                        plan_cell_json(report->plan, ranking->all_on, AXES_PARAMS));
    return object;
}

static json_t *rank_to_json(const struct rank *rank)
{
    return json_pack(
        "{so so so so ss so so sb so so}", "mechanism", json_text(rank->mechanism), "cost",
        json_finite(rank->cost.value), "low", json_finite(rank->cost.low), "high",
        json_finite(rank->cost.high), "verdict", stats_verdict_names[rank->judgement.verdict],
        "best_rank", json_count(rank->best_place), "worst_rank", json_count(rank->worst_place),
        "rank_is_noise", rank_is_noise(rank), "takes_along", json_text_list(&rank->takes_along),
        "brings_in", json_text_list(&rank->brings_in));
}

void ranking_add_json(const struct report *report, json_t *document)
{
    OWNED_JSON json_t *totals = json_array();
    json_t *ranks = json_array();

    for (size_t i = 0; i < report->ranking_count; i++) {
        const struct ranking *one = &report->rankings[i];
        json_t *total =
            figures_json("cost", stats_cost(one->total.ratio, report_headline(report)->better));

        for (size_t place = 0; place < one->count; place++)
            json_array_append_new(ranks,
                                  with_conditions(report, one, rank_to_json(&one->ranks[place])));
        json_object_set_new(total, "unexplained", figures_json("share", one->unexplained));
        json_array_append_new(totals, with_conditions(report, one, total));
    }
    json_object_set_new(document, "ranking", ranks);
    if (report->ranking_count)
        json_object_set(document, "ranking_totals", totals);
    if (heat_applies(report))
        json_object_set_new(document, "heat_maps", heat_to_json(report));
}

char *ranking_sentence(const struct report *report, const char *measure)
{

    if (!report->ranking_count || !report->rankings[0].count)
        return NULL;

    const struct ranking *ranking = &report->rankings[0];
    const struct rank *first = &ranking->ranks[0];
    OWNED_MEMORY char *conditions = ranking_conditions(report, ranking);
    OWNED_MEMORY char *name = text_printable(catalog_title(first->mechanism) ?: first->mechanism);
    OWNED_MEMORY char *size = figures_percent(first->cost.value, false);
    OWNED_MEMORY char *range = figures_percent_range(first->cost, false);
    OWNED_MEMORY char *where = xformat("%s%s", *conditions ? " at " : "", conditions);

    if (first->judgement.verdict != VERDICT_WORSE)
        return xformat("Inconclusive: no mitigation is clearly the most expensive%s. %s leads with "
                       "%s (95%% interval: %s), which may be noise.",
                       where, name, size, range);
    return xformat("%s %s%s: it %s %s by %s (95%% interval: %s).", name,
                   rank_is_noise(first) ? "ranks first, though not clearly" : "costs most", where,
                   report_headline(report)->better == BETTER_HIGHER ? "lowers" : "raises", measure,
                   size, range);
}
