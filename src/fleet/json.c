/* A fleet as JSON. Groups and studies are numbered from 1, as in the other formats. */
#include "fleet/internal.h"
#include "render/figures.h"

static json_t *number_of(size_t place)
{
    return place == NOT_FOUND ? json_null() : json_count(place + 1);
}

static json_t *group_to_json(const struct fleet *fleet, size_t place)
{
    const struct fleet_group *group = &fleet->groups[place];

    return json_pack("{so so so so sO sO s[]}", "id", number_of(place), "cpu",
                     json_text(group->cpu), "microcode", json_text(group->microcode), "kernel",
                     json_text(group->kernel), "hosts", group->names, "state", group->usual,
                     "costs");
}

static json_t *study_to_json(const struct fleet *fleet, size_t place)
{
    const struct fleet_study *study = &fleet->studies[place];

    return json_pack("{so so ss sb so sO}", "id", number_of(place), "title",
                     json_text(study->title), "basis", study->basis, "emulated", study->emulated,
                     "metric", json_text(study->metric), "definition", study->definition);
}

static json_t *cost_to_json(const struct fleet *fleet, const struct fleet_cost *cost)
{
    const struct fleet_study *study = &fleet->studies[cost->study];
    OWNED_MEMORY char *subject = fleet_subject_text(cost->subject);
    json_t *hosts = json_array();
    json_t *object = json_pack("{so ss sb so so}", "study", number_of(cost->study), "basis",
                               study->basis, "emulated", study->emulated, "metric",
                               json_text(study->metric), "subject", json_text(subject));

    for (size_t i = 0; i < cost->host_count; i++) {
        json_t *host =
            json_pack("{so}", "host", json_text(fleet->hosts[cost->figures[i].host].name));

        json_object_update_new(host, figures_json("cost", cost->figures[i].cost));
        json_array_append_new(hosts, host);
    }
    json_object_update_new(object, json_deep_copy(cost->subject));
    json_object_set_new(object, "n", json_count(cost->host_count));
    json_object_update_new(object, figures_json("cost", cost->pooled.cost));
    json_object_set_new(object, "verdict", json_text(fleet_verdict(fleet, cost)));
    json_object_set_new(object, "hosts", hosts);
    return object;
}

static void add_host(json_t *document, const struct fleet_host *host)
{
    OWNED_JSON json_t *name = json_text(host->name);
    json_t *files = json_array();

    for (size_t i = 0; i < host->source_count; i++)
        json_array_append_new(files, json_text(host->sources[i].path));
    json_array_append_new(
        json_object_get(document, "hosts"),
        json_pack("{sO so so}", "host", name, "group", number_of(host->group), "files", files));
    if (host->differences)
        json_array_append_new(json_object_get(document, "differing"),
                              json_pack("{sO so ss? sO}", "host", name, "group",
                                        number_of(host->group), "boot_words",
                                        fleet_known(host->machine->facts.boot_params),
                                        "differences", host->differences));
    if (host->no_result)
        json_array_append_new(
            json_object_get(document, "no_result"),
            json_pack("{sO so}", "host", name, "reason", json_text(host->no_result)));
}

static json_t *remarks_to_json(json_t *remarks)
{
    json_t *list = json_array();
    const char *text;
    json_t *names;

    json_object_foreach (remarks, text, names)
        json_array_append_new(list, json_pack("{ss sO}", "text", text, "hosts", names));
    return list;
}

void fleet_write_json(const void *subject, struct printer *printer)
{
    const struct fleet *fleet = subject;
    OWNED_MEMORY char *summary = fleet_summary(fleet);
    json_t *groups = json_array();
    json_t *studies = json_array();
    json_t *unread = json_array();

    for (size_t i = 0; i < fleet->group_count; i++)
        json_array_append_new(groups, group_to_json(fleet, i));
    for (size_t i = 0; i < fleet->cost_count; i++)
        json_array_append_new(
            json_object_get(json_array_get(groups, fleet->costs[i].group), "costs"),
            cost_to_json(fleet, &fleet->costs[i]));
    for (size_t i = 0; i < fleet->study_count; i++)
        json_array_append_new(studies, study_to_json(fleet, i));
    for (size_t i = 0; i < fleet->unread_count; i++)
        json_array_append_new(
            unread, json_pack("{so ss so}", "file", json_text(fleet->unread[i].path), "kind",
                              fleet->unread[i].kind, "reason", json_text(fleet->unread[i].reason)));

    json_t *document =
        json_pack("{si so so so s[] s[] s[] so so so}", "format", JSON_OUTPUT_FORMAT, "summary",
                  json_text(summary), "groups", groups, "studies", studies, "hosts", "differing",
                  "no_result", "unread", unread, "not_counted", remarks_to_json(fleet->uncounted),
                  "warnings", remarks_to_json(fleet->warnings));
    json_object_set_new(document, "assessments", fleet_sums_json(fleet));
    json_object_set_new(document, "warning_codes", json_text_list(&fleet->warning_codes.codes));
    for (size_t i = 0; i < fleet->host_count; i++)
        add_host(document, &fleet->hosts[i]);
    printer_add_json(printer, document);
}
