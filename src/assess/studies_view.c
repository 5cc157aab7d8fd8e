/* Several results of one machine as a document, as JSON and as CSV. */
#include "assess/studies.h"

#include "base/text.h"
#include "base/units.h"
#include "render/figures.h"
#include "report/formats.h"

static struct view view_of(const struct study *study)
{
    return study->assessment ? assessment_view(study->assessment) : report_view(study->report);
}

static const char *basis_of(const struct study *study)
{
    if (!study->estimate)
        return study->report->result->basis;
    return study->estimate->is_emulated ? "emulated" : study->estimate->basis;
}

static const char *common_basis(const struct studies *studies)
{
    for (size_t i = 0; i < studies->count; i++)
        if (text_equal(basis_of(&studies->items[i]), BASIS_STAND_IN))
            return BASIS_STAND_IN;
    for (size_t i = 1; i < studies->count; i++)
        if (!text_equal(basis_of(&studies->items[i]), basis_of(&studies->items[0])))
            return "mixed";
    return basis_of(&studies->items[0]);
}

static const struct report *first_with_machine(const struct studies *studies)
{
    for (size_t i = 0; i < studies->count; i++)
        if (!result_is_imported(studies->items[i].report->result))
            return studies->items[i].report;
    return studies->items[0].report;
}

static char *summary_of(const struct studies *studies)
{
    size_t replaced = 0;
    struct buffer text = {0};

    for (size_t i = 0; i < studies->cost_count; i++)
        replaced += studies->costs[i].replaces != NOT_FOUND;
    buffer_format(&text,
                  "These are %zu studies of one machine. Each figure has its own interval, and "
                  "they cannot be added up.",
                  studies->count);
    if (replaced)
        buffer_format(&text, " %zu measurement%s the place of an estimate.", replaced,
                      replaced > 1 ? "s each take" : " takes");
    if (text_equal(common_basis(studies), BASIS_STAND_IN))
        buffer_add_text(&text, " " STAND_IN_NOTICE ".");
    return buffer_take(&text);
}

static void add_replacement(const struct study_cost *cost, struct document *document)
{
    OWNED_MEMORY char *share = figures_percent(cost->estimated.value, false);
    OWNED_MEMORY char *range = figures_percent_range(cost->estimated, false);
    OWNED_MEMORY char *before = isnan(cost->estimated.value)
                                    ? xstrdup("had no figure for it")
                                    : xformat("had estimated %s (range: %s)", share, range);

    document_paragraph(document, TONE_FAINT,
                       "Study %zu measured %s for %s. Study %zu %s, and its own totals do not use "
                       "the measurement.",
                       cost->study + 1, catalog_title(cost->mechanism) ?: cost->mechanism,
                       cost->workload, cost->replaces + 1, before);
}

static struct table *begin_table(const struct studies *studies, const struct study_cost *first,
                                 struct document *document)
{
    OWNED_MEMORY char *caption =
        xformat("%s (study %zu, %s), as a share of the %s%s", first->workload, first->study + 1,
                basis_of(&studies->items[first->study]), first->metric ? "metric " : "",
                first->metric ?: "CPU time");
    struct table *table = document_table(document, caption);

    table_add_column(table, "mitigation", COLUMN_KEY);
    table_add_columns(table, LIST("cost", first->metric ? "95% interval" : "range"), COLUMN_RIGHT);
    return table;
}

static void add_costs(const struct studies *studies, struct document *document)
{
    const struct study_cost *first = NULL;
    struct table *table = NULL;

    document_section(document, SECTION_MAIN, "Costs");
    for (const struct study_cost *one = studies->costs; one < studies->costs + studies->cost_count;
         one++) {
        if (one->is_minor)
            continue;
        if (!first || first->study != one->study || !text_equal(first->workload, one->workload)) {
            first = one;
            table = begin_table(studies, first, document);
        }
        table_adopt(table, TONE_PLAIN,
                    xformat("%s%s", catalog_title(one->mechanism) ?: one->mechanism,
                            one->is_predicted ? " (if on)" : ""));
        table_adopt(table, TONE_STRONG,
                    !isnan(one->share.value) ? figures_percent(one->share.value, false)
                                             : xstrdup(one->metric ? "unclear" : "unknown"));
        table_adopt(table, TONE_PLAIN, figures_percent_range(one->share, false));
    }
    if (table)
        document_paragraph(document, TONE_FAINT,
                           "A time is the one with the mitigation on, and a throughput the one "
                           "with it off. The smallest estimates are left out.");
    for (size_t i = 0; i < studies->cost_count; i++)
        if (studies->costs[i].replaces != NOT_FOUND)
            add_replacement(&studies->costs[i], document);
}

static void add_finding(const struct study *study, size_t index, struct document *document)
{
    struct view view = view_of(study);
    SCOPED(document) own = {0};

    view.describe(view.subject, &(struct printer){0}, &own);
    document_paragraph(document, TONE_STRONG, "Study %zu: %s (%s, %.10s)", index + 1, study->title,
                       basis_of(study), study->report->result->created ?: "");
    document_paragraph(document, TONE_PLAIN, "%s", own.finding);
    if (own.gate)
        document_paragraph(document, TONE_PLAIN, "%s", own.gate);
}

/* Text has a study's own report only under --full, or where a question was asked of it. */
static void add_study(const struct studies *studies, size_t index, const struct printer *printer,
                      struct document *document)
{
    const struct study *study = &studies->items[index];
    bool is_asked_for = studies->questions.has_threat || studies->questions.servers;
    OWNED_MEMORY char *title = xformat("Study %zu in detail: %s", index + 1, study->title);
    struct view view = view_of(study);
    SCOPED(document) own = {0};

    view.describe(view.subject, &(struct printer){.style = printer->style, .omit_warnings = true},
                  &own);
    document_section(document, is_asked_for ? SECTION_MAIN : SECTION_DETAIL, title);
    for (size_t i = 0; i < own.byline.count; i++)
        document_paragraph(document, TONE_FAINT, "%s", own.byline.items[i]);
    for (size_t i = 0; i < own.part_count && !is_asked_for; i++)
        if (own.parts[i]->section == SECTION_MAIN)
            own.parts[i]->section = SECTION_DETAIL;
    document_move_parts(document, &own);
}

static void describe(const void *subject, const struct printer *printer, struct document *document)
{
    const struct studies *studies = subject;
    const struct machine *machine = &first_with_machine(studies)->machine;
    OWNED_MEMORY char *title = xformat("%zu studies", studies->count);
    OWNED_MEMORY char *summary = summary_of(studies);

    document_begin(document, title, common_basis(studies), summary);
    if (*machine->cpu)
        strlist_format(&document->byline, "%s, %zu CPU%s", machine->cpu, machine->cpu_count,
                       units_plural(machine->cpu_count));
    document_section(document, SECTION_MAIN, "Findings");
    for (size_t i = 0; i < studies->count; i++)
        add_finding(&studies->items[i], i, document);
    add_costs(studies, document);
    document_section(document, SECTION_NOTES, "Warnings");
    for (size_t i = 0; !printer->omit_warnings && i < studies->warnings.texts.count; i++)
        document_paragraph(document, TONE_NOTICE, "warning: %s", studies->warnings.texts.items[i]);
    for (size_t i = 0; i < studies->count; i++)
        add_study(studies, i, printer, document);
}

static json_t *cost_json(const struct studies *studies, const struct study_cost *one)
{
    json_t *object =
        json_pack("{so so ss so so}", "workload", json_text(one->workload), "mechanism",
                  json_text(one->mechanism), "basis", basis_of(&studies->items[one->study]),
                  "study", json_count(one->study), "metric", json_text(one->metric));
    json_t *replaces =
        one->replaces == NOT_FOUND ? json_null() : figures_json("share", one->estimated);

    if (one->replaces != NOT_FOUND)
        json_object_set_new(replaces, "study", json_count(one->replaces));
    json_object_update_new(object, figures_json("share", one->share));
    json_object_set_new(object, "predicted", json_boolean(one->is_predicted));
    json_object_set_new(object, "replaces", replaces);
    return object;
}

static void write_json(const void *subject, struct printer *printer)
{
    const struct studies *studies = subject;
    OWNED_MEMORY char *summary = summary_of(studies);
    json_t *reports = json_array();
    json_t *costs = json_array();

    for (size_t i = 0; i < studies->count; i++) {
        SCOPED(buffer) text = {0};

        format_write(format_named("json"), view_of(&studies->items[i]),
                     &(struct printer){.text = &text});
        json_array_append_new(reports, json_loadb(text.data, text.length, JSON_ALLOW_NUL, NULL));
    }
    for (size_t i = 0; i < studies->cost_count; i++)
        json_array_append_new(costs, cost_json(studies, &studies->costs[i]));
    printer_add_json(
        printer, warnings_to_json(json_pack("{si ss sO? so so so}", "format", JSON_OUTPUT_FORMAT,
                                            "basis", common_basis(studies), "machine",
                                            first_with_machine(studies)->result->machine, "summary",
                                            json_text(summary), "costs", costs, "studies", reports),
                                  &studies->warnings));
}

static void write_csv(const void *subject, struct printer *printer)
{
    const struct studies *studies = subject;
    struct buffer *out = printer->text;

    csv_add_texts(out, LIST("basis", "workload", "mechanism", "metric", "share", "low", "high",
                            "study", "replaces_study"));
    csv_end_row(out);
    for (const struct study_cost *one = studies->costs; one < studies->costs + studies->cost_count;
         one++) {
        csv_add_texts(out, LIST(basis_of(&studies->items[one->study]), one->workload,
                                one->mechanism, one->metric ?: ""));
        csv_add_interval(out, one->share);
        csv_add_number(out, (double)one->study + 1);
        csv_add_number(out, one->replaces == NOT_FOUND ? NAN : (double)one->replaces + 1);
        csv_end_row(out);
    }
}

struct view studies_view(const struct studies *studies)
{
    return (struct view){"several results", studies, describe, {write_json, write_csv}};
}
