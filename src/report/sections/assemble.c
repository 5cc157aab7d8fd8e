/* The view of a report: which sections it has, in what order, and which writers. */
#include "base/units.h"
#include "catalog/workloads.h"
#include "report/formats.h"
#include "report/observed/observed.h"
#include "report/ranking/ranking.h"
#include "report/sections/sections.h"

/* Beyond this, text lets the matrix stand for the list of cells. */
#define FEW_CELLS 12

static bool any_is_trimmed(const struct report *report)
{
    for (size_t cell = 0; report && cell < report->plan->cell_count; cell++)
        if (report_is_trimmed(report, cell, report->plan->headline))
            return true;
    return false;
}

/* Why a figure is not the one that a reader would work out from the samples. */
static void explain_figures(const struct report *report, struct document *document)
{
    if (any_is_trimmed(report))
        document_paragraph(document, TONE_FAINT,
                           "Values are trimmed means: the highest and the lowest 20%% of the "
                           "samples are left out, so that outliers do not distort them.");
    if (any_is_trimmed(report->sides[SIDE_BEFORE]) || any_is_trimmed(report->sides[SIDE_AFTER]))
        document_paragraph(document, TONE_FAINT,
                           "Before and after are plain means. A setting's cost is a 20%% trimmed "
                           "mean, so it can differ from the ratio of those means.");
    if (report->result->extensions)
        document_paragraph(document, TONE_FAINT,
                           "The intervals are widened for %zu extension%s, because going on until "
                           "an answer is clear raises the risk of a false alarm.",
                           report->result->extensions, units_plural(report->result->extensions));
    if (report->family > 1 && report->has_intervals)
        document_paragraph(document, TONE_FAINT,
                           "The intervals are widened, because making %zu comparisons raises the "
                           "risk of a false alarm.%s",
                           report->deciding_count,
                           report->none_is_sure
                               ? " Nothing differs clearly from the baseline, so do not rely on "
                                 "any one figure."
                               : "");
}

/* A built-in workload that runs at several sizes has columns that only its catalog row explains. */
static void explain_columns(const struct plan *plan, struct document *document)
{
    const struct workload *workload = plan->workload ? catalog_workload(plan->workload) : NULL;
    SCOPED(buffer) text = {0};

    if (!workload || workload->is_suite)
        return;
    for (const struct workload_param *param = workload->params; param->name; param++)
        if (plan_find_axis(plan, param->name) != NOT_FOUND)
            buffer_format(&text, " %s: %s.", param->name, param->summary);
    if (!text.length)
        return;
    for (const struct workload_metric *metric = workload->metrics; metric->name; metric++)
        buffer_format(&text, " %s: %s.", metric->name, metric->summary);
    document_paragraph(document, TONE_FAINT, "%s", text.data + 1);
}

static void add_findings(const struct report *report, struct document *document)
{
    const struct plan *plan = report->plan;

    if (report->sides[SIDE_BEFORE]) {
        section_change(report, document);
        explain_figures(report, document);
    } else if (ranking_add_sections(report, document) || section_toggle(report, document)) {
        explain_figures(report, document);
        section_cells(report, SECTION_DETAIL, document);
    } else if (section_benchmarks(report, document)) {
        explain_figures(report, document);
        if (report->questions.columns)
            section_matrix(report, document);
        section_sweep(report, document);
        section_cells(report, SECTION_DETAIL, document);
    } else if (plan_factor_count(plan) > 1) {
        section_effects(report, document);
        explain_figures(report, document);

        bool has_matrix = section_matrix(report, document);
        section_sweep(report, document);
        section_additivity(report, document);
        section_cells(report,
                      has_matrix && plan->cell_count > FEW_CELLS ? SECTION_DETAIL : SECTION_MAIN,
                      document);
    } else {
        section_cells(report, SECTION_MAIN, document);
        explain_columns(plan, document);
        explain_figures(report, document);
        if (report->questions.columns)
            section_matrix(report, document);
        section_sweep(report, document);
    }
}

static void describe(const void *subject, const struct printer *printer, struct document *document)
{
    const struct report *report = subject;

    section_heading(report, document);
    if (report->result->blocks) {
        add_findings(report, document);
        section_systems(report, document);
        observed_profile_sections(report, document);
        section_decision(report, document);
        section_samples(report, document);
        if (!heat_applies(report))
            section_metrics(report, document);
    }
    section_machine(report, document);
    section_evidence(report, document);
    section_notes(report, !printer->omit_warnings, document);
    document_section(document, SECTION_DETAIL, "How to repeat it");
    section_repeat(report->sides[SIDE_BEFORE] ?: report, document);
    if (report->sides[SIDE_AFTER])
        section_repeat(report->sides[SIDE_AFTER], document);
}

struct view report_view(const struct report *report)
{
    struct view view = {
        "a run without --profile", report, describe, {report_write_json, report_write_csv}};

    if (report->result->estimate)
        return observed_estimate_view(report->result->estimate);
    if (report->sides[SIDE_BEFORE])
        view.name = "a comparison";
    else if (report->plan->observe == OBSERVE_PROFILE)
        view.write[DATA_FOLDED] = observed_write_folded;
    return view;
}

json_t *report_to_json(const struct report *report)
{
    SCOPED(buffer) text = {0};

    format_write(format_named("json"), report_view(report), &(struct printer){.text = &text});
    return json_loadb(text.data, text.length, JSON_ALLOW_NUL, NULL);
}
