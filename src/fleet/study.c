/* Tells studies apart. */
#include "fleet/internal.h"

#include "base/text.h"
#include "plan/plan.h"

static void drop(json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        json_object_del(object, *keys);
}

static bool is_unset(const json_t *value)
{
    return json_is_null(value) || json_is_false(value) ||
           (json_is_array(value) && !json_array_size(value)) ||
           (json_is_object(value) && !json_object_size(value));
}

/* It drops what is known not to matter, so that a key added to plans keeps studies apart. */
static json_t *definition_of(const struct plan *plan)
{
    json_t *definition = plan_to_json(plan);
    const char *key;
    json_t *value;
    void *next;

    /* How long and in what order it ran. */
    drop(definition, LIST("unit", "runs", "precision", "budget_s", "warmup", "timeout_s", "seed",
                          "extendable"));
    /* How it was typed, where, and what came after. */
    drop(definition, LIST("arguments", "recipe", "folder", "deciding_names", "ok_status",
                          "fail_above", "fail_unless_below", "cleanup", "title", "decimal"));
    /* A cost's subject and the study's metric say these. */
    drop(definition, LIST("axes", "cells", "metrics", "headline"));
    drop(json_object_get(definition, "service"), LIST("ready", "timeout_s"));
    drop(json_object_get(definition, "guest"), LIST("boot_timeout_s"));
    drop(json_object_get(definition, "system"), LIST("settle_s"));
    if (*plan_commands(plan))
        json_object_set_new(
            definition, "command",
            json_bytes_list(&plan->axes[plan_find_axis(plan, PLAN_COMMAND_FACTOR)].values));
    if (plan->output == OUTPUT_PIPE)
        json_object_del(definition, "output");
    json_object_foreach_safe(definition, next, key, value)
    {
        if (is_unset(value))
            json_object_del(definition, key);
    }
    return definition;
}

/* Takes over the definition, and borrows the rest. */
static size_t find_or_add(struct fleet *fleet, const struct fleet_study *study)
{
    OWNED_JSON json_t *key =
        json_pack("[ss? bo]", study->basis, study->metric, study->emulated, study->definition);
    size_t place = fleet_place_of(fleet->study_places, key, fleet->study_count);

    if (place == fleet->study_count) {
        struct fleet_study *added = APPEND(fleet->studies, fleet->study_count);

        *added = *study;
        added->title = text_printable(study->title);
        added->metric = study->metric ? text_printable(study->metric) : NULL;
        json_incref(added->definition);
    }
    return place;
}

size_t fleet_study_of_run(struct fleet *fleet, const struct report *report)
{
    const struct metric *headline = report_headline(report);
    OWNED_MEMORY char *title = plan_heading(report->plan);
    json_t *definition = definition_of(report->plan);

    json_object_set_new(definition, "metric",
                        json_pack("{so ss so}", "unit", json_text(headline->unit), "better",
                                  stats_better_names[headline->better], "regex",
                                  json_bytes(headline->regex)));
    /* One path may hold another kernel on each host. */
    if (report_guest_kernel(report))
        json_object_set_new(definition, "guest_kernel", json_text(report_guest_kernel(report)));
    return find_or_add(fleet, &(struct fleet_study){title, report->result->basis,
                                                    report_is_emulated(report), headline->name,
                                                    headline->better, definition});
}

/* A mitigation that is predicted lowers the shares of all the others. */
static void define_prediction(json_t *definition, const struct cost_sheet *sheet)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; i < sheet->priced_count; i++)
        if (sheet->priced[i].is_predicted)
            strlist_add(&names, sheet->priced[i].mechanism);
    strlist_sort(&names);
    if (names.count)
        json_object_set_new(definition, "with", json_text_list(&names));
}

size_t fleet_study_of_estimate(struct fleet *fleet, const struct cost_estimate *estimate,
                               bool is_from_first_release, const struct plan *plan)
{
    OWNED_MEMORY char *title =
        cost_subject_without_pid(*estimate->subject ? estimate->subject : "unnamed");
    json_t *definition = plan ? definition_of(plan) : json_object();

    json_object_del(definition, "observe");
    /* The subject is the command, except that a recipe goes by its name. */
    if (!plan || !plan->recipe)
        json_object_del(definition, "command");
    json_object_set_new(definition, "subject", json_text(title));
    if (is_from_first_release)
        json_object_set_new(definition, "estimate_model", json_string("0.1.0"));
    define_prediction(definition, &estimate->whole);
    return find_or_add(fleet, &(struct fleet_study){
                                  .title = title,
                                  .basis = estimate->basis,
                                  .emulated = estimate->is_emulated,
                                  .definition = definition,
                              });
}
