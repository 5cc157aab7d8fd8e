/* Sorts hosts into groups, pools their costs, and finds the hosts that differ. */
#include "fleet/internal.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"

struct merging {
    struct fleet *fleet;
    json_t *group_places;
    json_t *cost_places;
    json_t *first_owners; /* for each set of samples in a group, the host that brought it */
};

/* A status is asked for to learn the state of today; a result may be from any day. */
static const struct fleet_machine *current_machine(const struct fleet_host *host)
{
    const struct fleet_source *best = NULL;

    for (size_t i = 0; i < host->source_count; i++) {
        const struct fleet_source *source = &host->sources[i];

        if (source->machine &&
            (!best || source->is_status ||
             (!best->is_status && strcmp(source->created ?: "", best->created ?: "") >= 0)))
            best = source;
    }
    return best ? best->machine : NULL;
}

static void join_group(struct merging *merging, size_t place)
{
    struct fleet *fleet = merging->fleet;
    struct fleet_host *host = &fleet->hosts[place];
    OWNED_JSON json_t *identity = fleet_machine_identity(host->machine);

    host->group = fleet_place_of(merging->group_places, identity, fleet->group_count);
    if (host->group == fleet->group_count)
        *APPEND(fleet->groups, fleet->group_count) = (struct fleet_group){
            .cpu = host->machine ? fleet_known(host->machine->facts.cpu) : NULL,
            .microcode = host->machine ? fleet_known(host->machine->facts.microcode) : NULL,
            .kernel = host->machine ? fleet_known(host->machine->facts.kernel) : NULL,
            .names = json_array(),
        };

    struct fleet_group *group = &fleet->groups[host->group];
    *APPEND(group->hosts, group->host_count) = place;
    json_array_append_new(group->names, json_text(host->name));
    if (!group->cpu || !group->kernel)
        fleet_warn(fleet, host, "machine-unknown",
                   "the CPU or the kernel is unknown, so the group may mix unlike machines; add "
                   "the output of 'spectax status --json'");
}

static bool is_from_this_machine(struct fleet *fleet, struct fleet_host *host,
                                 const struct fleet_source *source)
{
    OWNED_JSON json_t *then = fleet_machine_identity(source->machine);
    OWNED_JSON json_t *now = fleet_machine_identity(host->machine);

    if (!source->machine)
        return true;
    if (!json_equal(then, now)) {
        strlist_format(&host->failures, "%s is from another CPU, microcode or kernel",
                       source->path);
        fleet_remark(fleet->uncounted, host,
                     "a file is from another machine than the host is now: %s, microcode %s, "
                     "kernel %s",
                     fleet_known(source->machine->facts.cpu) ?: "unknown CPU",
                     fleet_known(source->machine->facts.microcode) ?: "unknown",
                     fleet_known(source->machine->facts.kernel) ?: "unknown");
        return false;
    }
    if (!json_equal(source->machine->state, host->machine->state))
        fleet_warn(fleet, host, "state-differs",
                   "the mitigation state differs between the host's files");
    return true;
}

/* The host in the group that has these samples and more after them, or NULL. */
static const struct fleet_host *find_longer(const struct fleet *fleet, size_t group_place,
                                            const struct fleet_source *source)
{
    const struct fleet_group *group = &fleet->groups[group_place];

    for (size_t i = 0; i < group->host_count && source->prefix_count; i++) {
        const struct fleet_host *host = &fleet->hosts[group->hosts[i]];

        for (size_t other = 0; other < host->source_count; other++)
            if (host->sources[other].prefix_count > source->prefix_count &&
                host->sources[other].prefixes[source->prefix_count - 1] == source->fingerprint)
                return host;
    }
    return NULL;
}

/* Copies would pass for hosts that agree perfectly. */
static bool is_original(struct merging *merging, size_t place, const struct fleet_source *source)
{
    struct fleet *fleet = merging->fleet;
    const struct fleet_host *host = &fleet->hosts[place];
    const struct fleet_host *longer = find_longer(fleet, host->group, source);

    if (longer) {
        fleet_remark(fleet->uncounted, host, "the samples are a truncated copy of those of %s",
                     longer->name);
        return false;
    }

    OWNED_MEMORY char *key = xformat("%zu %" PRIx64, host->group, source->fingerprint);
    bool is_new = !json_object_get(merging->first_owners, key);
    size_t owner = fleet_place(merging->first_owners, key, place);

    if (owner != place)
        fleet_remark(fleet->uncounted, host, "the samples are a copy of those of %s",
                     fleet->hosts[owner].name);
    else if (!is_new)
        fleet_remark(fleet->uncounted, host, "a second file holds the same samples");
    return is_new;
}

static void add_to_cost(struct merging *merging, size_t place, const struct fleet_measure *measure)
{
    struct fleet *fleet = merging->fleet;
    size_t group = fleet->hosts[place].group;
    OWNED_JSON json_t *key =
        json_pack("[ooO]", json_count(measure->study), json_count(group), measure->subject);
    size_t at = fleet_place_of(merging->cost_places, key, fleet->cost_count);

    if (at == fleet->cost_count)
        *APPEND(fleet->costs, fleet->cost_count) = (struct fleet_cost){
            .study = measure->study, .group = group, .arrival = at, .subject = measure->subject};

    struct fleet_cost *cost = &fleet->costs[at];
    *APPEND(cost->figures, cost->host_count) = measure->figure;
    cost->figures[cost->host_count - 1].host = place;
    fleet->hosts[place].has_cost = true;
}

/* A host is in the sums once: with its newest assessment, and with a real one if it has any. */
static void choose_assessment(struct fleet_host *host, const struct fleet_source *source)
{
    const struct fleet_source *best = host->assessed;

    if (!source->assessment)
        return;
    if (!best || (text_equal(source->assessment->basis, BASIS_ESTIMATED) -
                          text_equal(best->assessment->basis, BASIS_ESTIMATED)
                      ?: strcmp(source->created ?: "", best->created ?: "")) >= 0)
        host->assessed = source;
}

static void count_host(struct merging *merging, size_t place)
{
    struct fleet_host *host = &merging->fleet->hosts[place];

    for (size_t i = 0; i < host->source_count; i++) {
        const struct fleet_source *source = &host->sources[i];

        if (!is_from_this_machine(merging->fleet, host, source) || !source->measure_count ||
            !is_original(merging, place, source))
            continue;
        for (size_t measure = 0; measure < source->measure_count; measure++)
            add_to_cost(merging, place, &source->measures[measure]);
        choose_assessment(host, source);
    }
}

/* Until here a host stands in a cost once for each of its runs, and they are neighbours. */
static void settle_cost(const struct fleet *fleet, struct fleet_cost *cost)
{
    const struct fleet_study *study = &fleet->studies[cost->study];
    size_t hosts = 0;

    for (size_t first = 0, end = 0; first < cost->host_count; first = end) {
        while (end < cost->host_count && cost->figures[end].host == cost->figures[first].host)
            end++;
        cost->figures[hosts++] = pool_repeats(&cost->figures[first], end - first, study->better);
    }
    cost->host_count = hosts;
    cost->pooled = study->metric ? pool_ratios(cost->figures, hosts, study->better)
                                 : pool_shares(cost->figures, hosts);
}

static int order_of(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

static int by_study_and_group(const void *left, const void *right)
{
    const struct fleet_cost *one = left;
    const struct fleet_cost *other = right;

    return order_of(one->study, other->study)
               ?: order_of(one->group, other->group) ?: order_of(one->arrival, other->arrival);
}

static void remark_on_host(struct fleet *fleet, struct fleet_host *host)
{
    for (size_t i = 0; i < host->failures.count; i++) {
        char *failure = host->failures.items[i];

        text_make_printable(failure, strlen(failure), false);
        if (host->has_cost)
            fleet_warn(fleet, host, "failed-run", "%s", failure);
    }
    if (!host->has_cost && host->failures.count)
        host->no_result = strlist_join(&host->failures, "; ");
    else if (!host->source_count)
        host->no_result = xstrdup("its directory holds nothing that spectax wrote");
    if (host->has_cost && host->differences)
        fleet_warn(fleet, host, "state-differs",
                   "counted in the group's costs, although the mitigation state differs");
    if (fleet->cost_count && host->source_count && !host->has_measures && !host->failures.count)
        fleet_remark(fleet->uncounted, host, "the state is known, but no cost");
}

void fleet_merge(struct fleet *fleet)
{
    OWNED_JSON json_t *group_places = json_object();
    OWNED_JSON json_t *cost_places = json_object();
    OWNED_JSON json_t *first_owners = json_object();
    struct merging merging = {fleet, group_places, cost_places, first_owners};

    for (size_t i = 0; i < fleet->host_count; i++) {
        fleet->hosts[i].machine = current_machine(&fleet->hosts[i]);
        if (fleet->hosts[i].source_count)
            join_group(&merging, i);
    }
    for (size_t i = 0; i < fleet->host_count; i++)
        count_host(&merging, i);
    fleet_add_up(fleet);
    for (size_t i = 0; i < fleet->group_count; i++)
        fleet_compare_states(fleet, &fleet->groups[i]);
    for (size_t i = 0; i < fleet->cost_count; i++)
        settle_cost(fleet, &fleet->costs[i]);
    if (fleet->cost_count)
        qsort(fleet->costs, fleet->cost_count, sizeof(*fleet->costs), by_study_and_group);
    for (size_t i = 0; i < fleet->host_count; i++)
        remark_on_host(fleet, &fleet->hosts[i]);
}
