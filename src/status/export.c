/* The formats that programs read. */
#include "catalog/vulnerabilities.h"
#include "render/format.h"
#include "render/prometheus.h"
#include "status/formats.h"

static void write_json(const void *subject, struct printer *printer)
{
    const struct audit *audit = subject;
    json_t *document = json_pack("{si}", "format", JSON_OUTPUT_FORMAT);
    SCOPED(strlist) remarks = {0};

    json_object_update_new(document, machine_to_json(&audit->machine));
    audit_list_remarks(&audit->machine, &remarks);
    json_object_set_new(document, "remarks", json_text_list(&remarks));
    if (audit->has_threat)
        json_object_set_new(document, "threat", threat_to_json(&audit->threat));
    if (audit->required.count)
        json_object_set_new(document, "require",
                            json_pack("{so sb so}", "names", json_text_list(&audit->required),
                                      "met", !audit->unmet.count, "unmet",
                                      json_text_list(&audit->unmet)));
    printer_add_json(printer, warnings_to_json(document, &audit->warnings));
}

static void add_csv_row(struct buffer *out, const char *const *cells)
{
    csv_add_texts(out, cells);
    csv_end_row(out);
}

static void write_csv(const void *subject, struct printer *printer)
{
    const struct audit *audit = subject;
    struct buffer *out = printer->text;
    const struct machine *machine = &audit->machine;
    const struct vulnerability *one;

    add_csv_row(out,
                LIST("vulnerability", "state", "partial", "mechanisms", "conditional_mechanisms",
                     "cves", "source", "raw", "reason", "threat_gap"));
    for (size_t i = 0; (one = machine_entry(machine, i)); i++) {
        const struct known_vulnerability *known = catalog_vulnerability(one->name);
        bool is_cve = i >= machine->vulnerability_count;
        SCOPED(strlist) numbers = {0};

        strlist_add_all(&numbers, is_cve ? LIST(one->name) : known ? known->cves : NULL);

        OWNED_MEMORY char *partial = strlist_join(&one->meaning.exposures, "; ");
        OWNED_MEMORY char *always = strlist_join(&one->meaning.always, " ");
        OWNED_MEMORY char *conditional = strlist_join(&one->meaning.conditional, " ");
        OWNED_MEMORY char *cves = strlist_join(&numbers, " ");
        const char *gap = strlist_has(&audit->threat.gaps, one->name) ? "yes" : "no";
        add_csv_row(out, LIST(one->name, catalog_state_names[one->state], partial, always,
                              conditional, cves, machine_source_names[one->source], one->raw,
                              one->reason ?: "", audit->has_threat && !is_cve ? gap : ""));
    }
}

static void add_states(const struct machine *machine, struct buffer *out)
{
    const struct vulnerability *one;

    prometheus_add_family(out, "vulnerability_state",
                          "1 for the state that each vulnerability is in.");
    for (size_t i = 0; (one = machine_entry(machine, i)); i++)
        prometheus_add_sample(out, "vulnerability_state",
                              LIST("vulnerability", one->name, "state",
                                   catalog_state_names[one->state], "raw", one->raw),
                              true);
    prometheus_add_family(out, "vulnerability_partial",
                          "1 where a mitigation leaves something open.");
    for (size_t i = 0; (one = machine_entry(machine, i)); i++)
        if (vulnerability_is_partial(one))
            prometheus_add_sample(out, "vulnerability_partial", LIST("vulnerability", one->name),
                                  true);
}

static void write_prometheus(const void *subject, struct printer *printer)
{
    const struct audit *audit = subject;
    struct buffer *out = printer->text;
    const struct machine *machine = &audit->machine;
    OWNED_MEMORY char *required = strlist_join(&audit->required, ",");

    prometheus_add_family(out, "machine_info", "The CPU and the kernel.");
    prometheus_add_sample(out, "machine_info",
                          LIST("cpu", machine->cpu, "microcode", machine->microcode, "kernel",
                               machine->kernel, "boot_words", machine->boot_params),
                          true);
    add_states(machine, out);
    prometheus_add_family(out, "mechanism_active", "1 for each mechanism that is known to run.");
    for (const char *const *name = strlist_view(&machine->mechanisms); *name; name++)
        prometheus_add_sample(out, "mechanism_active", LIST("mechanism", *name, "scope", "all"),
                              true);
    for (const char *const *name = strlist_view(&machine->conditional_mechanisms); *name; name++)
        prometheus_add_sample(out, "mechanism_active",
                              LIST("mechanism", *name, "scope", "conditional"), true);
    if (audit->has_threat)
        prometheus_add_family(out, "threat_gap",
                              "1 for each gap along a vector of the deployment.");
    for (size_t i = 0; i < audit->threat.gaps.count; i++)
        prometheus_add_sample(out, "threat_gap",
                              LIST("threat", audit->threat.deployment.name, "vulnerability",
                                   audit->threat.gaps.items[i]),
                              true);
    if (*required) {
        prometheus_add_family(out, "requirement_met",
                              "1 unless a required vulnerability is vulnerable or unknown.");
        prometheus_add_sample(out, "requirement_met", LIST("require", required),
                              !audit->unmet.count);
    }
}

struct view status_view(const struct audit *audit)
{
    return (struct view){
        "status", audit, status_describe, {write_json, write_csv, write_prometheus}};
}
