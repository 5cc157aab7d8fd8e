/* Which sections a report has, and in what order. */
#include "report/formats.h"
#include "report/observed/observed.h"
#include "report/ranking/heat.h"
#include "report/ranking/ranking.h"
#include "report/sections/sections.h"

/* Beyond this, text lets the matrix stand for the list of cells. */
#define FEW_CELLS 12

static void add_findings(const struct report *report, struct document *document)
{
    const struct plan *plan = report->plan;

    if (report->sides[0]) {
        section_change(report, document);
    } else if (ranking_add_sections(report, document) || section_toggle(report, document)) {
        section_cells(report, SECTION_DETAIL, document);
    } else if (plan_factor_count(plan) > 1) {
        section_effects(report, document);

        bool has_matrix = section_matrix(report, document);
        section_sweep(report, document);
        section_additivity(report, document);
        section_cells(report,
                      has_matrix && plan->cell_count > FEW_CELLS ? SECTION_DETAIL : SECTION_MAIN,
                      document);
    } else {
        section_cells(report, SECTION_MAIN, document);
        if (report->questions.columns)
            section_matrix(report, document);
        section_sweep(report, document);
    }
}

void report_to_document(const struct report *report, bool with_warnings, struct document *document)
{
    if (report->result->estimate) {
        observed_estimate_document(report->result->estimate, with_warnings, document);
        return;
    }
    section_heading(report, document);
    if (report->result->blocks) {
        add_findings(report, document);
        observed_profile_sections(report, document);
        section_decision(report, document);
        section_samples(report, document);
        if (!heat_applies(report))
            section_metrics(report, document);
    }
    section_machine(report, document);
    section_evidence(report, document);
    section_notes(report, with_warnings, document);
    section_repeat(report, document);
}

void report_to_text(const struct report *report, const struct style *style, bool with_warnings,
                    struct buffer *out)
{
    SCOPED(document) document = {0};

    report_to_document(report, with_warnings, &document);
    document_to_text(&document, style, report->questions.in_full, out);
}
