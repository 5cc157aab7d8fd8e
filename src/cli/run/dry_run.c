/* `spectax run --dry-run`. */
#include "cli/run/planning.h"

#include "base/text.h"
#include "base/units.h"
#include "cli/console.h"
#include "cli/system/preview.h"
#include "plan/jobs.h"
#include "plan/plan.h"
#include "plan/slices.h"
#include "runner/runner.h"

#define MOST_CELLS_LISTED 40
/* Rough: docs/performance.md has a measured figure. */
#define BOOT_S 5

struct length {
    size_t cells;
    size_t boots_per_block;
    size_t least_blocks;
};

static struct length length_of(const struct result *survey)
{
    const struct plan *plan = survey->plan;
    SCOPED(boots) boots = {0};
    struct length length = {.least_blocks = plan->rule.runs ?: LEAST_BLOCKS};

    boots_list(plan, &boots);
    length.boots_per_block = plan_boots(plan) ? boots.count : 0;
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        length.cells += !survey->cells[cell].skipped;
    return length;
}

static char *cell_command(const struct plan *plan, size_t cell)
{
    SCOPED(job) job = {0};

    jobs_make_sample(plan, cell, &job);
    return text_shell_line(strlist_view(&job.argv));
}

static json_t *to_json(const struct result *survey, const struct site *site,
                       const struct warnings *warnings)
{
    const struct plan *plan = survey->plan;
    struct length length = length_of(survey);
    json_t *cells = json_array();
    json_t *skipped = json_array();

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        const char *reason = survey->cells[cell].skipped;
        OWNED_MEMORY char *command = cell_command(plan, cell);

        json_array_append_new(
            reason ? skipped : cells,
            json_pack("{so so so}", "levels", plan_cell_json(plan, cell, AXES_FACTORS), "params",
                      plan_cell_json(plan, cell, AXES_PARAMS), reason ? "reason" : "command",
                      json_text(reason ?: command)));
    }
    json_t *document =
        json_pack("{sb ss so so so so so so*}", "dry_run", true, "basis", survey->basis,
                  "least_blocks", json_count(length.least_blocks), "boots_per_block",
                  json_count(length.boots_per_block), "cells", cells, "skipped", skipped, "plan",
                  plan_to_json(plan), "campaign", preview_to_json(plan, site));
    SCOPED(exposed) exposed = {0};

    exposed_list(plan, site, &exposed);
    json_object_set_new(document, "exposes", json_text_list(&exposed.names));
    return warnings_to_json(document, warnings);
}

static void add_cells(const struct result *survey, const struct style *style, struct buffer *out)
{
    const struct plan *plan = survey->plan;
    SCOPED(table) table = {0};

    table_add_columns(&table, LIST("configuration", "command"), COLUMN_LEFT);
    for (size_t cell = 0; cell < plan->cell_count && cell < MOST_CELLS_LISTED; cell++) {
        table_adopt(&table, TONE_PLAIN, plan_cell_name(plan, cell, AXES_ALL));
        if (survey->cells[cell].skipped)
            table_adopt(&table, TONE_NOTICE, xformat("skipped: %s", survey->cells[cell].skipped));
        else
            table_adopt(&table, TONE_PLAIN, cell_command(plan, cell));
    }
    table_render(&table, style, out);
    if (plan->cell_count > MOST_CELLS_LISTED)
        buffer_format(out, "and %zu more\n", plan->cell_count - MOST_CELLS_LISTED);
    buffer_add_text(out, "\n");
}

static void add_guests(const struct plan *plan, struct length length, const struct style *style,
                       struct buffer *out)
{
    size_t boots = length.boots_per_block * length.least_blocks;
    OWNED_MEMORY char *time = units_duration((double)boots * BOOT_S);

    layout_paragraph(
        out, style, TONE_PLAIN, 2, "It uses %s guests with the CPU model %s and the kernel %s.",
        plan_is_emulated(plan) ? "emulated" : "KVM", plan->guest.cpu ?: "of each configuration",
        plan->guest.kernel ?: "of each configuration");
    layout_paragraph(out, style, TONE_PLAIN, 2,
                     "Each round takes %zu boot%s. That makes %s%zu boots, or roughly %s plus the "
                     "time of the samples.",
                     length.boots_per_block, units_plural(length.boots_per_block),
                     plan->rule.runs ? "" : "at least ", boots, time);
    if (plan->rule.runs < stats_first_look(UNIT_BOOT) && !plan->slices.enabled)
        layout_paragraph(out, style, TONE_PLAIN, 2,
                         "Timings vary from boot to boot. Typically, 3 rounds detect only a cost "
                         "above 40%%, and 6 rounds (--runs 6) one above 17%%.");
}

static void to_text(const struct result *survey, struct buffer *out)
{
    const struct plan *plan = survey->plan;
    struct style style = console_style();
    struct length length = length_of(survey);
    OWNED_MEMORY char *budget = units_duration(plan->rule.budget_s);

    add_cells(survey, &style, out);
    layout_paragraph(
        out, &style, TONE_PLAIN, 2,
        "%zu configuration%s, compared by the metric %s, with %zu warm-up run%s of each %s.",
        length.cells, units_plural(length.cells), plan->metrics[plan->headline].name, plan->warmup,
        units_plural(plan->warmup),
        plan->service.script     ? "after every start of the server"
        : length.boots_per_block ? "in every boot"
                                 : "at the start");
    if (plan->rule.runs)
        layout_paragraph(out, &style, TONE_PLAIN, 2, "It runs %zu round%s (%s%zu samples).",
                         plan->rule.runs, units_plural(plan->rule.runs),
                         length.boots_per_block ? "at least " : "", plan->rule.runs * length.cells);
    else
        layout_paragraph(out, &style, TONE_PLAIN, 2,
                         "It runs at least %d rounds (%zu samples), and then until the intervals "
                         "are narrow enough (--precision %g%%) or %s have passed.",
                         LEAST_BLOCKS, LEAST_BLOCKS * length.cells, 100 * plan->rule.precision,
                         budget);
    if (plan_venue(plan)->is_isolated)
        add_guests(plan, length, &style, out);
    if (plan->slices.enabled)
        layout_paragraph(
            out, &style, TONE_PLAIN, 2, "%s; --no-slice runs one after the other.",
            slices_are_bursts(plan) ? "The servers stay up together and take bursts of load in turn"
            : plan_boots(plan)      ? "The guests of a round are up together and run in short turns"
                                    : "The configurations start together and run in short turns");
    buffer_add_text(out, "Nothing was run.\n");
}

void dry_run_show(const struct result *survey, const struct site *site)
{
    SCOPED(warnings) warnings = {0};
    SCOPED(buffer) text = {0};

    advice_list(survey->plan, site, &warnings);
    for (size_t i = 0; i < warnings.texts.count; i++)
        console_warn(warnings.texts.items[i]);
    if (console_is_json()) {
        console_print_json(to_json(survey, site, &warnings));
        return;
    }
    to_text(survey, &text);
    console_print(&text);
}
