/* The pivot that people draw by hand: some factors down, one across, a table for each parameter. */
#include <math.h>
#include <string.h>

#include "render/figures.h"
#include "report/sections/sections.h"

#define MOST_TABLES 40
#define MOST_COLUMNS 40

struct matrix {
    const struct report *report;
    size_t across;
    double strongest; /* the log ratio that gets the deepest colour */
};

static void add_entry(struct table *table, const struct matrix *matrix, size_t cell)
{
    const struct report *report = matrix->report;
    const struct metric *headline = report_headline(report);

    if (cell == NOT_FOUND || report->result->cells[cell].skipped) {
        table_add(table, TONE_FAINT, cell == NOT_FOUND ? "-" : "skipped");
        return;
    }

    struct interval ratio = report_cell_ratio(report, cell);
    size_t comparison = report->cell_comparisons[cell];
    bool has_range = comparison != NOT_FOUND && isfinite(ratio.high);
    bool is_noise = has_range && !stats_is_sure(report_judgement(report, comparison)->verdict);
    bool doubted = !result_is_imported(report->result) && !result_is_verified(report->result, cell);
    double cost = log(ratio.value) * (headline->better == BETTER_LOWER ? 1 : -1);
    OWNED_MEMORY char *digits = figures_ratio(ratio.value);
    enum tone tone = comparison == NOT_FOUND ? TONE_STRONG : is_noise ? TONE_FAINT : TONE_PLAIN;
    table_adopt_heat(table, tone, xformat("%s%s", doubted ? "not verified: " : "", digits),
                     has_range ? figures_ratio_range(ratio)
                               : report_value_text(report, cell, report->plan->headline),
                     is_noise ? 0 : cost / matrix->strongest);
}

/* A row is added where its first cell comes up. */
static void add_row(struct table *table, const struct matrix *matrix, size_t cell)
{
    const struct plan *plan = matrix->report->plan;
    size_t levels = plan->axes[matrix->across].values.count;
    size_t indices[PLAN_MOST_AXES];
    size_t row[MOST_COLUMNS];

    memcpy(indices, plan_cell(plan, cell), plan->axis_count * sizeof(size_t));
    for (size_t level = 0; level < levels; level++) {
        indices[matrix->across] = level;
        row[level] = plan_find_cell(plan, indices);
        if (row[level] < cell)
            return;
    }
    for (size_t axis = plan_param_count(plan); axis < plan->axis_count; axis++)
        if (axis != matrix->across)
            table_add(table, TONE_PLAIN, plan_value(plan, cell, axis));
    for (size_t level = 0; level < levels; level++)
        add_entry(table, matrix, row[level]);
}

static void add_table(const struct matrix *matrix, size_t first, size_t end,
                      struct document *document)
{
    const struct plan *plan = matrix->report->plan;
    const struct axis *across = &plan->axes[matrix->across];
    OWNED_MEMORY char *params = plan_cell_name(plan, first, AXES_PARAMS);
    struct table *table = document_table(document, params);

    for (size_t axis = plan_param_count(plan); axis < plan->axis_count; axis++)
        if (axis != matrix->across)
            table_add_column(table, plan->axes[axis].name, COLUMN_KEY);
    for (size_t level = 0; level < across->values.count; level++) {
        OWNED_MEMORY char *title = xformat("%s=%s", across->name, across->values.items[level]);

        table_add_column(table, title, COLUMN_RIGHT);
    }
    for (size_t cell = first; cell < end; cell++)
        add_row(table, matrix, cell);
}

bool section_matrix(const struct report *report, struct document *document)
{
    const struct plan *plan = report->plan;
    const struct metric *headline = report_headline(report);
    struct matrix matrix = {report, plan_find_axis(plan, report->questions.columns ?: ""), 0.1};
    size_t first = 0;

    if (matrix.across == NOT_FOUND)
        matrix.across = plan->axis_count - 1;
    if (plan->axes[matrix.across].values.count > MOST_COLUMNS)
        return false;
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        if (report->cell_comparisons[cell] != NOT_FOUND)
            matrix.strongest =
                fmax(matrix.strongest, fabs(log(report_cell_ratio(report, cell).value)));

    document_section(document, SECTION_MAIN, "Matrix");
    document_paragraph(
        document, TONE_FAINT, "Each entry is %s as a ratio to the baseline%s; %s is better.",
        columns_metric_title(headline), report->has_intervals ? ", with 95% intervals" : "",
        stats_better_names[headline->better]);
    for (size_t count = 0; count < MOST_TABLES && first < plan->cell_count; count++) {
        size_t end = report_group_end(report, first);

        add_table(&matrix, first, end, document);
        first = end;
    }
    if (first < plan->cell_count)
        document_paragraph(document, TONE_FAINT, "Only the first %d tables are drawn.",
                           MOST_TABLES);
    return first == plan->cell_count;
}
