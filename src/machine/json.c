/* A machine as JSON, and back. */
#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "machine/inference.h"
#include "machine/system.h"

/* No kernel comes near it, and it keeps a hostile file cheap. */
#define MOST_VULNERABILITIES 256

static json_t *known(const char *text)
{
    return json_text(*text ? text : NULL);
}

static json_t *answer(bool is_known, bool value)
{
    return is_known ? json_boolean(value) : json_null();
}

static json_t *vulnerability_to_json(const struct vulnerability *one)
{
    json_t *object = json_pack(
        "{ss so so ss so}", "state", catalog_state_names[one->state], "raw", json_text(one->raw),
        "partial", json_text_list(&one->meaning.exposures), "source",
        machine_source_names[one->source], "mechanisms", json_text_list(&one->meaning.always));

    if (one->reason)
        json_object_set_new(object, "reason", json_text(one->reason));
    if (one->meaning.unrecognised.count)
        json_object_set_new(object, "unrecognised", json_text_list(&one->meaning.unrecognised));
    return object;
}

static json_t *other_cves_to_json(const struct machine *machine)
{
    json_t *object = json_object();

    for (size_t i = 0; i < machine->other_cve_count; i++) {
        const struct vulnerability *one = &machine->other_cves[i];

        json_object_set_new(object, one->name,
                            json_pack("{ss so}", "state", catalog_state_names[one->state], "raw",
                                      json_text(one->raw)));
    }
    return object;
}

static json_t *features_to_json(const struct machine *machine)
{
    json_t *features = json_object();

    for (unsigned bit = 0; machine_feature_names[bit]; bit++)
        if ((machine->features_present | machine->features_absent) & 1U << bit)
            json_object_set_new(features, machine_feature_names[bit],
                                json_boolean(machine->features_present & 1U << bit));
    return features;
}

json_t *machine_to_json(const struct machine *machine)
{
    json_t *vulnerabilities = json_object();
    json_t *object = json_object();
    SCOPED(strlist) turned_off = {0};

    for (size_t i = 0; i < machine->vulnerability_count; i++)
        json_object_set_new(vulnerabilities, machine->vulnerabilities[i].name,
                            vulnerability_to_json(&machine->vulnerabilities[i]));
    catalog_boot_turns_off(machine->boot_params, machine_accumulates_params(machine), PHRASING_JSON,
                           &turned_off);

    json_object_set_new(object, "cpu", known(machine->cpu));
    json_object_set_new(object, "microcode", known(machine->microcode));
    json_object_set_new(object, "cpus",
                        machine->cpu_count ? json_count(machine->cpu_count) : json_null());
    json_object_set_new(object, "smt", answer(machine->smt_known, machine->smt));
    json_object_set_new(object, "pcid", answer(machine->pcid_known, machine->pcid));
    json_object_set_new(object, "cpu_features", features_to_json(machine));
    json_object_set_new(object, "virtual", answer(machine->virtual_known, machine->virtual));
    json_object_set_new(object, "hypervisor", known(machine->hypervisor));
    json_object_set_new(object, "arch", known(machine->arch));
    if (machine->stand_in)
        json_object_set_new(object, "basis", json_string(BASIS_STAND_IN));
    json_object_set_new(object, "os", json_string(machine_os(machine)->name));
    json_object_set_new(object, "kernel", known(machine->kernel));
    json_object_set_new(object, "boot_words",
                        json_text(machine->boot_known ? machine->boot_params : NULL));
    json_object_set_new(object, "boot_turns_off", json_text_list(&turned_off));
    json_object_set_new(object, "vulnerabilities", vulnerabilities);
    json_object_set_new(object, "mechanisms", json_text_list(&machine->mechanisms));
    json_object_set_new(object, "conditional_mechanisms",
                        json_text_list(&machine->conditional_mechanisms));
    if (machine->other_cve_count)
        json_object_set_new(object, "other_cves", other_cves_to_json(machine));
    if (machine->differences.count)
        json_object_set_new(object, "differences", json_text_list(&machine->differences));
    if (machine->hygiene)
        json_object_set(object, "hygiene", machine->hygiene);
    return object;
}

static void read_answer(const json_t *object, const char *key, bool *is_known, bool *value)
{
    if (json_is_boolean(json_object_get(object, key))) {
        *is_known = true;
        *value = json_is_true(json_object_get(object, key));
    }
}

static void read_mechanisms(const json_t *array, struct strlist *names)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (catalog_mechanism(json_string_value(json_array_get(array, i)) ?: ""))
            strlist_add_once(names, json_string_value(json_array_get(array, i)));
}

bool machine_json_is_stand_in(const json_t *object)
{
    return text_equal(json_text_at(object, "basis", ""), BASIS_STAND_IN);
}

const char *machine_json_basis(const json_t *object, const char *basis)
{
    const char *hypervisor = json_text_at(object, "hypervisor", "");

    return text_equal(hypervisor, HYPERVISOR_EMULATOR) ? "emulated" : basis;
}

void machine_add_json_facts(struct machine *machine, const json_t *object)
{
    const json_t *features = json_object_get(object, "cpu_features");
    size_t cpus;

    if (json_index_at(object, "cpus", 1 << 20, &cpus))
        machine->cpu_count = cpus;
    read_answer(object, "smt", &machine->smt_known, &machine->smt);
    read_answer(object, "pcid", &machine->pcid_known, &machine->pcid);
    read_answer(object, "virtual", &machine->virtual_known, &machine->virtual);
    machine->stand_in |= machine_json_is_stand_in(object);
    machine->os = os_named(json_text_at(object, "os", machine_os(machine)->name))->id;
    for (unsigned bit = 0; machine_feature_names[bit]; bit++) {
        const json_t *value = json_object_get(features, machine_feature_names[bit]);

        machine->features_present |= json_is_true(value) ? 1U << bit : 0;
        machine->features_absent |= json_is_false(value) ? 1U << bit : 0;
    }
    read_mechanisms(json_object_get(object, "mechanisms"), &machine->mechanisms);
    read_mechanisms(json_object_get(object, "conditional_mechanisms"),
                    &machine->conditional_mechanisms);
}

enum state machine_json_state(const json_t *entry)
{
    int state = text_index(catalog_state_names, json_text_at(entry, "state", ""));

    return state < 0 ? STATE_UNKNOWN : (enum state)state;
}

struct vulnerability *machine_add_json_verdict(struct machine *machine, const char *name,
                                               const json_t *entry, enum state_source source)
{
    struct vulnerability *one = machine_add(machine, name, json_text_at(entry, "raw", ""), source);

    one->state = machine_json_state(entry);
    read_mechanisms(json_object_get(entry, "mechanisms"), &one->meaning.always);
    return one;
}

static void read_vulnerability(struct machine *machine, const char *name, const json_t *entry)
{
    int source = text_index(machine_source_names, json_text_at(entry, "source", "kernel"));
    const char *raw = json_string_value(entry) ?: json_text_at(entry, "raw", "");
    struct vulnerability *one =
        source > SOURCE_KERNEL
            ? machine_add_json_verdict(machine, name, entry, (enum state_source)source)
            : machine_add(machine, name, raw, SOURCE_KERNEL);

    if (json_text_at(entry, "reason", NULL))
        one->reason = text_printable(json_text_at(entry, "reason", ""));
}

void machine_from_json(const json_t *object, struct machine *machine)
{
    const char *line = json_text_at(object, "boot_words", NULL);
    const char *name;
    json_t *entry;

    *machine = (struct machine){
        .cpu = text_printable(json_text_at(object, "cpu", "")),
        .microcode = text_printable(json_text_at(object, "microcode", "")),
        .kernel = text_printable(json_text_at(object, "kernel", "")),
        .arch = text_printable(json_text_at(object, "arch", "")),
        .hypervisor = text_printable(json_text_at(object, "hypervisor", "")),
        .boot_params = catalog_filter_boot_line(line ?: ""),
        .boot_known = line != NULL,
    };
    machine_add_json_facts(machine, object);
    json_object_foreach (json_object_get(object, "vulnerabilities"), name, entry)
        if (machine->vulnerability_count < MOST_VULNERABILITIES)
            read_vulnerability(machine, name, entry);
    machine_settle(machine);
}
