/* What the catalog knows of a vulnerability or a mitigation, and its state on a machine. */
#include "status/formats.h"

#include "base/text.h"
#include "catalog/vulnerabilities.h"

/* The keys that the text shows, in its order. */
static const struct {
    const char *key;
    const char *title;
} parts[] = {
    {"summary", "what it is"},          {"cves", "CVEs"},
    {"serves", "protects against"},     {"risk", "if not mitigated"},
    {"vectors", "attack vectors"},      {"here", "on this machine"},
    {"pays", "what it slows"},          {"boot_x86", "x86 parameters"},
    {"boot_arm64", "arm64 parameters"}, {"boot_other", "other CPUs"},
    {"run_time", "at run time"},        {"takes_along", "side effects"},
    {"cheaper", "to reduce the cost"},  {"docs", "kernel docs"},
};

static json_t *list_of(const char *const *texts)
{
    SCOPED(strlist) list = {0};

    strlist_add_all(&list, texts);
    return json_text_list(&list);
}

static json_t *describe(const char *kind, const char *name, const char *summary,
                        const char *vulnerability, unsigned vectors,
                        const struct switches *switches)
{
    OWNED_MEMORY char *risk =
        vulnerability ? catalog_describe_risk(LIST(vulnerability), vectors) : NULL;
    SCOPED(strlist) names = {0};

    catalog_vector_names(vectors, &names);
    return json_pack("{ss ss ss ss? so ss? ss? ss? ss? ss?}", "kind", kind, "name", name, "summary",
                     summary, "risk", risk, "vectors", json_text_list(&names), "boot_x86",
                     switches->x86, "boot_arm64", switches->arm64, "boot_other", switches->other,
                     "run_time", switches->run_time, "takes_along", switches->takes_along);
}

static const char *activity(const struct mechanism *mechanism, const struct machine *machine)
{
    if (mechanism == &catalog_smt)
        return machine->smt ? "SMT is on" : "no SMT is in use";
    if (machine_runs(machine, mechanism->name))
        return "running";
    if (machine_hides(machine, mechanism->name))
        return "unknown: the kernel's text for spectre_v2 does not mention it";
    return strlist_has(&machine->conditional_mechanisms, mechanism->name)
               ? "only for processes that opt in, or for virtual machines hosted here"
               : "not reported as running";
}

static json_t *explain_mechanism(const struct mechanism *mechanism, const struct machine *machine)
{
    json_t *object = describe("mechanism", mechanism->name, mechanism->summary,
                              mechanism->serves ? mechanism->serves[0] : NULL, mechanism->vectors,
                              &mechanism->switches);

    json_object_update_new(object, json_pack("{so ss ss? ss}", "serves", list_of(mechanism->serves),
                                             "pays", mechanism->pays, "cheaper", mechanism->cheaper,
                                             "here", activity(mechanism, machine)));
    return object;
}

/* `named` is NULL unless the question was about one field of the file. */
static char *describe_state(const struct vulnerability *one, const struct named_subissue *named)
{
    if (!one)
        return xstrdup("unknown (the kernel does not list it)");

    const char *text = one->reason ?: one->raw;
    if (named)
        return xformat("%s for %s (%s)",
                       catalog_state_names[vulnerability_subissue_state(one, named->subissue)],
                       named->name, text);
    return xformat("%s (%s)%s%s", vulnerability_state_text(one), text,
                   one->meaning.remark ? ": " : "", one->meaning.remark ?: "");
}

static json_t *explain_vulnerability(const struct known_vulnerability *known,
                                     const struct named_subissue *named,
                                     const struct machine *machine)
{
    const struct vulnerability *one = machine_find(machine, known->name);
    json_t *object = describe("vulnerability", known->name, known->summary, known->name,
                              known->vectors, &known->switches);
    json_t *mechanisms = json_array();
    OWNED_MEMORY char *docs = known->docs ? xformat("Documentation/%s", known->docs) : NULL;
    OWNED_MEMORY char *here = describe_state(one, named);

    for (size_t i = 0; i < catalog_mechanism_count; i++)
        if (text_index(catalog_mechanisms[i].serves, known->name) >= 0)
            json_array_append_new(mechanisms, explain_mechanism(&catalog_mechanisms[i], machine));
    json_object_update_new(object, json_pack("{ss so so ss? so}", "title", known->title, "cves",
                                             list_of(known->cves), "here", json_text(here), "docs",
                                             docs, "mechanisms", mechanisms));
    return object;
}

static void refuse(const char *name, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; i < catalog_vulnerability_count; i++)
        strlist_add(&names, catalog_vulnerabilities[i].name);
    for (size_t i = 0; i < catalog_mechanism_count; i++)
        strlist_add(&names, catalog_mechanisms[i].name);

    OWNED_MEMORY char *all = strlist_join(&names, " ");
    error_hint(err, "give a CVE number, or one of: %s", all);
    error_suggest(err, strlist_view(&names), name);
    if (*name)
        error_set(err, ERROR_USAGE,
                  "'%s' is not a vulnerability, CVE or mitigation that spectax knows", name);
    else
        error_set(err, ERROR_USAGE, "explain needs the name of a vulnerability, CVE or mitigation");
}

json_t *explain_to_json(const char *name, const struct machine *machine, struct error *err)
{
    const struct known_vulnerability *known =
        catalog_find_vulnerability(name) ?: catalog_find_unreported(name);
    const struct mechanism *mechanism = catalog_find_mechanism(name);

    if (!known && !mechanism) {
        refuse(name, err);
        return NULL;
    }

    json_t *document = json_pack("{si}", "format", JSON_OUTPUT_FORMAT);
    json_object_update_new(
        document, known ? explain_vulnerability(known, catalog_find_subissue(name), machine)
                        : explain_mechanism(mechanism, machine));
    return document;
}

static void add_row(struct table *table, const char *title, char *text)
{
    table_add(table, TONE_FAINT, title);
    table_adopt(table, TONE_PLAIN, text);
}

void explain_to_text(const json_t *explanation, const struct style *style, struct buffer *out)
{
    const json_t *mechanisms = json_object_get(explanation, "mechanisms");
    SCOPED(table) table = {0};

    table_add_column(&table, json_text_at(explanation, "name", ""), COLUMN_LEFT);
    table_add_column(&table, json_text_at(explanation, "title", "mitigation"), COLUMN_LEFT);
    for (size_t i = 0; i < COUNT(parts); i++) {
        const json_t *value = json_object_get(explanation, parts[i].key);
        SCOPED(strlist) texts = {0};

        if (json_is_string(value))
            strlist_add(&texts, json_string_value(value));
        json_to_bytes_list(value, &texts);
        if (texts.count)
            add_row(&table, parts[i].title, strlist_join(&texts, ", "));
    }
    for (size_t i = 0; i < json_array_size(mechanisms); i++) {
        const json_t *one = json_array_get(mechanisms, i);
        const char *cheaper = json_text_at(one, "cheaper", "");

        add_row(&table, i ? "" : "mitigations",
                xformat("%s: %s. It slows %s.%s%s%s", json_text_at(one, "name", ""),
                        json_text_at(one, "summary", ""), json_text_at(one, "pays", ""),
                        *cheaper ? " To reduce the cost: " : "", cheaper, *cheaper ? "." : ""));
    }
    table_render(&table, style, out);
}
