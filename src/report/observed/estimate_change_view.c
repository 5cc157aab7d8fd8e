/* A comparison of two estimates as a document, as JSON and as CSV. */
#include "base/text.h"
#include "render/figures.h"
#include "report/change.h"
#include "report/observed/cost_sum.h"
#include "report/observed/estimate_change.h"

#define SERVICES_SHOWN 10

static const char *const side_names[] = {"before", "after"};
static const char *const coverage_names[] = {"unknown", "off", "on-request", "on"};

static const char *common_basis(const struct estimate_change *change)
{
    const char *basis = cost_basis(change->sides[SIDE_BEFORE].estimate);

    return text_equal(basis, cost_basis(change->sides[SIDE_AFTER].estimate)) ? basis : "mixed";
}

static json_t *differences_of(const struct estimate_change *change)
{
    OWNED_JSON json_t *before = facts_of_machine(change->sides[SIDE_BEFORE].estimate->machine);
    OWNED_JSON json_t *after = facts_of_machine(change->sides[SIDE_AFTER].estimate->machine);

    return facts_differences(before, after);
}

static const struct cost_sheet *either_sheet(const struct service_change *service)
{
    return service->sheets[SIDE_AFTER] ?: service->sheets[SIDE_BEFORE];
}

static struct table *begin_table(struct document *document, const char *caption, const char *key)
{
    struct table *table = document_table(document, caption);

    table_add_column(table, key, COLUMN_KEY);
    table_add_columns(table, LIST("before", "range", "after", "range"), COLUMN_RIGHT);
    table_add_column(table, "change", COLUMN_LEFT);
    return table;
}

static void add_words(struct table *table, const char *words)
{
    table_add(table, TONE_FAINT, words);
    table_add(table, TONE_PLAIN, "");
}

static void add_share(struct table *table, struct interval share, bool is_floor)
{
    OWNED_MEMORY char *percent = figures_percent(share.value, false);

    if (isnan(share.value)) {
        add_words(table, "unknown");
        return;
    }
    table_adopt(table, TONE_STRONG, xformat("%s%s", is_floor ? ">= " : "", percent));
    table_adopt(table, TONE_PLAIN, figures_percent_range(share, false));
}

static void add_movement(struct table *table, enum movement movement)
{
    table_adopt(table,
                movement == MOVEMENT_UNCLEAR || movement == MOVEMENT_NOT_COMPARABLE ? TONE_PLAIN
                                                                                    : TONE_NOTICE,
                text_replace(movement_names[movement], "-", " "));
}

static void add_mechanism(struct table *table, const struct mechanism_change *one)
{
    bool costs = one->movement != MOVEMENT_UNCLEAR;

    table_add(table, TONE_PLAIN, one->name);
    for (size_t side = 0; side < SIDES; side++) {
        bool is_free = !one->methods[side] && one->shares[side].value == 0;

        if (is_free)
            add_words(table, one->coverage[side] == COVERAGE_NONE ? "off" : "not used");
        else
            add_share(table, one->shares[side], false);
        costs |= !is_free;
    }
    if (costs)
        add_movement(table, one->movement);
    else
        table_add(table, TONE_PLAIN, "");
}

static void add_mechanisms(const struct estimate_change *change, struct document *document)
{
    document_section(document, SECTION_MAIN, "Estimated share of CPU time");

    struct table *table = begin_table(document, "", "mitigation");
    for (size_t i = 0; i < change->mechanism_count; i++)
        add_mechanism(table, &change->mechanisms[i]);
    table_add(table, TONE_STRONG, "total");
    for (size_t side = 0; side < SIDES; side++)
        add_share(table, change->sides[side].estimate->whole.total,
                  change->sides[side].estimate->whole.is_floor);
    add_movement(table, change->movement);
    document_paragraph(document, TONE_FAINT,
                       "A share is called higher or lower only if its two ranges do not overlap. "
                       "The ranges are not confidence intervals, and do not cover a change in "
                       "the load.");
}

static void add_services(const struct estimate_change *change, bool in_full,
                         struct document *document)
{
    size_t changed = 0;

    if (!change->service_count)
        return;
    document_section(document, SECTION_MAIN, "Services that changed");

    struct table *table = begin_table(document, "", "service");
    for (size_t i = 0; i < change->service_count; i++) {
        const struct service_change *one = &change->services[i];

        if (one->movement == MOVEMENT_UNCLEAR || one->movement == MOVEMENT_NOT_COMPARABLE ||
            (changed++ >= SERVICES_SHOWN && !in_full))
            continue;
        table_add(table, TONE_PLAIN, either_sheet(one)->name);
        for (size_t side = 0; side < SIDES; side++) {
            if (one->sheets[side])
                add_share(table, one->sheets[side]->total, one->sheets[side]->is_floor);
            else
                add_words(table, "not seen");
        }
        add_movement(table, one->movement);
    }
    document_drop_empty_table(document);
    if (changed > SERVICES_SHOWN && !in_full)
        document_paragraph(document, TONE_FAINT, "--full shows %zu more.",
                           changed - SERVICES_SHOWN);
    if (changed < change->service_count)
        document_paragraph(document, TONE_FAINT,
                           "Services with no clear change, or too little work to tell: %zu of %zu.",
                           change->service_count - changed, change->service_count);
}

static void add_load(const struct estimate_change *change, struct document *document)
{
    document_section(document, SECTION_MAIN, "Load");

    struct table *table = document_table(document, "");
    table_add_column(table, "", COLUMN_KEY);
    table_add_columns(table, LIST("watched", "busy cores", "system calls per CPU second"),
                      COLUMN_RIGHT);
    for (size_t side = 0; side < SIDES; side++) {
        const struct cost_sheet *sheet = &change->sides[side].estimate->whole;
        double calls = sheet->calls.value / sheet->cpu_s;

        table_add(table, TONE_PLAIN, side_names[side]);
        table_adopt(table, TONE_PLAIN, xformat("%.1f s", sheet->wall_s));
        table_adopt(table, TONE_PLAIN,
                    xformat("%.2f", cost_sum_of(sheet, sheet->wall_s).busy_cores));
        table_adopt(table, TONE_PLAIN,
                    isfinite(calls) ? xformat("%.0f", calls) : xstrdup("not counted"));
    }
}

static void add_differences(const struct estimate_change *change, struct document *document)
{
    OWNED_JSON json_t *differences = differences_of(change);
    size_t index;
    json_t *one;

    if (!json_array_size(differences))
        return;
    document_section(document, SECTION_MAIN, "What differs between the machines");

    struct table *table = document_table(document, "");
    table_add_column(table, "", COLUMN_KEY);
    table_add_columns(table, LIST("before", "after"), COLUMN_LEFT);
    json_array_foreach (differences, index, one)
        for (const char *const *key = LIST("name", "before", "after"); *key; key++)
            table_add(table, TONE_PLAIN, json_text_at(one, *key, "-"));
}

static void describe(const void *subject, const struct printer *printer, struct document *document)
{
    const struct estimate_change *change = subject;
    OWNED_MEMORY char *summary = estimate_change_summary(change);
    OWNED_MEMORY char *title =
        xformat("%s, before and after", change->sides[SIDE_AFTER].estimate->subject);

    document_begin(document, title, common_basis(change), summary);
    for (size_t side = 0; side < SIDES; side++) {
        const struct estimate_side *one = &change->sides[side];
        OWNED_MEMORY char *line =
            xformat("%s: %s, Linux %s, %s", side_names[side], one->result->created ?: "undated",
                    one->machine.kernel, cost_basis(one->estimate));

        strlist_adopt(&document->byline, text_printable(line));
    }
    add_mechanisms(change, document);
    add_services(change, printer->style.in_full, document);
    add_load(change, document);
    add_differences(change, document);
    document_section(document, SECTION_NOTES, "Warnings");
    for (size_t i = 0; !printer->omit_warnings && i < change->warnings.texts.count; i++)
        document_paragraph(document, TONE_NOTICE, "warning: %s", change->warnings.texts.items[i]);
}

static json_t *total_json(const struct cost_sheet *sheet)
{
    if (!sheet)
        return json_null();

    json_t *object = figures_json("share", sheet->total);
    json_object_update_new(object, json_pack("{sb so}", "is_floor", sheet->is_floor, "cpu_seconds",
                                             json_finite(sheet->cpu_s)));
    return object;
}

static json_t *totals_json(const struct cost_sheet *before, const struct cost_sheet *after,
                           enum movement movement)
{
    return json_pack("{so so ss}", "before", total_json(before), "after", total_json(after),
                     "verdict", movement_names[movement]);
}

static void add_mechanism_json(json_t *document, const struct mechanism_change *one)
{
    json_t *object = json_pack("{ss}", "mechanism", one->name);

    for (size_t side = 0; side < SIDES; side++) {
        json_t *figures = figures_json("share", one->shares[side]);

        json_object_update_new(figures,
                               json_pack("{ss ss?}", "state", coverage_names[one->coverage[side]],
                                         "method", one->methods[side]));
        json_object_set_new(object, side_names[side], figures);
    }
    json_object_set_new(object, "verdict", json_string(movement_names[one->movement]));
    json_array_append_new(json_object_get(document, "mechanisms"), object);
    if (one->movement == MOVEMENT_ADDED || one->movement == MOVEMENT_REMOVED)
        json_array_append_new(json_object_get(document, movement_names[one->movement]),
                              json_text(one->name));
}

static json_t *side_json(const struct estimate_side *side)
{
    const struct cost_estimate *estimate = side->estimate;

    return json_pack("{so ss so so so so}", "subject", json_text(estimate->subject), "basis",
                     cost_basis(estimate), "created", json_text(side->result->created),
                     "wall_seconds", json_finite(estimate->whole.wall_s), "cpu_seconds",
                     json_finite(estimate->whole.cpu_s), "syscalls",
                     json_finite(round(estimate->whole.calls.value)));
}

static void write_json(const void *subject, struct printer *printer)
{
    const struct estimate_change *change = subject;
    const struct estimate_side *before = &change->sides[SIDE_BEFORE];
    const struct estimate_side *after = &change->sides[SIDE_AFTER];
    OWNED_MEMORY char *summary = estimate_change_summary(change);
    json_t *document = json_pack(
        "{si ss so sb so so so s[] s[] s[] s[] so sO? sO?}", "format", JSON_OUTPUT_FORMAT, "basis",
        common_basis(change), "summary", json_text(summary), "comparable", !change->obstacle,
        "before", side_json(before), "after", side_json(after), "total",
        totals_json(&before->estimate->whole, &after->estimate->whole, change->movement), "added",
        "removed", "mechanisms", "services", "differences", differences_of(change),
        "machine_before", before->estimate->machine, "machine", after->estimate->machine);

    for (size_t i = 0; i < change->mechanism_count; i++)
        add_mechanism_json(document, &change->mechanisms[i]);
    for (size_t i = 0; i < change->service_count; i++) {
        const struct service_change *one = &change->services[i];
        json_t *object = json_pack("{so ss}", "name", json_text(either_sheet(one)->name), "kind",
                                   service_kind_names[either_sheet(one)->kind]);

        json_object_update_new(
            object, totals_json(one->sheets[SIDE_BEFORE], one->sheets[SIDE_AFTER], one->movement));
        json_array_append_new(json_object_get(document, "services"), object);
    }
    printer_add_json(printer, warnings_to_json(document, &change->warnings));
}

static void add_csv_side(struct buffer *out, struct interval share, bool is_floor)
{
    csv_add_interval(out, share);
    csv_add_text(out, is_floor ? "true" : "false");
}

static void add_csv_total(struct buffer *out, const struct cost_sheet *const sheets[SIDES],
                          enum movement movement)
{
    for (size_t side = 0; side < SIDES; side++)
        add_csv_side(out, sheets[side] ? sheets[side]->total : RANGE_UNKNOWN,
                     sheets[side] && sheets[side]->is_floor);
    csv_add_text(out, movement_names[movement]);
    csv_end_row(out);
}

static void write_csv(const void *subject, struct printer *printer)
{
    const struct estimate_change *change = subject;
    const char *basis = common_basis(change);
    struct buffer *out = printer->text;

    buffer_add_text(out, "basis,row,name,before,before_low,before_high,before_is_floor,after,"
                         "after_low,after_high,after_is_floor,verdict\n");
    csv_add_texts(out, LIST(basis, "total", ""));
    add_csv_total(out,
                  (const struct cost_sheet *[]){&change->sides[SIDE_BEFORE].estimate->whole,
                                                &change->sides[SIDE_AFTER].estimate->whole},
                  change->movement);
    for (size_t i = 0; i < change->mechanism_count; i++) {
        const struct mechanism_change *one = &change->mechanisms[i];

        csv_add_texts(out, LIST(basis, "mechanism", one->name));
        for (size_t side = 0; side < SIDES; side++)
            add_csv_side(out, one->shares[side], false);
        csv_add_text(out, movement_names[one->movement]);
        csv_end_row(out);
    }
    for (size_t i = 0; i < change->service_count; i++) {
        const struct service_change *one = &change->services[i];

        csv_add_texts(
            out, LIST(basis, service_kind_names[either_sheet(one)->kind], either_sheet(one)->name));
        add_csv_total(out, one->sheets, one->movement);
    }
}

struct view estimate_change_view(const struct estimate_change *change)
{
    return (struct view){"a comparison", change, describe, {write_json, write_csv}};
}
