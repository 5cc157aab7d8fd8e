#include "estimate/observations.h"

#include <stdlib.h>

#include "base/text.h"
#include "machine/machine.h"

const char *observations_cost_basis(const struct observations *observations)
{
    return machine_json_basis(observations->machine, observations->basis);
}

json_t *observations_to_json(const struct observations *observations)
{
    json_t *parts = json_array();

    for (size_t i = 0; i < observations->part_count; i++) {
        const struct observed_part *part = &observations->parts[i];
        json_t *object = part->params ? json_pack("{sO}", "params", part->params)
                                      : json_pack("{so ss}", "name", json_text(part->name), "kind",
                                                  service_kind_names[part->kind]);

        json_object_set_new(object, "activity", activity_to_json(&part->activity));
        json_array_append_new(parts, object);
    }
    return json_pack("{so ss sO? so so}", "workload", json_text(observations->workload), "basis",
                     observations->basis, "primitives", observations->primitives, "activity",
                     activity_to_json(&observations->whole), "parts", parts);
}

bool observations_from_record(const json_t *record, struct observations *observations)
{
    static const char *const bases[] = {"measured", "guest", "emulated", NULL};
    const json_t *object = json_object_get(record, "observations");
    int basis = text_index(bases, json_text_at(object, "basis", ""));
    size_t index;
    json_t *item;

    if (basis < 0)
        return false;
    *observations = (struct observations){
        .subject = text_printable(json_text_at(record, "subject", "")),
        .workload = text_printable(json_text_at(object, "workload", "")),
        .basis = bases[basis],
        .machine = json_incref(json_object_get(record, "machine")),
        .primitives = json_deep_copy(json_object_get(object, "primitives")),
        .whole = activity_from_json(json_object_get(object, "activity")),
    };
    json_array_foreach (json_object_get(object, "parts"), index, item) {
        struct observed_part *part = APPEND(observations->parts, observations->part_count);
        json_t *params = json_object_get(item, "params");
        int kind = text_index(service_kind_names, json_text_at(item, "kind", ""));

        if (json_is_object(params))
            part->params = json_incref(params);
        else
            part->name = text_printable(json_text_at(item, "name", ""));
        part->kind = kind < 0 ? SERVICE_PROGRAM : (enum service_kind)kind;
        part->activity = activity_from_json(json_object_get(item, "activity"));
    }
    return true;
}

void observations_clear(struct observations *observations)
{
    for (size_t i = 0; i < observations->part_count; i++) {
        json_decref(observations->parts[i].params);
        free(observations->parts[i].name);
        activity_clear(&observations->parts[i].activity);
    }
    free(observations->parts);
    free(observations->subject);
    free(observations->workload);
    json_decref(observations->machine);
    json_decref(observations->primitives);
    activity_clear(&observations->whole);
    *observations = (struct observations){0};
}
