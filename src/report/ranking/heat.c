/* The heat map: the suite's operations against what was varied. */
#include "report/ranking/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "catalog/workloads.h"
#include "render/figures.h"
#include "report/sections/sections.h"

/* The suite leaves these out of its geometric mean, since not every machine can run them. */
#define OPTIONAL_OPERATIONS LIST("poll", "udp_filter", "gather")
/* Bounds further apart than this, around no change, say less than the room that they take. */
#define VAGUE_SPAN 2

struct heat_column {
    char *title;
    struct judgement *entries; /* one for each row */
};

struct heat_map {
    char *conditions;
    size_t baseline; /* the cell whose times are shown */
    struct heat_column *columns;
    size_t column_count;
};

struct heat {
    const struct report *report;
    struct heat_map *maps;
    size_t map_count;
    size_t rows[PLAN_MOST_METRICS]; /* the metrics of the operations that ran, then their mean's */
    size_t operation_count;
    struct strlist left_out; /* the operations that the geometric mean leaves out */
};

static void heat_clear(struct heat *heat)
{
    for (size_t i = 0; i < heat->map_count; i++) {
        for (size_t column = 0; column < heat->maps[i].column_count; column++) {
            free(heat->maps[i].columns[column].title);
            free(heat->maps[i].columns[column].entries);
        }
        free(heat->maps[i].columns);
        free(heat->maps[i].conditions);
    }
    free(heat->maps);
    strlist_clear(&heat->left_out);
}

bool heat_applies(const struct report *report)
{
    const struct workload *workload = catalog_workload(report->plan->workload ?: "");

    return workload && workload->is_suite && ranks_are_paired(report) &&
           plan_find_metric(report->plan, workload->metrics[0].name) != NOT_FOUND;
}

static bool ran_in_every_cell(const struct result *result, size_t metric)
{
    for (size_t cell = 0; cell < result->plan->cell_count; cell++)
        if (!result->cells[cell].skipped && !result_has_metric(result, cell, metric))
            return false;
    return true;
}

static void list_rows(struct heat *heat)
{
    const struct result *result = heat->report->result;
    const struct workload *suite = catalog_workload(result->plan->workload);

    for (const struct workload_metric *row = suite->metrics + 1; row->name; row++) {
        size_t metric = plan_find_metric(result->plan, row->name);

        if (metric != NOT_FOUND && report_has_metric(heat->report, metric))
            heat->rows[heat->operation_count++] = metric;
        if (text_index(OPTIONAL_OPERATIONS, row->name) >= 0 || metric == NOT_FOUND ||
            !ran_in_every_cell(result, metric))
            strlist_add(&heat->left_out, row->name);
    }
    heat->rows[heat->operation_count] = plan_find_metric(result->plan, suite->metrics[0].name);
}

/* Adds it to the last map. */
static void add_column(struct heat *heat, const char *title, const struct weighted_cell *terms,
                       size_t count)
{
    struct heat_map *map = &heat->maps[heat->map_count - 1];
    struct judgement *entries = xcalloc(heat->operation_count + 1, sizeof(*entries));

    for (size_t row = 0; row <= heat->operation_count; row++)
        entries[row] = report_judge(heat->report, terms, count, heat->rows[row]);
    *APPEND(map->columns, map->column_count) = (struct heat_column){text_printable(title), entries};
}

static void map_ranking(struct heat *heat, const struct ranking *ranking)
{
    struct heat_map *map = APPEND(heat->maps, heat->map_count);

    map->conditions = ranking_conditions(heat->report, ranking);
    map->baseline = ranking->all_off == NOT_FOUND ? ranking->all_on : ranking->all_off;
    for (size_t i = 0; i < ranking->count; i++)
        add_column(heat, ranking->ranks[i].mechanism,
                   (struct weighted_cell[]){{ranking->all_on, 1}, {ranking->ranks[i].cell, -1}}, 2);
    if (ranking->all_off != NOT_FOUND)
        add_column(heat, "all",
                   (struct weighted_cell[]){{ranking->all_on, 1}, {ranking->all_off, -1}}, 2);
}

static void map_effects(struct heat *heat, size_t baseline)
{
    const struct report *report = heat->report;
    struct heat_map *map = APPEND(heat->maps, heat->map_count);

    map->conditions = plan_cell_name(report->plan, baseline, AXES_PARAMS);
    map->baseline = baseline;
    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct comparison *one = &report->comparisons.items[i];

        if (one->kind != COMPARE_EFFECT ||
            !plan_same_params(report->plan, baseline, one->terms[0].cell))
            continue;

        const char *name = report->plan->axes[one->axes[0]].name;
        const char *level = plan_value(report->plan, one->terms[0].cell, one->axes[0]);
        OWNED_MEMORY char *title =
            text_equal(level, "on") ? xstrdup(name) : xformat("%s=%s", name, level);
        add_column(heat, title, one->terms, one->term_count);
    }
}

static void list_maps(struct heat *heat)
{
    const struct report *report = heat->report;

    list_rows(heat);
    if (!heat->operation_count)
        return;
    for (size_t i = 0; i < report->ranking_count; i++)
        map_ranking(heat, &report->rankings[i]);
    for (size_t cell = 0; !report->ranking_count && cell < report->plan->cell_count; cell++)
        if (report->baselines[cell] == cell)
            map_effects(heat, cell);
}

static double largest_sure_change(const struct heat *heat, const struct heat_map *map)
{
    double largest = log1p(10 * SAME_WITHIN);

    for (size_t i = 0; i < map->column_count; i++)
        for (size_t row = 0; row < heat->operation_count; row++)
            if (stats_is_sure(map->columns[i].entries[row].verdict))
                largest = fmax(largest, fabs(log(map->columns[i].entries[row].ratio.value)));
    return largest;
}

static void add_entry(struct table *table, struct judgement judgement, double scale)
{
    struct interval cost = stats_cost(judgement.ratio, BETTER_LOWER);
    bool sure = stats_is_sure(judgement.verdict);
    bool is_vague = !sure && judgement.ratio.high > VAGUE_SPAN * judgement.ratio.low;
    OWNED_MEMORY char *figure = figures_percent(cost.value, true);

    table_adopt_heat(table, sure ? columns_tone(judgement.verdict) : TONE_FAINT,
                     xformat("%s%s", figure, is_vague ? "?" : ""),
                     isfinite(cost.low) && !is_vague ? figures_percent_range(cost, true) : NULL,
                     sure ? log(judgement.ratio.value) / scale : 0);
}

static void add_table(const struct heat *heat, const struct heat_map *map,
                      struct document *document)
{
    const struct report *report = heat->report;
    struct table *table = document_table(document, map->conditions);
    OWNED_MEMORY char *baseline = plan_cell_name(report->plan, map->baseline, AXES_FACTORS);
    double scale = largest_sure_change(heat, map);

    table_add_column(table, "operation", COLUMN_KEY);
    table_add_column(table, *baseline ? baseline : "time", COLUMN_RIGHT);
    for (size_t i = 0; i < map->column_count; i++)
        table_add_column(table, map->columns[i].title, COLUMN_RIGHT);
    if (!map->column_count)
        table_add_column(table, "95% interval", COLUMN_RIGHT);
    for (size_t row = 0; row < heat->operation_count + (map->column_count > 0); row++) {
        size_t metric = heat->rows[row];
        bool is_mean = row == heat->operation_count;

        table_add(table, is_mean ? TONE_STRONG : TONE_PLAIN,
                  is_mean ? "geometric mean" : report->plan->metrics[metric].name);
        table_adopt(table, TONE_PLAIN,
                    units_value(report_value(report, map->baseline, metric), "s"));
        for (size_t i = 0; i < map->column_count; i++)
            add_entry(table, map->columns[i].entries[row], scale);
        if (!map->column_count)
            table_adopt(table, TONE_PLAIN,
                        figures_value_range(report_center(report, map->baseline, metric), "s"));
    }
}

void heat_add_section(const struct report *report, struct document *document)
{
    SCOPED(heat) heat = {.report = report};

    list_maps(&heat);
    document_section(document, SECTION_MAIN, "Operations");
    for (size_t i = 0; i < heat.map_count; i++)
        add_table(&heat, &heat.maps[i], document);

    OWNED_MEMORY char *names = strlist_join(&heat.left_out, ", ");
    if (report->comparisons.count)
        document_paragraph(
            document, TONE_FAINT,
            "Each entry is the time added to one operation, with its own 95%% interval, so about "
            "one entry in twenty will be off. A '?' means that the interval is too wide to be of "
            "use. The geometric mean is the metric '%s'. It is taken within each sample, so it is "
            "close to that of the entries, not equal to it. It leaves out %s.",
            report->plan->metrics[heat.rows[heat.operation_count]].name, names);
}

static json_t *cost_to_json(struct judgement judgement)
{
    struct interval cost = stats_cost(judgement.ratio, BETTER_LOWER);

    if (isnan(cost.value))
        return json_null();
    return json_pack("{so so so ss}", "cost", json_finite(cost.value), "low", json_finite(cost.low),
                     "high", json_finite(cost.high), "verdict",
                     stats_verdict_names[judgement.verdict]);
}

static json_t *column_to_json(const struct heat *heat, const struct heat_column *column)
{
    json_t *operations = json_object();

    for (size_t i = 0; i < heat->operation_count; i++)
        json_object_set_new(operations, heat->report->plan->metrics[heat->rows[i]].name,
                            cost_to_json(column->entries[i]));
    return json_pack("{so so so}", "name", json_text(column->title), "operations", operations,
                     "geometric_mean", cost_to_json(column->entries[heat->operation_count]));
}

json_t *heat_to_json(const struct report *report)
{
    SCOPED(heat) heat = {.report = report};
    json_t *maps = json_array();

    list_maps(&heat);
    for (size_t i = 0; i < heat.map_count; i++) {
        const struct heat_map *map = &heat.maps[i];
        json_t *columns = json_array();

        for (size_t column = 0; column < map->column_count; column++)
            json_array_append_new(columns, column_to_json(&heat, &map->columns[column]));
        json_array_append_new(
            maps, json_pack("{so so so so}", "params",
                            plan_cell_json(report->plan, map->baseline, AXES_PARAMS), "baseline",
                            plan_cell_json(report->plan, map->baseline, AXES_FACTORS), "columns",
                            columns, "left_out_of_mean", json_text_list(&heat.left_out)));
    }
    return maps;
}
