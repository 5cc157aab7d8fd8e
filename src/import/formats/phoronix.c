/* The Phoronix Test Suite's composite.xml: systems, and results with an entry for each system. */
#include <math.h>

#include "base/text.h"
#include "import/format.h"
#include "import/measurement.h"
#include "import/xml.h"
#include "paste/paste.h"
#include "reader/records.h"
#include "reader/unit.h"

#define MOST_SYSTEMS 1000

struct suite {
    struct dataset *dataset;
    size_t axis;      /* of the systems, or NOT_FOUND */
    json_t *machines; /* for each system's name, its number in the dataset */
    json_t *systems;  /* the names of those that have entries */
    json_t *names;    /* how many results have each short name */
};

static bool recognises(const struct import_input *input)
{
    const char *start = records_skip_fence(input->text);

    return *start == '<' && (text_after(start, "<?xml") || strstr(start, "<PhoronixTestSuite"));
}

/* The value in a list such as "OS: Debian 12, Kernel: 6.1.0 (x86_64), Compiler: GCC 12". */
static void add_component(struct buffer *notes, const char *list, const char *name, const char *key)
{
    const char *value = text_after(strstr(list, name) ?: "", name);

    if (value)
        buffer_format(notes, "%s: %.*s\n", key, (int)strcspn(value, ",@("), value);
}

static bool set_system(const struct suite *suite, const char *name, struct error *err)
{
    return suite->axis == NOT_FOUND || dataset_set_level(suite->dataset, suite->axis, name, err);
}

static void add_machine(struct suite *suite, const struct xml *system)
{
    const char *details = xml_text(system, "JSON");
    OWNED_JSON json_t *json = json_parse(details, strlen(details), 0, &(struct json_parsing){0});
    const char *security = json_text_at(json, "security", "");
    const char *name = xml_text(system, "Identifier");
    SCOPED(buffer) notes = {0};
    SCOPED(buffer) facts = {0};
    SCOPED(machine) machine = {0};
    SCOPED(warnings) warnings = {0};
    struct error err = {0};

    if (!*security)
        return;
    buffer_format(&notes, "Security Notes: %s\n", security);
    if (notes.length > PASTE_LIMIT ||
        !paste_read(notes.data, notes.length, &machine, &warnings, &err)) {
        dataset_leave_out(suite->dataset, "state-unknown",
                          "the security notes of '%s', which spectax cannot read", name);
        return;
    }
    add_component(&facts, xml_text(system, "Hardware"), "Processor: ", "cpu");
    add_component(&facts, xml_text(system, "Software"), "Kernel: ", "kernel");
    memory_replace(&machine.cpu, text_field(buffer_text(&facts), "cpu") ?: xstrdup(""));
    memory_replace(&machine.kernel, text_field(buffer_text(&facts), "kernel") ?: xstrdup(""));
    memory_replace(&machine.microcode, text_printable(json_text_at(json, "cpu-microcode", "")));
    json_array_append_new(suite->dataset->machines, machine_to_json(&machine));
    json_object_set_new(suite->machines, name,
                        json_count(json_array_size(suite->dataset->machines)));
}

/* Why it is no benchmark, or NULL. */
static const char *find_objection(const struct xml *result)
{
    if (*xml_text(result, "Parent") ||
        (xml_child(result, "Identifier") && !*xml_text(result, "Identifier")))
        return "it is a sensor's reading, or is derived from other results";
    if (text_index(LIST("", "BAR_GRAPH"), xml_text(result, "DisplayFormat")) < 0)
        return "it is not one number for each run";
    if (text_index(LIST("HIB", "LIB"), xml_text(result, "Proportion")) < 0)
        return "it does not say whether more is better";
    return NULL;
}

/* One run of a test can give several results, which differ only in their scale. */
static char *short_name(const struct xml *result)
{
    const char *scale = xml_text(result, "Scale");
    const char *version = xml_text(result, "AppVersion");
    const char *description = xml_text(result, "Description");
    struct buffer name = {0};

    buffer_format(&name, "%s%s%s%s%s",
                  *xml_text(result, "Title") ? xml_text(result, "Title")
                                             : xml_text(result, "Identifier"),
                  *version ? " " : "", version, *description ? ": " : "", description);
    if (*scale && isnan(unit_factor(scale, "s")))
        buffer_format(&name, " (%s)", scale);
    return buffer_take(&name);
}

/* The runs, or the value alone if it has none or is not a summary of them. */
static bool list_values(const struct xml *entry, struct strlist *texts, bool *is_unexplained)
{
    struct number value;
    struct number run;
    bool has_lower = false;
    bool has_higher = false;

    if (!number_parse_marked(xml_text(entry, "Value"), MARK_POINT, &value) || value.value <= 0)
        return false;
    strlist_split(texts, xml_text(entry, "RawString"), ": \n");
    for (size_t i = 0; i < texts->count; i++) {
        if (!number_parse_marked(texts->items[i], MARK_POINT, &run) || run.value <= 0) {
            has_lower = false;
            break;
        }
        has_lower |= run.value <= value.value + value.step + run.step;
        has_higher |= run.value >= value.value - value.step - run.step;
    }
    *is_unexplained = texts->count && !(has_lower && has_higher);
    if (*is_unexplained)
        strlist_clear(texts);
    if (!texts->count)
        strlist_add(texts, xml_text(entry, "Value"));
    return true;
}

static bool add_entry(struct suite *suite, const struct xml *entry, const char *name,
                      struct measurement value, struct error *err)
{
    struct dataset *dataset = suite->dataset;
    const char *system = xml_text(entry, "Identifier");
    SCOPED(strlist) texts = {0};
    bool is_unexplained;

    if (!list_values(entry, &texts, &is_unexplained)) {
        dataset_leave_out(dataset, "failed-runs", "%s on '%s', which has no result", name, system);
        return true;
    }
    if (is_unexplained)
        dataset_leave_out(dataset, "not-samples",
                          "the runs of %s on '%s', which do not fit its value", name, system);
    if (!dataset_set_benchmark(dataset, name, err) || !set_system(suite, system, err))
        return false;
    dataset->next.machine = (uint32_t)json_integer_value(json_object_get(suite->machines, system));
    for (size_t i = 0; i < texts.count; i++)
        if (!number_parse_marked(texts.items[i], MARK_POINT, &value.number) ||
            !measurement_add(dataset, value, err))
            return false;
    return true;
}

static bool add_result(struct suite *suite, const struct xml *result, struct error *err)
{
    OWNED_MEMORY char *name = short_name(result);
    const char *objection = find_objection(result);
    struct measurement scale = {
        .unit = xml_text(result, "Scale"),
        .better = text_equal(xml_text(result, "Proportion"), "HIB") ? BETTER_HIGHER : BETTER_LOWER,
    };

    if (objection) {
        dataset_leave_out(suite->dataset, "not-samples", "%s, because %s", name, objection);
        return true;
    }
    if (json_integer_value(json_object_get(suite->names, name)) > 1)
        memory_replace(&name, xformat("%s [%s %s]", name, xml_text(result, "Identifier"),
                                      xml_text(result, "Arguments")));
    dataset_note_condition(suite->dataset, name, "the test profile",
                           xml_text(result, "Identifier"));
    for (const struct xml *entry = xml_child(xml_child(result, "Data"), "Entry"); entry;
         entry = xml_find(entry->next, "Entry"))
        if (!add_entry(suite, entry, name, scale, err))
            return fail_within(err, "%.200s", name);
    return true;
}

static void survey_results(struct suite *suite, const struct xml *root)
{
    for (const struct xml *result = xml_child(root, "Result"); result;
         result = xml_find(result->next, "Result")) {
        OWNED_MEMORY char *name = short_name(result);
        json_int_t count = json_integer_value(json_object_get(suite->names, name));

        if (find_objection(result))
            continue;
        json_object_set_new(suite->names, name, json_integer(count + 1));
        for (const struct xml *entry = xml_child(xml_child(result, "Data"), "Entry"); entry;
             entry = xml_find(entry->next, "Entry"))
            json_object_set_new(suite->systems, xml_text(entry, "Identifier"), json_true());
    }
}

/* The file's first system is the baseline, even if the first test failed on it. */
static bool add_systems(struct suite *suite, const struct xml *root, struct error *err)
{
    struct dataset *dataset = suite->dataset;
    size_t count = 0;
    const char *name;
    json_t *unused;

    /* A label tells what is compared, unless there are several systems besides. */
    if (json_object_size(suite->systems) > 1 || !dataset->is_labelled) {
        if (!dataset_claim_axis(dataset, "system", &suite->axis, err))
            return false;
        dataset->axes[suite->axis].names_levels = true;
        dataset->axes[suite->axis].is_guessed = true;
    }
    for (const struct xml *system = xml_child(root, "System"); system;
         system = xml_find(system->next, "System")) {
        name = xml_text(system, "Identifier");
        if (++count > MOST_SYSTEMS)
            return fail(err, ERROR_USAGE, "the file has more systems than the limit of 1,000");
        if (!json_object_get(suite->systems, name))
            continue;
        if (!set_system(suite, name, err))
            return false;
        add_machine(suite, system);
    }
    json_object_foreach (suite->systems, name, unused)
        if (!set_system(suite, name, err))
            return false;
    return true;
}

static bool read_suite(struct dataset *dataset, const struct import_input *input, struct error *err)
{
    OWNED_MEMORY char *text = xstrdup(records_skip_fence(input->text));
    OWNED_JSON json_t *machines = json_object();
    OWNED_JSON json_t *names = json_object();
    OWNED_JSON json_t *systems = json_object();
    struct suite suite = {dataset, NOT_FOUND, machines, systems, names};

    for (size_t length = strlen(text); length && strchr("` \t\n\x1a", text[length - 1]); length--)
        text[length - 1] = '\0';

    OWNED(xml) *root = xml_parse(text, err);
    if (!root)
        return false;
    if (!text_equal(root->name, "PhoronixTestSuite") || !xml_child(root, "Result")) {
        error_hint(err, "its results are in ~/.phoronix-test-suite/test-results/*/composite.xml");
        return fail(err, ERROR_USAGE, "this XML is not a result of the Phoronix Test Suite");
    }
    survey_results(&suite, root);
    if (!add_systems(&suite, root, err))
        return false;
    for (const struct xml *result = xml_child(root, "Result"); result;
         result = xml_find(result->next, "Result"))
        if (!add_result(&suite, result, err))
            return false;
    return true;
}

const struct import_format phoronix_import = {
    .recognises = recognises, .read = read_suite, .title = "the Phoronix Test Suite's XML"};
