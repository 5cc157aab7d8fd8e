/* A host's mitigation state, and how it differs from its group's. */
#include "fleet/internal.h"

#include "base/text.h"

#define NOT_LISTED "not listed"

static json_t *state_of(const struct machine *machine)
{
    json_t *state = json_object();
    SCOPED(strlist) names = {0};

    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];

        json_object_set_new(state, one->name,
                            json_text(*one->raw ? one->raw : catalog_state_names[one->state]));
    }
    /* Not the vulnerabilities alone: PTI can run where meltdown says "Not affected". */
    strlist_add_all(&names, strlist_view(&machine->mechanisms));
    strlist_sort(&names);

    OWNED_MEMORY char *mechanisms = strlist_join(&names, ", ");
    if (names.count || machine->vulnerability_count)
        json_object_set_new(state, "mechanisms", json_text(names.count ? mechanisms : "none"));
    if (machine->smt_known)
        json_object_set_new(state, "smt", json_string(machine->smt ? "on" : "off"));
    return state;
}

struct fleet_machine *fleet_machine_new(const json_t *document)
{
    struct fleet_machine machine;

    machine_from_json(document, &machine.facts);
    if (!*machine.facts.cpu && !*machine.facts.kernel && !machine.facts.vulnerability_count) {
        machine_clear(&machine.facts);
        return NULL;
    }
    machine.state = state_of(&machine.facts);
    return (void *)xmemdup(&machine, sizeof(machine));
}

json_t *fleet_machine_identity(const struct fleet_machine *machine)
{
    return machine ? json_pack("[sss]", machine->facts.cpu, machine->facts.microcode,
                               machine->facts.kernel)
                   : json_array();
}

static json_t *state_at(const struct fleet *fleet, const struct fleet_group *group, size_t member)
{
    const struct fleet_machine *machine = fleet->hosts[group->hosts[member]].machine;

    return machine ? machine->state : NULL;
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
            tally_add(json_object_get(tallies, aspect), json_string_value(value), 1);
        }
    }
    return tallies;
}

/* NULL in a tie. */
static const char *most_common(json_t *tally, size_t hosts)
{
    const char *leader = NOT_LISTED;
    double most = (double)hosts;
    const char *value;
    json_t *count;

    json_object_foreach (tally, value, count)
        most -= json_number_value(count);
    json_object_foreach (tally, value, count) {
        if (json_number_value(count) < most)
            continue;
        leader = json_number_value(count) > most ? value : NULL;
        most = json_number_value(count);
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

    /* What most hosts lack stays out, or each host's oddity would be looked up in all others. */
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
