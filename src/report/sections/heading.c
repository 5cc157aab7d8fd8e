/* What was measured, where and for how long; the notes; and how to do it again. */
#include "base/text.h"
#include "base/units.h"
#include "machine/system.h"
#include "plan/slices.h"
#include "report/gate.h"
#include "report/more_needed.h"
#include "report/report.h"
#include "report/sections/sections.h"

static char *say_ending(const struct result *result)
{
    const struct stopping_rule *rule = &result->plan->rule;
    OWNED_MEMORY char *budget = units_duration(rule->budget_s);

    if (result->rule.least_blocks && result->stop != STOP_NOT_YET)
        return xstrdup(", extended with resume --more");
    switch (result->stop) {
    case STOP_PRECISION:
        return xformat(", until the intervals were narrow enough (--precision %g%%)",
                       100 * rule->precision);
    case STOP_LARGE_EFFECT:
        return xstrdup(", which was enough for an effect this large");
    case STOP_BUDGET:
        if (result->blocks == LEAST_BLOCKS && result->elapsed_s > rule->budget_s)
            return xformat(", which is the minimum, although the budget was %s", budget);
        return xformat(", which is what fits in the budget of %s", budget);
    case STOP_RUNS:
        return xstrdup("");
    default:
        return xstrdup("; unfinished");
    }
}

static char *say_venue(const struct report *report)
{
    const struct result *result = report->result;
    const char *cpu = *report->machine.cpu ? report->machine.cpu : "this machine";
    const char *kernel = report_guest_kernel(report);

    if (result_is_imported(result))
        return xstrdup(json_object_get(result->import, "systems")
                           ? "imported: spectax has not verified the levels"
                           : "imported: the machine is unknown, and the levels are not verified");
    if (plan_venue(report->plan)->is_isolated)
        return xformat(
            "%s guest (%s CPU%s%s) on %s", report_is_emulated(report) ? "emulated" : "KVM",
            report->plan->guest.cpu ?: "varied", kernel ? ", Linux " : "", kernel ?: "", cpu);
    kernel = report->machine.kernel;
    return xformat("%s on %s, %s%s%s", report_is_emulated(report) ? "emulated" : "measured", cpu,
                   machine_os(&report->machine)->name, *kernel ? " " : "", kernel);
}

static const char *say_slices(const struct result *result)
{
    bool were_dropped = warnings_has(&result->warnings, "slices-dropped");

    if (slices_are_bursts(result->plan))
        return were_dropped
                   ? "each configuration had its own server, and at first they were loaded in turn"
                   : "each configuration had its own server, and they were loaded in turn";
    return were_dropped ? "at first, the configurations ran in slices, taking short turns"
                        : "the configurations ran in slices, taking short turns";
}

static char *say_length(const struct result *result)
{
    OWNED_MEMORY char *elapsed = units_duration(result->elapsed_s);
    OWNED_MEMORY char *ending = say_ending(result);

    if (result->pairing == PAIRING_RUN)
        return xformat("%zu round%s in %s%s", result->blocks, units_plural(result->blocks), elapsed,
                       ending);
    return xformat("%zu sample%s, %s%s", result->sample_count, units_plural(result->sample_count),
                   result->pairing == PAIRING_BLOCKS ? "paired by round"
                   : result->blocks > 1              ? "unpaired"
                                                     : "one for each configuration",
                   ending);
}

void section_heading(const struct report *report, struct document *document)
{
    OWNED_MEMORY char *title = plan_heading(report->plan);
    OWNED_MEMORY char *closing = sentence_closing(report);
    OWNED_MEMORY char *advice = more_needed_advice(report);
    OWNED_MEMORY char *sentence = xformat("%s%s", closing, advice);

    document_begin(document, title, report->result->basis, sentence);
    document->gate = gate_sentence(report);
    if (report->plan->title)
        strlist_adopt(&document->byline, plan_title(report->plan));
    for (size_t side = 0; side < SIDES && report->sides[side]; side++) {
        OWNED_MEMORY char *venue = say_venue(report->sides[side]);
        OWNED_MEMORY char *length = say_length(report->sides[side]->result);

        strlist_format(&document->byline, "%s: %s; %s", join_side_names[side], venue, length);
        if (report->sides[side]->plan->slices.enabled)
            strlist_format(&document->byline, "%s: %s", join_side_names[side],
                           say_slices(report->sides[side]->result));
    }
    if (report->sides[SIDE_BEFORE])
        return;
    strlist_adopt(&document->byline, say_venue(report));
    if (json_text_at(report->result->import, "assumed", NULL))
        strlist_add(&document->byline, json_text_at(report->result->import, "assumed", ""));
    strlist_adopt(&document->byline, say_length(report->result));
    if (report->plan->slices.enabled)
        strlist_add(&document->byline, say_slices(report->result));
    if (report->questions.baseline)
        strlist_format(&document->byline, "against the baseline %s", report->questions.baseline);
    if (report->result->failure)
        strlist_format(&document->byline, "ended early: %s", report->result->failure);
}

void section_notes(const struct report *report, bool with_warnings, struct document *document)
{
    document_section(document, SECTION_NOTES, "Warnings");
    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        OWNED_MEMORY char *name = plan_cell_name(report->plan, cell, AXES_ALL);

        if (report->result->cells[cell].skipped)
            document_paragraph(document, TONE_NOTICE, "skipped %s: %s", name,
                               report->result->cells[cell].skipped);
    }
    for (size_t i = 0; with_warnings && i < report->warnings.texts.count; i++)
        document_paragraph(document, TONE_NOTICE, "warning: %s", report->warnings.texts.items[i]);
}

void section_repeat(const struct report *report, struct document *document)
{
    const struct result *result = report->result;
    bool imported = result_is_imported(result);
    OWNED_MEMORY char *arguments = text_shell_line(strlist_view(&report->plan->arguments));
    OWNED_MEMORY char *command = xformat("spectax %s %s", imported ? "import" : "run", arguments);

    if (!report->plan->arguments.count)
        return;
    document_code(document, command);
    if (imported)
        document_paragraph(document, TONE_FAINT, "Imported on %.10s by spectax %s.",
                           result->created, result->version);
    else
        document_paragraph(document, TONE_FAINT, "Run on %.10s by spectax %s, with the seed %llu.",
                           result->created, result->version,
                           (unsigned long long)report->plan->seed);
}
