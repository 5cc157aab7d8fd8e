#include "fleet/state.h"

#include "base/text.h"

#define NOT_LISTED "not listed"

static json_t *printable_at(const json_t *object, const char *key)
{
    OWNED_MEMORY char *text = text_printable(json_text_at(object, key, ""));

    return json_text(*text ? text : NULL);
}

static void add_mechanisms(json_t *state, const json_t *document)
{
    const json_t *listed = json_object_get(document, "mechanisms");
    SCOPED(strlist) names = {0};

    if (!listed || !json_to_bytes_list(listed, &names))
        return;
    strlist_sort(&names);

    OWNED_MEMORY char *text = strlist_join(&names, ", ");
    json_object_set_new(state, "mechanisms", json_text(*text ? text : "none"));
}

static json_t *state_of(const json_t *document)
{
    const json_t *smt = json_object_get(document, "smt");
    json_t *state = json_object();
    const char *name;
    json_t *one;

    json_object_foreach (json_object_get(document, "vulnerabilities"), name, one) {
        const char *raw = json_text_at(one, "raw", "");

        json_object_set_new(state, name,
                            json_text(*raw ? raw : json_text_at(one, "state", "unknown")));
    }
    /* Not the vulnerabilities alone: PTI can run where meltdown says "Not affected". */
    add_mechanisms(state, document);
    if (json_is_boolean(smt))
        json_object_set_new(state, "smt", json_string(json_is_true(smt) ? "on" : "off"));
    return state;
}

json_t *fleet_machine(const json_t *document)
{
    if (!*json_text_at(document, "cpu", "") && !*json_text_at(document, "kernel", "") &&
        !json_object_size(json_object_get(document, "vulnerabilities")))
        return NULL;
    return json_pack("{so so so so so}", "cpu", printable_at(document, "cpu"), "microcode",
                     printable_at(document, "microcode"), "kernel",
                     printable_at(document, "kernel"), "boot_words",
                     printable_at(document, "boot_words"), "state", state_of(document));
}

json_t *fleet_machine_identity(const json_t *machine)
{
    return json_pack("[s? s? s?]", json_text_at(machine, "cpu", NULL),
                     json_text_at(machine, "microcode", NULL),
                     json_text_at(machine, "kernel", NULL));
}

static json_t *state_at(const struct fleet *fleet, const struct fleet_group *group, size_t member)
{
    return json_object_get(fleet->hosts[group->hosts[member]].machine, "state");
}

/* For each aspect, how many hosts have each of its values. */
static json_t *count_values(const struct fleet *fleet, const struct fleet_group *group)
{
    json_t *tallies = json_object();
    const char *aspect;
    json_t *value;

    for (size_t i = 0; i < group->host_count; i++) {
        json_object_foreach (state_at(fleet, group, i), aspect, value) {
            if (!json_object_get(tallies, aspect))
                json_object_set_new(tallies, aspect, json_object());

            json_t *tally = json_object_get(tallies, aspect);
            json_int_t so_far =
                json_integer_value(json_object_get(tally, json_string_value(value)));
            json_object_set_new(tally, json_string_value(value), json_integer(so_far + 1));
        }
    }
    return tallies;
}

/* NULL in a tie. */
static const char *most_common(json_t *tally, size_t hosts)
{
    const char *leader = NOT_LISTED;
    json_int_t most = (json_int_t)hosts;
    const char *value;
    json_t *count;

    json_object_foreach (tally, value, count)
        most -= json_integer_value(count);
    json_object_foreach (tally, value, count) {
        if (json_integer_value(count) < most)
            continue;
        leader = json_integer_value(count) > most ? value : NULL;
        most = json_integer_value(count);
    }
    return leader;
}

static void compare(struct fleet_host *host, const char *aspect, const char *own, const char *usual)
{
    if (usual && text_equal(own, usual))
        return;
    host->differences = host->differences ?: json_array();
    json_array_append_new(host->differences,
                          json_pack("{ss ss ss?}", "what", aspect, "host", own, "group", usual));
}

void fleet_compare_states(struct fleet *fleet, struct fleet_group *group)
{
    OWNED_JSON json_t *tallies = count_values(fleet, group);
    const char *aspect;
    json_t *value;

    /* What most hosts lack stays out, or each host's oddity would be looked up in all the others.
     */
    group->usual = json_object();
    json_object_foreach (tallies, aspect, value) {
        const char *usual = most_common(value, group->host_count);

        if (!usual || !text_equal(usual, NOT_LISTED))
            json_object_set_new(group->usual, aspect, json_text(usual));
    }
    for (size_t i = 0; i < group->host_count; i++) {
        struct fleet_host *host = &fleet->hosts[group->hosts[i]];
        json_t *state = state_at(fleet, group, i);

        if (!state)
            continue;
        json_object_foreach (group->usual, aspect, value)
            compare(host, aspect, json_text_at(state, aspect, NOT_LISTED),
                    json_string_value(value));
        json_object_foreach (state, aspect, value)
            if (!json_object_get(group->usual, aspect))
                compare(host, aspect, json_string_value(value), NOT_LISTED);
    }
}
