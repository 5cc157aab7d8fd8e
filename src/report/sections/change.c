/* Two results side by side. */

#include "report/change.h"
#include "base/units.h"
#include "report/sections/sections.h"

static void add_pairs(const struct report *report, struct document *document)
{
    const struct plan *plan = report->plan;
    const struct metric *headline = report_headline(report);
    OWNED_MEMORY char *caption =
        xformat("%s, in each configuration that both results have", headline->name);

    document_section(document, SECTION_MAIN, "Before and after");

    struct table *table = document_table(document, caption);
    columns_add_axes(table, plan, plan_param_count(plan));
    table_add_columns(table, join_side_names, COLUMN_RIGHT | COLUMN_OPTIONAL);
    columns_add_cost(table, report);
    for (size_t cell = 0; cell < plan->cell_count; cell += SIDES) {
        if (!report_shows_cell(report, cell))
            continue;
        columns_fill_axes(table, plan, plan_param_count(plan), cell);
        for (size_t side = 0; side < SIDES; side++)
            table_adopt(table, TONE_PLAIN,
                        units_value(report_center(report, cell + side, plan->headline).value,
                                    headline->unit));
        columns_fill_cost(table, report, report->cell_comparisons[cell + SIDE_AFTER]);
    }
}

static void add_shifts(const struct report *report, struct document *document)
{
    static const char *const words[] = {
        [VERDICT_WORSE] = "costlier", [VERDICT_BETTER] = "cheaper", [VERDICT_UNCLEAR] = "unclear"};
    bool with_sign = report_headline(report)->better == BETTER_LOWER;
    OWNED_MEMORY char *caption = xformat(
        "The %s against each result's own baseline. Drift between the two runs hardly affects this",
        columns_cost_title(report_headline(report)));

    document_section(document, SECTION_MAIN, "What each setting costs");

    struct table *table = document_table(document, caption);
    columns_add_axes(table, report->plan, plan_param_count(report->plan));
    table_add_columns(table, join_side_names, COLUMN_RIGHT);
    table_add_column(table, "now", COLUMN_LEFT);
    for (size_t cell = 0; cell < report->plan->cell_count; cell += SIDES) {
        struct shift shift;

        if (!change_find_shift(report, cell, &shift))
            continue;
        columns_fill_axes(table, report->plan, plan_param_count(report->plan), cell);
        for (size_t side = 0; side < SIDES; side++)
            table_add_percent(table, TONE_PLAIN, shift.costs[side], with_sign);
        table_add(table, columns_tone(shift.verdict), words[shift.verdict]);
    }
    document_drop_empty_table(document);
}

static void add_differences(const struct report *report, struct document *document)
{
    OWNED_JSON json_t *differences = change_differences(report);
    size_t i;
    json_t *one;

    document_section(document, SECTION_MAIN, "What differs");
    if (!json_array_size(differences)) {
        document_paragraph(document, TONE_PLAIN, "Nothing that the two results record.");
        return;
    }

    struct table *table = document_table(document, "");
    table_add_column(table, "", COLUMN_LEFT);
    table_add_columns(table, join_side_names, COLUMN_CODE);
    json_array_foreach (differences, i, one) {
        table_add(table, TONE_STRONG, json_text_at(one, "name", ""));
        for (size_t side = 0; side < SIDES; side++)
            table_add(table, TONE_PLAIN, json_text_at(one, join_side_names[side], "-"));
    }
}

void section_change(const struct report *report, struct document *document)
{
    add_pairs(report, document);
    add_shifts(report, document);
    add_differences(report, document);
}
