/* An estimate as a document and as CSV. */
#include "base/text.h"
#include "base/units.h"
#include "catalog/factors.h"
#include "catalog/mechanisms.h"
#include "machine/machine.h"
#include "render/figures.h"
#include "render/format.h"
#include "report/observed/observed.h"

/* A smaller cost is not worth a sentence. */
#define NOTABLE_SHARE 0.005
#define SERVICES_SHOWN 10

static const char *title_of(const char *mechanism)
{
    return catalog_title(mechanism) ?: mechanism;
}

static void add_title(struct strlist *titles, const char *mechanism)
{
    strlist_add(titles, title_of(mechanism));
}

/* The titles of the sheet's mitigations, by how each stands to the total. */
struct titles {
    struct strlist predicted;
    struct strlist sampled;
    struct strlist unpriced;
};

static void titles_clear(struct titles *titles)
{
    strlist_clear(&titles->predicted);
    strlist_clear(&titles->sampled);
    strlist_clear(&titles->unpriced);
}

static void list_titles(const struct cost_sheet *sheet, struct titles *titles)
{
    for (size_t i = 0; i < sheet->priced_count; i++) {
        if (sheet->priced[i].is_predicted)
            add_title(&titles->predicted, sheet->priced[i].mechanism);
        if (text_equal(sheet->priced[i].method, METHOD_SAMPLED))
            add_title(&titles->sampled, sheet->priced[i].mechanism);
    }
    for (size_t i = 0; i < sheet->unpriced_count; i++)
        if (!sheet->unpriced[i].is_conditional)
            add_title(&titles->unpriced, sheet->unpriced[i].mechanism);
}

static void say_total(const struct cost_sheet *sheet, const struct titles *titles,
                      struct buffer *text)
{
    OWNED_MEMORY char *turned_on = strlist_join_and(&titles->predicted);
    OWNED_MEMORY char *undercounted = strlist_join_and(&titles->sampled);
    OWNED_MEMORY char *left_out = strlist_join_and(&titles->unpriced);
    OWNED_MEMORY char *share = figures_percent(sheet->total.value, false);
    OWNED_MEMORY char *range = figures_percent_range(sheet->total, false);
    OWNED_MEMORY char *largest = figures_percent(sheet->priced[0].share.value, false);

    if (*turned_on)
        buffer_format(text, "With %s turned on, mitigations would take", turned_on);
    else
        buffer_add_text(text, "Mitigations take");
    buffer_format(text, " %s %s of the CPU time (range: %s).",
                  sheet->is_floor ? "at least" : "an estimated", share, range);
    if (*left_out)
        buffer_format(text,
                      " That leaves out %s, whose cost could not be estimated and may be large.",
                      left_out);
    if (*undercounted)
        buffer_format(text,
                      " The figure for %s is from an earlier release, and is probably far too low.",
                      undercounted);
    if (!sheet->is_floor && sheet->priced_count > 1 &&
        sheet->priced[0].share.value >= NOTABLE_SHARE)
        buffer_format(text, " The largest part is %s, at %s.", title_of(sheet->priced[0].mechanism),
                      largest);
}

char *observed_estimate_finding(const struct cost_estimate *estimate)
{
    const struct cost_sheet *sheet = &estimate->whole;
    SCOPED(titles) titles = {0};
    struct buffer text = {0};

    list_titles(sheet, &titles);

    OWNED_MEMORY char *left_out = strlist_join_and(&titles.unpriced);
    if (isnan(sheet->total.value))
        buffer_format(&text, "There is no total, because the cost%s%s could not be estimated.",
                      *left_out ? " of " : "", left_out);
    else if (!sheet->priced_count)
        buffer_add_text(&text, "No mitigation that this machine reports slows this workload.");
    else
        say_total(sheet, &titles, &text);
    for (size_t i = 0; i < sheet->priced_count; i++) {
        const struct priced *one = &sheet->priced[i];
        const struct mechanism *known = catalog_mechanism(one->mechanism);
        OWNED_MEMORY char *most = figures_percent_bound(one->share.high);

        if (one->is_conditional && known && known->slows_only)
            buffer_format(&text, " If this is %s, the %s may take up to %s more.",
                          known->slows_only, known->title, most);
    }
    if (estimate->is_emulated)
        buffer_add_text(&text,
                        " This guest is emulated: the cost is the emulator's, not the hardware's.");
    if (text_equal(estimate->basis, BASIS_STAND_IN))
        buffer_add_text(&text, " " STAND_IN_NOTICE ".");
    return buffer_take(&text);
}

static void add_share(struct table *table, struct interval share)
{
    table_adopt(table, TONE_STRONG, figures_percent(share.value, false));
    table_adopt(table, TONE_PLAIN, figures_percent_range(share, false));
}

static const char *method_text(const char *method)
{
    static const char *const texts[] = {"measurement", "timing", "published data",
                                        "count and timing", "profile"};
    int index = text_index(
        LIST(METHOD_CALIBRATED, METHOD_PRIMITIVE, METHOD_PUBLISHED, METHOD_COUNTED, METHOD_SAMPLED),
        method);

    return index < 0 ? method : texts[index];
}

static void add_costs(const struct cost_sheet *sheet, struct document *document)
{
    if (!sheet->priced_count)
        return;
    document_section(document, SECTION_MAIN, "Estimated share of CPU time");

    struct table *table = document_table(document, "");
    table_add_column(table, "mitigation", COLUMN_KEY);
    table_add_columns(table, LIST("share", "range"), COLUMN_RIGHT);
    table_add_column(table, "based on", COLUMN_LEFT);
    table_add_column(table, "", COLUMN_BARS | COLUMN_OPTIONAL);
    for (size_t i = 0; i < sheet->priced_count; i++) {
        const struct priced *one = &sheet->priced[i];

        table_adopt(table, TONE_PLAIN,
                    xformat("%s%s", one->mechanism, one->is_predicted ? " (if on)" : ""));
        add_share(table, one->share);
        table_add(table, TONE_PLAIN, method_text(one->method));
        table_add_bar(table, TONE_BAD, one->share);
    }
    for (size_t i = 0; i < sheet->priced_count; i++)
        document_paragraph(document, TONE_FAINT, "%s: %s.", sheet->priced[i].mechanism,
                           sheet->priced[i].detail);
}

static void add_not_paid(const struct cost_sheet *sheet, struct document *document)
{
    SCOPED(strlist) titles = {0};

    for (size_t i = 0; i < sheet->not_paid.count; i++)
        add_title(&titles, sheet->not_paid.items[i]);

    OWNED_MEMORY char *names = strlist_join_and(&titles);
    if (titles.count)
        document_paragraph(
            document, TONE_PLAIN,
            "%s cost%s nothing, because none of the processes that were observed has turned %s on.",
            names, titles.count > 1 ? "" : "s", titles.count > 1 ? "them" : "it");
}

static void add_entry_split(const struct cost_estimate *estimate, struct document *document)
{
    const struct entry_split *entry = &estimate->entry;
    OWNED_MEMORY char *share = figures_percent(estimate->whole.unexplained, false);
    bool untrains =
        cost_sheet_find(&estimate->whole, "safe-ret") || cost_sheet_find(&estimate->whole, "unret");
    SCOPED(buffer) text = {0};

    if (isnan(entry->null_call_s))
        return;
    buffer_format(&text,
                  "For comparison, the simplest system call takes %.0f ns here. Going by published "
                  "figures for other CPUs, it would take roughly %.0f ns with no mitigations.",
                  1e9 * entry->null_call_s, 1e9 * entry->floor_s);
    if (entry->unexplained_s > 0)
        buffer_format(
            &text,
            " The figures above account for %.0f ns of the difference. The other %.0f ns "
            "(%s of the CPU time) are unexplained, and may be due to auditing, seccomp or "
            "other hardening%s.",
            1e9 * (entry->thunks_s + entry->entry_code_s), 1e9 * entry->unexplained_s, share,
            untrains ? ", or to the untraining of the return thunk on kernel entry" : "");
    document_paragraph(document, TONE_FAINT, "%s", text.data);
}

static void add_services(const struct cost_estimate *estimate, bool in_full,
                         struct document *document)
{
    size_t shown = in_full || estimate->service_count < SERVICES_SHOWN ? estimate->service_count
                                                                       : SERVICES_SHOWN;

    if (!shown)
        return;
    document_section(document, SECTION_MAIN, "Services");

    struct table *table =
        document_table(document, "The share of each one's CPU time that mitigations take");
    table_add_column(table, "service", COLUMN_KEY);
    table_add_column(table, "kind", COLUMN_LEFT | COLUMN_OPTIONAL);
    table_add_columns(table, LIST("CPU time", "share", "range"), COLUMN_RIGHT);
    for (const struct cost_sheet *one = estimate->services; one < estimate->services + shown;
         one++) {
        table_add(table, TONE_PLAIN, one->name);
        table_add(table, TONE_PLAIN, service_kind_names[one->kind]);
        table_adopt(table, TONE_PLAIN, units_value(one->cpu_s, "s"));
        add_share(table, one->total);
    }
    if (shown < estimate->service_count)
        document_paragraph(document, TONE_FAINT, "%zu more pay less (--full lists them).",
                           estimate->service_count - shown);
}

static char *params_of(const struct cost_sheet *sheet)
{
    SCOPED(buffer) text = {0};
    const char *name;
    json_t *value;

    json_object_foreach (sheet->params, name, value) {
        buffer_separate(&text, " ");
        buffer_format(&text, "%s=%s", name, json_string_value(value) ?: "");
    }
    return text_printable(buffer_text(&text));
}

static char *count_text(double count)
{
    return isnan(count) ? xstrdup("not counted") : xformat("%.0f", count);
}

static void add_cells(const struct cost_estimate *estimate, struct document *document)
{
    if (!estimate->cell_count)
        return;

    struct table *table =
        document_table(document, "The figures above cover all of these runs together");
    table_add_column(table, "parameters", COLUMN_KEY);
    table_add_columns(table, LIST("CPU time", "system calls", "share", "range"), COLUMN_RIGHT);
    for (size_t i = 0; i < estimate->cell_count; i++) {
        const struct cost_sheet *cell = &estimate->cells[i];

        table_adopt(table, TONE_PLAIN, params_of(cell));
        table_adopt(table, TONE_PLAIN, units_value(cell->cpu_s, "s"));
        table_adopt(table, TONE_PLAIN, count_text(cell->calls.value));
        add_share(table, cell->total);
    }
}

static void add_event(struct table *table, const char *name, double count, double cpu_s)
{
    table_add(table, TONE_PLAIN, name);
    table_adopt(table, isnan(count) ? TONE_NOTICE : TONE_PLAIN, count_text(count));
    table_adopt(table, TONE_PLAIN,
                isfinite(count / cpu_s) ? count_text(count / cpu_s) : xstrdup("-"));
}

static void add_events(const struct cost_sheet *sheet, struct document *document)
{
    OWNED_MEMORY char *cpu = units_value(sheet->cpu_s, "s");
    OWNED_MEMORY char *wall = units_value(sheet->wall_s, "s");
    OWNED_MEMORY char *title = xformat("Events in %s (%s of CPU time)", wall, cpu);

    document_section(document, SECTION_MAIN, title);

    struct table *table = document_table(document, "");
    table_add_column(table, "event", COLUMN_KEY);
    table_add_columns(table, LIST("count", "per CPU second"), COLUMN_RIGHT);
    add_event(table, "system calls", sheet->calls.value, sheet->cpu_s);
    add_event(table, "context switches", sheet->switches, sheet->cpu_s);
    add_event(table, "page faults", sheet->faults, sheet->cpu_s);
    add_event(table, "interrupts (estimated)", sheet->interrupts, sheet->cpu_s);
    if (!isnan(sheet->returns))
        add_event(table, "kernel function returns (estimated)", sheet->returns, sheet->cpu_s);
    /* Reads and writes stand in for system calls that were not counted. */
    if (isnan(sheet->calls.value) && !isnan(sheet->read_writes))
        add_event(table, "read and write calls", sheet->read_writes, sheet->cpu_s);
    document_paragraph(document, TONE_FAINT,
                       "Each system call, page fault and interrupt enters the kernel, where most "
                       "mitigations do their work.");
    if (sheet->windows && !isnan(sheet->calls.value))
        document_paragraph(
            document, TONE_FAINT,
            "System calls were counted during %zu short periods and scaled up to the whole "
            "time (range: %.0f to %.0f).",
            sheet->windows, sheet->calls.low, sheet->calls.high);
}

static void add_top_calls(const struct cost_sheet *sheet, struct document *document)
{
    const char *last_remedy = "";

    if (!sheet->top_call_count)
        return;
    document_section(document, SECTION_MAIN, "Top system calls");

    struct table *table = document_table(document, "");
    table_add_column(table, "call", COLUMN_KEY | COLUMN_CODE);
    table_add_columns(table, LIST("count", "of all calls"), COLUMN_RIGHT);
    table_add_column(table, "how to make fewer calls", COLUMN_LEFT);
    /* Below 1% of the calls, no remedy is worth trying. */
    for (size_t i = 0; i < sheet->top_call_count && !(sheet->top_calls[i].fraction < 0.01); i++) {
        const struct top_call *call = &sheet->top_calls[i];
        const char *remedy = call->remedy ?: "";

        table_add(table, TONE_PLAIN, call->name);
        table_adopt(table, TONE_PLAIN, count_text(call->count));
        table_adopt(table, TONE_PLAIN, figures_percent(call->fraction, false));
        table_add(table, TONE_PLAIN,
                  *remedy && text_equal(remedy, last_remedy) ? "as above" : remedy);
        last_remedy = remedy;
    }
}

void observed_estimate_evidence(const struct cost_estimate *estimate, struct document *document)
{
    const struct cost_sheet *sheet = &estimate->whole;
    size_t first = document->part_count;

    add_costs(sheet, document);
    add_not_paid(sheet, document);
    add_entry_split(estimate, document);
    add_events(sheet, document);
    add_top_calls(sheet, document);
    document_section(document, SECTION_DETAIL, "Not estimated");
    for (size_t i = 0; i < sheet->unpriced_count; i++)
        document_paragraph(document, TONE_PLAIN, "%s: %s.", sheet->unpriced[i].mechanism,
                           sheet->unpriced[i].reason);
    for (size_t i = first; i < document->part_count; i++)
        document->parts[i]->section = SECTION_DETAIL;
}

static void describe(const void *record, const struct printer *printer, struct document *document)
{
    OWNED(cost_estimate) *estimate = cost_estimate_from_json(record);
    const struct cost_sheet *sheet = &estimate->whole;
    OWNED_MEMORY char *finding = observed_estimate_finding(estimate);
    SCOPED(machine) machine = {0};

    machine_from_json(estimate->machine, &machine);
    document_begin(document, estimate->subject,
                   estimate->is_emulated ? "emulated" : estimate->basis, finding);
    strlist_format(&document->byline, "%s%sLinux %s", machine.cpu, *machine.cpu ? ", " : "",
                   machine.kernel);
    strlist_add(&document->byline,
                "estimated from event counts; the workload ran with its usual mitigations");
    add_costs(sheet, document);
    add_not_paid(sheet, document);
    add_entry_split(estimate, document);
    add_services(estimate, printer->style.in_full, document);
    add_cells(estimate, document);
    add_events(sheet, document);
    add_top_calls(sheet, document);
    document_section(document, SECTION_MAIN, "Not estimated");
    for (size_t i = 0; i < sheet->unpriced_count; i++) {
        document_paragraph(document, TONE_PLAIN,
                           "%s: %s. To measure it%s:", sheet->unpriced[i].mechanism,
                           sheet->unpriced[i].reason,
                           text_has_word(sheet->unpriced[i].command, "--reboot")
                               ? ", on a machine that you can reboot several times"
                               : "");
        document_code(document, sheet->unpriced[i].command);
    }
    document_section(document, SECTION_NOTES, "Warnings");
    for (size_t i = 0; !printer->omit_warnings && i < sheet->warnings.texts.count; i++)
        document_paragraph(document, TONE_NOTICE, "warning: %s", sheet->warnings.texts.items[i]);
}

static void write_json(const void *record, struct printer *printer)
{
    OWNED(cost_estimate) *estimate = cost_estimate_from_json(record);
    OWNED_MEMORY char *finding = observed_estimate_finding(estimate);
    json_t *document = json_deep_copy(record);
    SCOPED(warnings) warnings = {0};

    json_object_del(document, "record");
    json_object_del(document, "observations");
    json_object_set_new(document, "summary", json_text(finding));
    json_object_set_new(json_object_get(document, "total"), "is_floor",
                        json_boolean(estimate->whole.is_floor));
    /* A file from release 0.1.0 has no codes. */
    warnings_from_json(&warnings, record);
    printer_add_json(printer, warnings_to_json(document, &warnings));
}

static void add_csv_row(const char *basis, const struct cost_sheet *sheet, const struct priced *row,
                        struct buffer *out)
{
    OWNED_MEMORY char *params = params_of(sheet);

    csv_add_texts(out, LIST(basis, params, row->mechanism));
    csv_add_interval(out, row->share);
    csv_add_texts(out, LIST(row->method, row->is_predicted ? "true" : "false"));
    csv_add_number(out, sheet->cpu_s);
    csv_add_number(out, sheet->calls.value);
    csv_add_number(out, sheet->switches);
    csv_add_number(out, sheet->faults);
    csv_end_row(out);
}

static void add_csv_rows(const char *basis, const struct cost_sheet *sheet, struct buffer *out)
{
    struct priced unpriced = {.method = "not estimated", .share = RANGE_UNKNOWN};
    struct priced total = {"total", "sum", .is_predicted = sheet->is_predicted,
                           .share = sheet->total};

    for (size_t i = 0; i < sheet->priced_count; i++)
        add_csv_row(basis, sheet, &sheet->priced[i], out);
    for (size_t i = 0; i < sheet->unpriced_count; i++) {
        unpriced.mechanism = sheet->unpriced[i].mechanism;
        unpriced.is_predicted = sheet->unpriced[i].is_predicted;
        add_csv_row(basis, sheet, &unpriced, out);
    }
    add_csv_row(basis, sheet, &total, out);
}

static void add_service_rows(const char *basis, const struct cost_sheet *service,
                             struct buffer *out)
{
    for (size_t i = 0; i <= service->priced_count; i++) {
        bool is_total = i == service->priced_count;

        csv_add_texts(out, LIST(basis, service->name, service_kind_names[service->kind]));
        csv_add_number(out, service->cpu_s);
        csv_add_text(out, is_total ? "total" : service->priced[i].mechanism);
        csv_add_interval(out, is_total ? service->total : service->priced[i].share);
        csv_end_row(out);
    }
}

static void write_csv(const void *record, struct printer *printer)
{
    struct buffer *out = printer->text;
    OWNED(cost_estimate) *estimate = cost_estimate_from_json(record);
    const char *basis = estimate->is_emulated ? "estimated, emulated" : estimate->basis;

    csv_add_texts(out,
                  LIST("basis", "params", "mechanism", "share", "low", "high", "method",
                       "predicted", "cpu_seconds", "syscalls", "context_switches", "page_faults"));
    csv_end_row(out);
    add_csv_rows(basis, &estimate->whole, out);
    for (size_t i = 0; i < estimate->cell_count; i++)
        add_csv_rows(basis, &estimate->cells[i], out);
    if (!estimate->service_count)
        return;
    buffer_add_text(out, "\n");
    csv_add_texts(
        out, LIST("basis", "service", "kind", "cpu_seconds", "mechanism", "share", "low", "high"));
    csv_end_row(out);
    for (size_t i = 0; i < estimate->service_count; i++)
        add_service_rows(basis, &estimate->services[i], out);
}

struct view observed_estimate_view(const json_t *record)
{
    return (struct view){"an estimate", record, describe, {write_json, write_csv}};
}
