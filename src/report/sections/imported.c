/* What only an import has: many benchmarks, and the mitigation state that its files record. */
#include <math.h>

#include "base/text.h"
#include "render/figures.h"
#include "report/benchmarks.h"
#include "report/sections/sections.h"
#include "report/systems.h"

static void add_mean(struct table *table, const struct report *report,
                     const struct benchmark_ranking *ranking)
{
    struct interval cost = stats_cost(ranking->mean, report_headline(report)->better);
    bool with_sign = report_headline(report)->better == BETTER_LOWER;
    bool has_interval = !isnan(cost.low);
    enum tone tone = has_interval ? columns_tone(ranking->verdict) : TONE_PLAIN;

    table_adopt(table, tone, figures_percent(cost.value, with_sign));
    table_adopt(table, TONE_PLAIN,
                has_interval ? figures_percent_range(cost, with_sign) : xstrdup(""));
    table_add(table, tone, has_interval ? stats_verdict_names[ranking->verdict] : "");
    table_add_bar(table, tone, cost);
    table_add(table, TONE_STRONG, "geometric mean");
}

static void add_benchmark(struct table *table, const struct report *report, size_t comparison)
{
    const struct plan *plan = report->plan;
    const struct weighted_cell *terms = report->comparisons.items[comparison].terms;
    size_t metric = benchmark_own_metric(report, terms[0].cell);
    OWNED_MEMORY char *before = report_value_text(report, terms[1].cell, metric);
    OWNED_MEMORY char *after = report_value_text(report, terms[0].cell, metric);
    struct buffer name = {0};

    for (size_t axis = 0; axis < plan_param_count(plan); axis++) {
        const char *value = plan_value(plan, terms[0].cell, axis);

        if (plan->axes[axis].values.count < 2)
            continue;
        buffer_separate(&name, " ");
        if (number_marks(value))
            buffer_format(&name, "%s=", plan->axes[axis].name);
        buffer_add_text(&name, value);
    }
    columns_fill_cost(table, report, comparison);
    table_adopt_heat(table, TONE_PLAIN, buffer_take(&name), xformat("%s to %s", before, after), 0);
}

static void add_ranking(const struct report *report, const struct benchmark_ranking *ranking,
                        struct document *document)
{
    const struct plan *plan = report->plan;
    const struct comparison *first = &report->comparisons.items[ranking->items[0].comparison];
    OWNED_MEMORY char *level = plan_cell_name(plan, first->terms[0].cell, AXES_FACTORS);
    OWNED_MEMORY char *baseline = plan_cell_name(plan, first->terms[1].cell, AXES_FACTORS);
    OWNED_MEMORY char *caption =
        xformat("%s against the baseline %s, the highest cost first", level, baseline);
    struct table *table = document_table(document, caption);

    /* Names can be long, and only the last column wraps. */
    columns_add_cost(table, report);
    table_add_column(table, "benchmark", COLUMN_KEY);
    for (size_t i = 0; i < ranking->count; i++)
        add_benchmark(table, report, ranking->items[i].comparison);
    if (ranking->averaged > 1)
        add_mean(table, report, ranking);
    if (ranking->averaged > 1 && ranking->averaged < ranking->count)
        document_paragraph(document, TONE_FAINT,
                           "The geometric mean leaves out the benchmarks that have no ratio.");
}

bool section_benchmarks(const struct report *report, struct document *document)
{
    SCOPED(benchmark_rankings) rankings = {0};

    benchmark_rankings_find(report, &rankings);
    if (!rankings.count || !plan_param_count(report->plan))
        return false;
    document_section(document, SECTION_MAIN, "Cost by benchmark");
    for (size_t i = 0; i < rankings.count; i++)
        add_ranking(report, &rankings.items[i], document);
    if (json_object_get(report->result->import, "combined") &&
        report_headline(report)->better == BETTER_LOWER)
        document_paragraph(document, TONE_FAINT,
                           "Where more is better, the cost is the time added to the same work: "
                           "half the throughput is a cost of 100%%.");
    return true;
}

static char *name_levels(const json_t *levels)
{
    struct buffer text = {0};
    const char *name;
    json_t *level;

    json_object_foreach ((json_t *)levels, name, level)
        buffer_format(&text, "%s%s=%s", text.length ? " " : "", name,
                      json_string_value(level) ?: "");
    return buffer_take(&text);
}

static char *join_mechanisms(const json_t *difference, const char *key, const char *on_request_key)
{
    SCOPED(strlist) names = {0};
    size_t index;
    json_t *name;

    json_to_bytes_list(json_object_get(difference, key), &names);
    json_array_foreach (json_object_get(difference, on_request_key), index, name)
        strlist_format(&names, "%s (on request)", json_string_value(name));
    return strlist_join_and(&names);
}

static void say_difference(const json_t *difference, struct document *document)
{
    OWNED_MEMORY char *side = name_levels(json_object_get(difference, "levels"));
    OWNED_MEMORY char *baseline = name_levels(json_object_get(difference, "baseline"));
    OWNED_MEMORY char *added = join_mechanisms(difference, "added", "added_on_request");
    OWNED_MEMORY char *removed = join_mechanisms(difference, "removed", "removed_on_request");
    size_t index;
    json_t *fact;

    if (*added || *removed)
        document_paragraph(document, TONE_PLAIN, "Compared with %s, %s %s%s%s%s%s.", baseline, side,
                           *added ? "adds " : "", added, *added && *removed ? ", and " : "",
                           *removed ? "lacks " : "", removed);
    else
        document_paragraph(document, TONE_PLAIN,
                           "%s and %s have the same mitigations, as far as the file records them.",
                           baseline, side);
    if (!json_is_true(json_object_get(difference, "complete")))
        document_paragraph(document, TONE_NOTICE,
                           "Some of the kernel's texts are unknown to spectax or leave fields out, "
                           "so more mitigations may differ.");
    json_array_foreach (json_object_get(difference, "differences"), index, fact)
        if (text_index(LIST("CPU", "microcode", "kernel"), json_text_at(fact, "name", "")) >= 0 &&
            json_text_at(fact, "before", NULL) && json_text_at(fact, "after", NULL))
            document_paragraph(document, TONE_NOTICE,
                               "The %s differs too (%s and %s), so the cost is not only that of "
                               "the mitigations.",
                               json_text_at(fact, "name", ""), json_text_at(fact, "before", ""),
                               json_text_at(fact, "after", ""));
}

void section_systems(const struct report *report, struct document *document)
{
    OWNED_JSON json_t *differences = systems_differences(report);

    if (json_array_size(differences))
        document_section(document, SECTION_MAIN, "Mitigations that differ");
    for (size_t i = 0; i < json_array_size(differences); i++)
        say_difference(json_array_get(differences, i), document);
}
