#include "estimate/profile.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "render/figures.h"
#include "render/format.h"
#include "report/observed/observed.h"

#define SYMBOLS_SHOWN 12
#define SYMBOLS_KEPT 40
#define NOTABLE_SHARE 0.05
#define OTHER_CODE "other code"

/* NOT_FOUND where nothing is compared. */
static size_t baseline_of(const struct report *report, size_t cell)
{
    return report->cell_comparisons[cell] == NOT_FOUND ? NOT_FOUND : report->baselines[cell];
}

/* A baseline has no table of its own. */
static bool is_shown(const struct report *report, size_t cell)
{
    return !report->result->cells[cell].skipped &&
           (baseline_of(report, cell) != NOT_FOUND || !report->comparisons.count);
}

static void list_notes(const struct sampling_facts *facts, struct strlist *notes)
{
    strlist_add(notes, "Profiling adds overhead, which is included in this run's timings.");
    if (facts->by_timer)
        strlist_add(
            notes, "There was no cycle counter, so a timer took the samples. A timer cannot sample "
                   "while interrupts are off, as in the kernel's entry and exit code. That time is "
                   "attributed to what runs next, such as do_syscall_64 or libc's wrappers.");
    if (facts->kernel_unseen)
        strlist_add(notes,
                    "Only user code was sampled, and most mitigations work in the kernel. That "
                    "needs root (sudo), CAP_PERFMON or kernel.perf_event_paranoid=1.");
    if (facts->kernel_unnamed)
        strlist_add(notes,
                    "/proc/kallsyms hides the kernel's addresses, so its symbols have no names. "
                    "That needs root (sudo), CAP_SYSLOG or kernel.kptr_restrict=0.");
    if (facts->lost > 0)
        strlist_add(notes, "Some samples were lost, because they came faster than they were read.");
}

static void add_group_row(struct table *table, const char *group)
{
    table_add(table, TONE_STRONG, group ?: OTHER_CODE);
    for (size_t column = 1; column < table->column_count; column++)
        table_add(table, TONE_PLAIN, "");
}

/* `before` is NULL where there is no baseline. */
static void add_movements(struct table *table, const struct movements *movements,
                          const char *before, const char *after)
{
    table_add_column(table, "mechanism and symbol", COLUMN_KEY);
    if (before)
        table_add_column(table, before, COLUMN_RIGHT);
    table_add_column(table, *after ? after : "share", COLUMN_RIGHT);
    if (before) {
        table_add_column(table, "change (95%)", COLUMN_RIGHT);
        table_add_column(table, "", COLUMN_BARS | COLUMN_OPTIONAL);
    }
    for (size_t i = 0; i < movements->count; i++) {
        const struct movement *one = &movements->items[i];
        enum tone tone = one->change.low > 0 ? TONE_BAD : TONE_PLAIN;

        if (!i || one->group != one[-1].group)
            add_group_row(table, one->group);
        table_adopt(table, TONE_PLAIN, xformat("  %s", one->symbol));
        if (before)
            table_adopt(table, TONE_PLAIN, figures_percent(one->before, false));
        table_adopt(table, tone, figures_percent(one->after, false));
        if (before) {
            table_adopt(table, TONE_PLAIN, figures_percent_range(one->change, true));
            table_add_bar(table, tone, one->change);
        }
    }
}

/* A bare offset is worth a mention only in a symbol that matters. */
static void add_hot_spots(struct document *document, const struct movements *movements)
{
    SCOPED(buffer) spots = {0};

    for (size_t i = 0; i < movements->count; i++) {
        const struct movement *one = &movements->items[i];

        if (!one->hot_spot ||
            (*one->hot_spot == '+' && fmax(one->before, one->after) < NOTABLE_SHARE))
            continue;
        buffer_separate(&spots, ", ");
        buffer_format(&spots, "%s (%s: %.0f%%)", one->symbol, one->hot_spot, 100 * one->hot_part);
    }
    if (spots.length)
        document_paragraph(document, TONE_PLAIN, "Hot instructions: %s.", spots.data);
}

static void add_profile(const struct report *report, size_t cell, struct document *document)
{
    size_t baseline = baseline_of(report, cell);
    SCOPED(movements) movements = {0};
    OWNED_MEMORY char *params = plan_cell_name(report->plan, cell, AXES_PARAMS);
    OWNED_MEMORY char *after = plan_cell_name(report->plan, cell, AXES_FACTORS);
    OWNED_MEMORY char *before =
        baseline == NOT_FOUND ? NULL : plan_cell_name(report->plan, baseline, AXES_FACTORS);

    profile_compare(report->result, baseline, cell, SYMBOLS_SHOWN, &movements);
    if (movements.samples[1] <= 0 || (before && movements.samples[0] <= 0)) {
        document_paragraph(document, TONE_NOTICE, "%s%s%s%sThe workload was too short to profile.",
                           params, *params && *after ? " " : "", after,
                           *params || *after ? ": " : "");
        return;
    }

    OWNED_MEMORY char *caption =
        before ? xformat("Symbols whose share changed most%s%s (%.0f and %.0f samples)",
                         *params ? " at " : "", params, movements.samples[0], movements.samples[1])
               : xformat("The hottest symbols%s%s (%.0f samples)", *params ? " at " : "", params,
                         movements.samples[1]);
    add_movements(document_table(document, caption), &movements, before, after);
    add_hot_spots(document, &movements);
}

static bool add_counters(const struct report *report, struct document *document)
{
    struct table *table = NULL;
    OWNED_JSON json_t *columns = NULL;
    const char *name;
    json_t *count;

    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        OWNED_JSON json_t *counters = profile_counters(report->result, cell);

        if (!counters)
            continue;
        if (!table) {
            document_section(document, report->plan->observe ? SECTION_MAIN : SECTION_DETAIL,
                             "Hardware counters");
            table = document_table(document, report->plan->service.script
                                                 ? "Mean per run, for the client only"
                                                 : "Mean per run");
            columns = json_incref(counters);
            table_add_column(table, "cell", COLUMN_KEY);
            json_object_foreach (columns, name, count)
                table_add_column(table, name, COLUMN_RIGHT);
        }
        table_adopt(table, TONE_PLAIN, plan_cell_name(report->plan, cell, AXES_ALL));
        json_object_foreach (columns, name, count)
            table_adopt(table, TONE_PLAIN,
                        json_object_get(counters, name)
                            ? units_value(json_number_value(json_object_get(counters, name)), "")
                            : xstrdup("not counted"));
    }
    return table != NULL;
}

void observed_profile_sections(const struct report *report, struct document *document)
{
    struct sampling_facts facts = profile_facts(report->result);
    SCOPED(strlist) notes = {0};

    if (facts.exists) {
        document_section(document, SECTION_MAIN, "Profile");
        for (size_t cell = 0; cell < report->plan->cell_count; cell++)
            if (is_shown(report, cell))
                add_profile(report, cell, document);
        list_notes(&facts, &notes);

        OWNED_MEMORY char *text = strlist_join(&notes, " ");
        document_paragraph(document, TONE_FAINT, "%s", text);
    }
    if (add_counters(report, document) && facts.counters_took_turns)
        document_paragraph(
            document, TONE_FAINT,
            "The events took turns on the CPU's counters, and are scaled up to the whole sample.");
}

static json_t *difference_to_json(const struct report *report, size_t cell)
{
    size_t baseline = baseline_of(report, cell);
    SCOPED(movements) movements = {0};
    json_t *symbols = json_array();

    profile_compare(report->result, baseline, cell, SYMBOLS_KEPT, &movements);
    for (const struct movement *one = movements.items; one < movements.items + movements.count;
         one++)
        json_array_append_new(
            symbols,
            json_pack("{so so sb so so so so so so}", "symbol", json_text(one->symbol), "mechanism",
                      json_text(one->group), "kernel", one->in_kernel, "baseline_share",
                      movements.samples[0] > 0 ? json_finite(one->before) : json_null(), "share",
                      movements.samples[1] > 0 ? json_finite(one->after) : json_null(),
                      "change_low", json_finite(one->change.low), "change_high",
                      json_finite(one->change.high), "hot_spot", json_text(one->hot_spot),
                      "hot_share", one->hot_spot ? json_finite(one->hot_part) : json_null()));
    return json_pack(
        "{so so so sI sI so}", "params", plan_cell_json(report->plan, cell, AXES_PARAMS), "levels",
        plan_cell_json(report->plan, cell, AXES_FACTORS), "baseline",
        baseline == NOT_FOUND ? json_null() : plan_cell_json(report->plan, baseline, AXES_FACTORS),
        "baseline_samples", (json_int_t)movements.samples[0], "samples",
        (json_int_t)movements.samples[1], "symbols", symbols);
}

void observed_profile_json(const struct report *report, json_t *document)
{
    struct sampling_facts facts = profile_facts(report->result);
    OWNED_JSON json_t *differences = json_array();
    OWNED_JSON json_t *counted = json_array();
    SCOPED(strlist) notes = {0};

    for (size_t cell = 0;
         json_array_size(report->result->observations) && cell < report->plan->cell_count; cell++) {
        json_t *counters = profile_counters(report->result, cell);

        if (facts.exists && is_shown(report, cell))
            json_array_append_new(differences, difference_to_json(report, cell));
        if (counters)
            json_array_append_new(
                counted,
                json_pack("{so so so}", "params", plan_cell_json(report->plan, cell, AXES_PARAMS),
                          "levels", plan_cell_json(report->plan, cell, AXES_FACTORS), "counts",
                          counters));
    }
    list_notes(&facts, &notes);
    if (facts.exists)
        json_object_set_new(document, "profile",
                            json_pack("{ss sO so}", "clock", facts.by_timer ? "timer" : "cycles",
                                      "differences", differences, "notes", json_text_list(&notes)));
    if (json_array_size(counted))
        json_object_set(document, "counters", counted);
}

static void add_csv_rows(const struct report *report, size_t cell, struct buffer *out)
{
    size_t baseline = baseline_of(report, cell);
    SCOPED(movements) movements = {0};
    OWNED_MEMORY char *name = plan_cell_name(report->plan, cell, AXES_ALL);
    OWNED_MEMORY char *against =
        baseline == NOT_FOUND ? NULL : plan_cell_name(report->plan, baseline, AXES_FACTORS);

    profile_compare(report->result, baseline, cell, SYMBOLS_KEPT, &movements);
    for (size_t i = 0; i < movements.count; i++) {
        const struct movement *one = &movements.items[i];

        csv_add_texts(
            out, LIST(report->result->basis, name, against ?: "", one->group ?: "", one->symbol));
        csv_add_number(out, movements.samples[0] > 0 ? one->before : NAN);
        csv_add_number(out, movements.samples[1] > 0 ? one->after : NAN);
        csv_add_number(out, one->change.low);
        csv_add_number(out, one->change.high);
        csv_add_text(out, one->hot_spot);
        csv_end_row(out);
    }
}

void observed_profile_csv(const struct report *report, struct buffer *out)
{

    if (!profile_facts(report->result).exists)
        return;
    buffer_separate(out, "\n");
    csv_add_texts(out, LIST("basis", "cell", "baseline", "mechanism", "symbol", "baseline_share",
                            "share", "change_low", "change_high", "hot_spot"));
    csv_end_row(out);
    for (size_t cell = 0; cell < report->plan->cell_count; cell++)
        if (is_shown(report, cell))
            add_csv_rows(report, cell, out);
}

void observed_write_folded(const void *subject, struct printer *printer)
{
    const struct result *result = ((const struct report *)subject)->result;

    for (size_t cell = 0; cell < result->plan->cell_count; cell++) {
        OWNED_MEMORY char *name = plan_cell_name(result->plan, cell, AXES_ALL);
        OWNED_MEMORY char *root = text_replace(name, ";", ":");

        profile_fold(result, cell, *root ? root : NULL, printer->text);
    }
}
