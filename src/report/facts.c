/* Nested JSON as a flat object of texts, which can be listed and compared. */
#include "report/change.h"

static void add_value(struct buffer *text, const json_t *value)
{
    if (json_is_string(value)) {
        buffer_add_text(text, json_string_value(value));
    } else if (json_is_boolean(value)) {
        buffer_add_text(text, json_is_true(value) ? "yes" : "no");
    } else if (json_is_number(value)) {
        buffer_format(text, "%.15g", json_number_value(value));
    } else {
        for (size_t i = 0; i < json_array_size(value); i++) {
            buffer_separate(text, ", ");
            add_value(text, json_array_get(value, i));
        }
    }
}

static void add_facts(json_t *facts, const char *path, const json_t *value)
{
    SCOPED(buffer) text = {0};
    const char *key;
    json_t *member;

    json_object_foreach ((json_t *)value, key, member) {
        OWNED_MEMORY char *longer = xformat("%s%s%s", path, *path ? " " : "", key);

        add_facts(facts, longer, member);
    }
    add_value(&text, value);
    if (text.length)
        json_object_set_new(facts, path, json_text(text.data));
}

json_t *facts_flatten(const json_t *object)
{
    json_t *facts = json_object();

    add_facts(facts, "", object);
    return facts;
}

void facts_keep_shared(json_t *facts, const json_t *other)
{
    const char *key;
    json_t *value;
    void *next;

    json_object_foreach_safe(facts, next, key, value)
    {
        if (!json_equal(value, json_object_get(other, key)))
            json_object_del(facts, key);
    }
}

json_t *facts_differences(json_t *before, json_t *after)
{
    OWNED_JSON json_t *either = json_copy(before);
    json_t *differences = json_array();
    const char *name;
    json_t *value;

    json_object_update_missing(either, after);
    /* These two differ between any two results. */
    json_object_del(either, "load");
    json_object_del(either, "steal");
    json_object_foreach (either, name, value) {
        json_t *old = json_object_get(before, name);
        json_t *new = json_object_get(after, name);

        if (!json_equal(old, new))
            json_array_append_new(
                differences, json_pack("{ss sO? sO?}", "name", name, "before", old, "after", new));
    }
    return differences;
}

json_t *facts_of_machine(const json_t *machine)
{
    static const char *const titles[][2] = {
        {"cpu", "CPU"},
        {"microcode", "microcode"},
        {"cpus", "CPUs"},
        {"smt", "SMT"},
        {"pcid", "PCID"},
        {"hypervisor", "hypervisor"},
        {"arch", "architecture"},
        {"os", "system"},
        {"kernel", "kernel"},
        {"boot_words", "boot words"},
        {"mechanisms", "mechanisms"},
        {"conditional_mechanisms", "on request"},
    };
    json_t *facts = json_object();
    const char *key;
    json_t *member;

    for (size_t i = 0; i < COUNT(titles); i++)
        add_facts(facts, titles[i][1], json_object_get(machine, titles[i][0]));
    json_object_foreach (json_object_get(machine, "hygiene"), key, member)
        add_facts(facts, key, json_object_get(member, "value"));
    json_object_foreach (json_object_get(machine, "vulnerabilities"), key, member)
        add_facts(facts, key, json_object_get(member, "raw"));
    return facts;
}
