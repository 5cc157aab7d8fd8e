
#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "machine/system.h"
#include "paste/readers.h"

/* Each failure may have read the whole text. */
#define MOST_FAILURES 24

static const struct {
    const char *own_key;
    const char *section;
    const char *key;
} checker_facts[] = {
    {"cpu", "cpu", "friendly_name"},
    {"microcode", "cpu_microcode", "installed_version"},
    {"kernel", "system", "kernel_release"},
    {"arch", "system", "kernel_arch"},
    {"boot_words", "system", "kernel_cmdline"},
    {"smt", "system", "smt_enabled"},
    {"cpus", "system", "cpu_count"},
};

static void read_checker_entry(struct gathering *gathering, const json_t *entry, bool saw_hardware)
{
    const char *cve = json_text_at(entry, "CVE", json_text_at(entry, "cve", ""));
    const char *info = json_text_at(entry, "INFOS", json_text_at(entry, "info", ""));
    const char *words = json_text_at(entry, "sysfs_message", "");
    const json_t *vulnerable =
        json_object_get(entry, "VULNERABLE") ?: json_object_get(entry, "vulnerable");
    const struct known_vulnerability *known = catalog_find_vulnerability(cve);
    enum state state = json_is_true(vulnerable) ? STATE_VULNERABLE : STATE_UNKNOWN;

    if (json_is_false(vulnerable))
        state = saw_hardware && json_is_false(json_object_get(entry, "cpu_affected"))
                    ? STATE_NOT_AFFECTED
                    : verdicts_state_of_ok(info);
    /* The older shape passes the kernel's words on as the reason. */
    if (known && (*words || (json_object_get(entry, "INFOS") && catalog_has_lead(info))))
        gathering_add_kernel_text(gathering, known->name, *words ? words : info, true);
    gathering_add_verdict(gathering, cve, state, info, false);
}

/* `facts` has the keys of machine_to_json. */
static void read_facts(struct gathering *gathering, const json_t *facts)
{
    struct machine *machine = gathering->machine;
    const char *line = json_text_at(facts, "boot_words", NULL);
    OWNED_MEMORY char *words = catalog_filter_boot_line(line ?: "");

    gathering_add_fact(gathering, "the CPU", &machine->cpu, json_text_at(facts, "cpu", ""));
    gathering_add_fact(gathering, "the microcode", &machine->microcode,
                       json_text_at(facts, "microcode", ""));
    gathering_add_fact(gathering, "the kernel", &machine->kernel,
                       json_text_at(facts, "kernel", ""));
    gathering_add_fact(gathering, "the architecture", &machine->arch,
                       json_text_at(facts, "arch", ""));
    gathering_add_fact(gathering, "the hypervisor", &machine->hypervisor,
                       json_text_at(facts, "hypervisor", ""));
    gathering_add_fact(gathering, "the boot line", &machine->boot_params, words);
    machine->boot_known |= line != NULL;
    machine_add_json_facts(machine, facts);
}

static void read_checker_report(struct gathering *gathering, const json_t *report)
{
    struct machine *machine = gathering->machine;
    const json_t *meta = json_object_get(report, "meta");
    const json_t *entries = json_object_get(report, "vulnerabilities");
    OWNED_JSON json_t *facts = json_object();

    for (size_t i = 0; i < COUNT(checker_facts); i++)
        json_object_set(facts, checker_facts[i].own_key,
                        json_object_get(json_object_get(report, checker_facts[i].section),
                                        checker_facts[i].key));
    read_facts(gathering, facts);
    machine->os = machine->os ?: os_named(json_text_at(meta, "os", ""))->id;
    if (json_is_true(json_object_get(meta, "mocked")))
        warnings_add(gathering->warnings, "mocked-checker",
                     "spectre-meltdown-checker ran with mocked values, so its verdicts "
                     "are not those of a real machine");
    for (size_t i = 0; i < json_array_size(entries) && !gathering->failed; i++)
        if (json_text_at(json_array_get(entries, i), "cve", NULL))
            read_checker_entry(gathering, json_array_get(entries, i),
                               !text_equal(json_text_at(meta, "mode", ""), "no-hw"));
}

static void read_own_entry(struct gathering *gathering, const char *key, const json_t *entry)
{
    OWNED_MEMORY char *name = text_printable(key);
    const char *raw = json_text_at(entry, "raw", "");
    int source = text_index(machine_source_names, json_text_at(entry, "source", "kernel"));
    struct vulnerability *one = machine_find(gathering->machine, name);

    if (source <= SOURCE_KERNEL) {
        gathering_add_kernel_text(gathering, name, raw, false);
        one = machine_find(gathering->machine, name);
    } else if (one && !text_equal(one->raw, raw)) {
        gathering_conflict(gathering, name, one->raw, raw);
    } else if (!one && catalog_vulnerability(name)) {
        one = machine_add_json_verdict(gathering->machine, name, entry, (enum state_source)source);
    }
    if (one && json_text_at(entry, "reason", NULL))
        memory_replace(&one->reason, text_printable(json_text_at(entry, "reason", "")));
}

static void read_hygiene(struct machine *machine, json_t *recorded)
{
    const char *key;
    json_t *check;

    json_object_foreach (recorded, key, check) {
        OWNED_MEMORY char *name = text_printable(key);
        json_t *copy = json_object();

        for (const char *const *part = LIST("value", "level", "note"); *part; part++) {
            OWNED_MEMORY char *text = text_printable(json_text_at(check, *part, ""));

            json_object_set_new(copy, *part, json_text(*text ? text : NULL));
        }
        machine->hygiene = machine->hygiene ?: json_object();
        json_object_set_new(machine->hygiene, name, copy);
    }
}

static void read_own(struct gathering *gathering, json_t *own)
{
    const char *key;
    json_t *entry;

    read_facts(gathering, own);
    read_hygiene(gathering->machine, json_object_get(own, "hygiene"));
    json_object_foreach (json_object_get(own, "vulnerabilities"), key, entry)
        if (!gathering->failed)
            read_own_entry(gathering, key, entry);
    json_object_foreach (json_object_get(own, "other_cves"), key, entry)
        gathering_add_verdict(gathering, key, machine_json_state(entry),
                              json_text_at(entry, "raw", ""), false);
}

/* Returns whether the value was of a known kind. lscpu's becomes its text form in `rest`. */
static bool read_value(struct gathering *gathering, json_t *value, struct buffer *rest)
{
    const char *field = json_text_at(value, "field", NULL);
    bool known = field != NULL;
    const char *key;
    json_t *child;

    if (json_object_get(value, "record") || json_is_integer(json_object_get(value, "format"))) {
        const char *basis = json_text_at(value, "basis", "");

        if (text_equal(basis, "guest") || text_equal(basis, "emulated"))
            warnings_add(gathering->warnings, "host-of-guests",
                         "this result was measured in guests, and the "
                         "state shown is their host's");
        if (json_object_get(value, "machine") || json_object_get(value, "format"))
            read_own(gathering, json_object_get(value, "machine") ?: value);
        return true;
    }
    if (json_object_get(value, "meta") &&
        json_is_array(json_object_get(value, "vulnerabilities"))) {
        read_checker_report(gathering, value);
        return true;
    }
    if ((json_text_at(value, "CVE", NULL) && json_object_get(value, "VULNERABLE")) ||
        (json_text_at(value, "cve", NULL) && json_object_get(value, "vulnerable"))) {
        read_checker_entry(gathering, value, true);
        return true;
    }
    if (field) {
        OWNED_MEMORY char *line = xformat("%s%s %s", field, strchr(field, ':') ? "" : ":",
                                          json_text_at(value, "data", ""));
        OWNED_MEMORY char *clean = rows_clean(line, strlen(line));

        buffer_format(rest, "\n%s\n", clean);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        known |= read_value(gathering, json_array_get(value, i), rest);
    json_object_foreach (value, key, child)
        known |= read_value(gathering, child, rest);
    return known;
}

/* With no margins, and no line ends inside a string that a mailer has wrapped. */
static char *unquote(const char *text)
{
    char *copy = xstrdup(text);
    bool in_string = false;

    for (char *at = copy; *at; at++) {
        if (at == copy || at[-1] == '\n' || text[at - copy - 1] == '\n')
            memset(at, ' ', rows_margin(at));
        if (*at == '\\' && at[1] && at[1] != '\n')
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (*at == '{' && at[1 + strspn(at + 1, " \n>#|")] == '"')
            in_string = false;
        else if (*at == '\n' && in_string)
            *at = ' ';
    }
    return copy;
}

static bool opens_known_document(const char *text)
{
    text += 1 + strspn(text + 1, " \n");
    for (const char *const *key = LIST("\"lscpu\"", "\"field\"", "\"NAME\"", "\"meta\"", "\"cve\"",
                                       "\"format\"", "\"record\"");
         *key; key++)
        if (text_after(text, *key))
            return true;
    return false;
}

char *documents_take(struct gathering *gathering, const char *text)
{
    /* It has the same length, so a place in one is a place in the other. */
    OWNED_MEMORY char *bare = unquote(text);
    size_t length = strlen(bare);
    struct buffer rest = {0};
    size_t copied = 0;
    size_t failures = 0;

    for (size_t at = 0; at < length && failures < MOST_FAILURES && !gathering->failed; at++) {
        if (bare[at] != '{' || bare[at + 1 + strspn(bare + at + 1, " \n")] != '"')
            continue;

        struct json_parsing parsing;
        OWNED_JSON json_t *value =
            json_parse(bare + at, length - at, JSON_DISABLE_EOF_CHECK, &parsing);
        if (parsing.is_too_large) {
            gathering->failed = !json_refuse_size(gathering->err);
            return buffer_take(&rest);
        }
        buffer_add(&rest, text + copied, at - copied);
        copied = at;
        if (value) {
            size_t end = at + (size_t)parsing.error.position;

            copied = read_value(gathering, value, &rest) ? end : at;
            at = end - 1;
        } else if (text_after(bare + at, "{\"record\"")) {
            /* A result's torn last line, which may quote a guest's states. */
            gathering->broken_json |= !gathering->machine->vulnerability_count;
            copied = at += strcspn(text + at, "\n");
            failures++;
        } else {
            gathering->broken_json |= opens_known_document(bare + at);
            failures++;
        }
    }
    buffer_add_text(&rest, text + copied);
    return buffer_take(&rest);
}
