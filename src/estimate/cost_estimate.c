#include "estimate/cost_estimate.h"

#include <stdlib.h>

#include "base/text.h"
#include "machine/machine.h"
#include "render/figures.h"

const struct priced *cost_sheet_find(const struct cost_sheet *sheet, const char *mechanism)
{
    for (size_t i = 0; i < sheet->priced_count; i++)
        if (text_equal(sheet->priced[i].mechanism, mechanism))
            return &sheet->priced[i];
    return NULL;
}

static json_t *count_to_json(double count)
{
    return fabs(count) <= TALLY_MOST ? json_integer(llround(count)) : json_null();
}

static json_t *with_lists(json_t *object, const struct cost_sheet *sheet)
{
    json_t *costs = json_array();
    json_t *names = json_array();
    json_t *details = json_array();
    json_t *calls = json_array();
    json_t *total = figures_json("share", sheet->total);

    for (size_t i = 0; i < sheet->priced_count; i++) {
        const struct priced *one = &sheet->priced[i];
        json_t *cost = json_pack("{ss}", "mechanism", one->mechanism);

        json_object_update_new(cost, figures_json("share", one->share));
        json_object_update_new(cost,
                               json_pack("{ss sb sb}", "method", one->method, "predicted",
                                         one->is_predicted, "conditional", one->is_conditional));
        /* A machine may have hundreds of services, and they all have its prices. */
        if (!sheet->name)
            json_object_update_new(cost, json_pack("{so so}", "seconds_per_event",
                                                   json_finite(one->event_s), "detail",
                                                   json_text(one->detail)));
        json_array_append_new(costs, cost);
    }
    for (size_t i = 0; i < sheet->unpriced_count; i++) {
        const struct unpriced *one = &sheet->unpriced[i];

        json_array_append_new(names, json_text(one->mechanism));
        json_array_append_new(
            details, json_pack("{ss so so sb sb}", "mechanism", one->mechanism, "reason",
                               json_text(one->reason), "command", json_text(one->command),
                               "conditional", one->is_conditional, "predicted", one->is_predicted));
    }
    for (size_t i = 0; i < sheet->top_call_count; i++) {
        const struct top_call *one = &sheet->top_calls[i];

        json_array_append_new(calls, json_pack("{ss so so so}", "name", one->name, "count",
                                               count_to_json(one->count), "fraction",
                                               json_finite(one->fraction), "remedy",
                                               json_text(one->remedy)));
    }
    json_object_set_new(total, "predicted", json_boolean(sheet->is_predicted));
    json_object_set_new(total, "is_floor", json_boolean(sheet->is_floor));
    json_object_update_new(object, json_pack("{so so so so so so}", "costs", costs, "total", total,
                                             "not_estimated", names, "not_estimated_details",
                                             details, "not_paid", json_text_list(&sheet->not_paid),
                                             "top_syscalls", calls));
    return object;
}

static json_t *with_sheet(json_t *object, const struct cost_sheet *sheet)
{
    json_object_update_new(
        object,
        json_pack(
            "{so so so so s{so so so so so so so} s{so so so so so}}", "cpu_seconds",
            json_finite(sheet->cpu_s), "system_seconds", json_finite(sheet->system_s),
            "unexplained_entry_share", json_finite(sheet->unexplained), "wall_seconds",
            json_finite(sheet->wall_s), "events", "syscalls", count_to_json(sheet->calls.value),
            "context_switches", count_to_json(sheet->switches), "page_faults",
            count_to_json(sheet->faults), "interrupts", count_to_json(sheet->interrupts),
            "reads_and_writes", count_to_json(sheet->read_writes), "kernel_returns",
            count_to_json(sheet->returns), "kernel_indirect_branches",
            count_to_json(sheet->branches), "counting", "syscalls_low",
            count_to_json(sheet->calls.low), "syscalls_high", count_to_json(sheet->calls.high),
            "windows", json_count(sheet->windows), "fraction_counted",
            json_finite(sheet->counted_part), "seconds_per_call", json_finite(sheet->counting_s)));
    return warnings_to_json(with_lists(object, sheet), &sheet->warnings);
}

static json_t *entry_to_json(const struct entry_split *entry)
{
    return isnan(entry->null_call_s)
               ? json_null()
               : json_pack("{so so so so so}", "null_call_s", json_finite(entry->null_call_s),
                           "floor_s", json_finite(entry->floor_s), "thunks_s",
                           json_finite(entry->thunks_s), "entry_code_s",
                           json_finite(entry->entry_code_s), "unexplained_s",
                           json_finite(entry->unexplained_s));
}

json_t *cost_estimate_to_json(const struct cost_estimate *estimate)
{
    json_t *object =
        with_sheet(json_pack("{si ss sb so sO?}", "format", JSON_OUTPUT_FORMAT, "basis",
                             estimate->basis, "emulated", estimate->is_emulated, "subject",
                             json_text(estimate->subject), "machine", estimate->machine),
                   &estimate->whole);
    OWNED_JSON json_t *cells = json_array();
    OWNED_JSON json_t *services = json_array();

    for (size_t i = 0; i < estimate->cell_count; i++)
        json_array_append_new(cells,
                              with_sheet(json_pack("{sO?}", "params", estimate->cells[i].params),
                                         &estimate->cells[i]));
    if (estimate->cell_count)
        json_object_set(object, "cells", cells);
    for (size_t i = 0; i < estimate->service_count; i++) {
        const struct cost_sheet *service = &estimate->services[i];

        json_array_append_new(services,
                              with_sheet(json_pack("{so ss}", "name", json_text(service->name),
                                                   "kind", service_kind_names[service->kind]),
                                         service));
    }
    if (estimate->service_count)
        json_object_set(object, "services", services);
    json_object_set_new(object, "kernel_entry", entry_to_json(&estimate->entry));
    return object;
}

static char *text_at(const json_t *object, const char *key)
{
    return text_printable(json_text_at(object, key, ""));
}

static bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static struct interval share_of(const json_t *object)
{
    return (struct interval){number_at(object, "share"), number_at(object, "low"),
                             number_at(object, "high")};
}

static void read_sheet(const json_t *object, struct cost_sheet *sheet)
{
    const json_t *events = json_object_get(object, "events");
    const json_t *counting = json_object_get(object, "counting");
    const json_t *unpriced = json_object_get(object, "not_estimated_details")
                                 ?: json_object_get(object, "not_estimated");
    json_t *params = json_object_get(object, "params");
    size_t index;
    json_t *item;

    *sheet = (struct cost_sheet){
        .params = json_is_object(params) ? json_incref(params) : NULL,
        .cpu_s = number_at(object, "cpu_seconds"),
        .system_s = number_at(object, "system_seconds"),
        .wall_s = number_at(object, "wall_seconds"),
        .unexplained = number_at(object, "unexplained_entry_share"),
        .returns = number_at(events, "kernel_returns"),
        .branches = number_at(events, "kernel_indirect_branches"),
        .calls = {number_at(events, "syscalls"), number_at(counting, "syscalls_low"),
                  number_at(counting, "syscalls_high")},
        .switches = number_at(events, "context_switches"),
        .faults = number_at(events, "page_faults"),
        .interrupts = number_at(events, "interrupts"),
        .read_writes = number_at(events, "reads_and_writes"),
        .counted_part = number_at(counting, "fraction_counted"),
        .counting_s = number_at(counting, "seconds_per_call"),
        .total = share_of(json_object_get(object, "total")),
        .is_predicted = flag_at(json_object_get(object, "total"), "predicted"),
    };
    if (json_index_at(counting, "windows", NOT_FOUND, &index))
        sheet->windows = index;
    json_array_foreach (json_object_get(object, "costs"), index, item)
        *APPEND(sheet->priced, sheet->priced_count) =
            (struct priced){text_at(item, "mechanism"),
                            text_at(item, "method"),
                            text_at(item, "detail"),
                            flag_at(item, "predicted"),
                            flag_at(item, "conditional"),
                            share_of(item),
                            number_at(item, "seconds_per_event")};
    json_array_foreach (unpriced, index, item)
        *APPEND(sheet->unpriced, sheet->unpriced_count) = (struct unpriced){
            text_printable(json_string_value(item) ?: json_text_at(item, "mechanism", "")),
            text_at(item, "reason"), text_at(item, "command"), flag_at(item, "conditional"),
            flag_at(item, "predicted")};
    json_array_foreach (json_object_get(object, "top_syscalls"), index, item)
        *APPEND(sheet->top_calls, sheet->top_call_count) =
            (struct top_call){text_at(item, "name"),
                              json_text_at(item, "remedy", NULL) ? text_at(item, "remedy") : NULL,
                              number_at(item, "count"), number_at(item, "fraction")};
    json_array_foreach (json_object_get(object, "not_paid"), index, item)
        strlist_adopt(&sheet->not_paid, text_printable(json_string_value(item) ?: ""));
    /* A file of release 0.1.0 does not have this flag. */
    for (size_t i = 0; i < sheet->unpriced_count; i++)
        sheet->is_floor |= !sheet->unpriced[i].is_conditional;
    for (size_t i = 0; i < sheet->priced_count; i++)
        sheet->is_floor |= text_equal(sheet->priced[i].method, METHOD_SAMPLED);
    warnings_from_json(&sheet->warnings, object);
}

static void read_service(const json_t *object, struct cost_sheet *sheet)
{
    int kind = text_index(service_kind_names, json_text_at(object, "kind", ""));

    read_sheet(object, sheet);
    sheet->name = text_at(object, "name");
    sheet->kind = kind < 0 ? SERVICE_PROGRAM : (enum service_kind)kind;
}

struct cost_estimate *cost_estimate_from_json(const json_t *object)
{
    struct cost_estimate *estimate = xcalloc(1, sizeof(*estimate));
    const json_t *entry = json_object_get(object, "kernel_entry");
    size_t index;
    json_t *cell;

    estimate->subject = text_at(object, "subject");
    estimate->basis = text_equal(json_text_at(object, "basis", ""), BASIS_STAND_IN)
                          ? BASIS_STAND_IN
                          : BASIS_ESTIMATED;
    estimate->is_emulated = flag_at(object, "emulated");
    estimate->machine = json_incref(json_object_get(object, "machine"));
    read_sheet(object, &estimate->whole);
    json_array_foreach (json_object_get(object, "cells"), index, cell)
        read_sheet(cell, APPEND(estimate->cells, estimate->cell_count));
    json_array_foreach (json_object_get(object, "services"), index, cell)
        read_service(cell, APPEND(estimate->services, estimate->service_count));
    estimate->entry = (struct entry_split){
        number_at(entry, "null_call_s"), number_at(entry, "floor_s"), number_at(entry, "thunks_s"),
        number_at(entry, "entry_code_s"), number_at(entry, "unexplained_s")};
    return estimate;
}

static void sheet_clear(struct cost_sheet *sheet)
{
    for (size_t i = 0; i < sheet->priced_count; i++) {
        free(sheet->priced[i].mechanism);
        free(sheet->priced[i].method);
        free(sheet->priced[i].detail);
    }
    for (size_t i = 0; i < sheet->unpriced_count; i++) {
        free(sheet->unpriced[i].mechanism);
        free(sheet->unpriced[i].reason);
        free(sheet->unpriced[i].command);
    }
    for (size_t i = 0; i < sheet->top_call_count; i++) {
        free(sheet->top_calls[i].name);
        free(sheet->top_calls[i].remedy);
    }
    strlist_clear(&sheet->not_paid);
    free(sheet->name);
    free(sheet->priced);
    free(sheet->unpriced);
    free(sheet->top_calls);
    json_decref(sheet->params);
    warnings_clear(&sheet->warnings);
}

void cost_estimate_free(struct cost_estimate *estimate)
{
    if (!estimate)
        return;
    for (size_t i = 0; i < estimate->cell_count; i++)
        sheet_clear(&estimate->cells[i]);
    for (size_t i = 0; i < estimate->service_count; i++)
        sheet_clear(&estimate->services[i]);
    free(estimate->services);
    sheet_clear(&estimate->whole);
    json_decref(estimate->machine);
    free(estimate->cells);
    free(estimate->subject);
    free(estimate);
}
