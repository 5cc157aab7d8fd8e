/* Adds up the hosts' assessments, by CPU model and by service. */
#include "fleet/internal.h"

#include <stdlib.h>

#include "base/text.h"

struct fleet_assessment *fleet_assessment_new(const struct cost_estimate *estimate)
{
    struct fleet_assessment *assessment = xcalloc(1, sizeof(*assessment));
    double wall_s = estimate->whole.wall_s;

    assessment->basis = cost_basis(estimate);
    assessment->lacks_counts = isnan(estimate->whole.calls.value);
    assessment->whole = cost_sum_of(&estimate->whole, wall_s);
    for (size_t i = 0; i < estimate->service_count; i++) {
        const struct cost_sheet *service = &estimate->services[i];

        *APPEND(assessment->services, assessment->service_count) =
            (struct fleet_term){xstrdup(service->name), service_kind_names[service->kind],
                                cost_sum_of(service, wall_s), .host_count = 1};
    }
    return assessment;
}

static struct fleet_sum *sum_for(struct fleet *fleet, const char *basis)
{
    for (size_t i = 0; i < fleet->sum_count; i++)
        if (text_equal(fleet->sums[i].basis, basis))
            return &fleet->sums[i];

    struct fleet_sum *sum = APPEND(fleet->sums, fleet->sum_count);
    *sum = (struct fleet_sum){basis, json_array(), json_array(), .uncounted_hosts = json_array()};
    return sum;
}

/* `part` is borrowed. Two parts of one host under one name still make one host. */
static void add_term(struct fleet_term **terms, size_t *count, json_t *places, const char *basis,
                     const struct fleet_term *part, size_t host)
{
    OWNED_MEMORY char *key = xformat("%s %s %s", basis, part->kind, part->name);
    size_t place = fleet_place(places, key, *count);

    if (place == *count)
        *APPEND(*terms, *count) =
            (struct fleet_term){xstrdup(part->name), part->kind, .last_host = NOT_FOUND};

    struct fleet_term *term = &(*terms)[place];
    cost_sum_add(&term->sum, &part->sum);
    term->host_count += term->last_host != host;
    term->last_host = host;
}

static void add_host(struct fleet *fleet, json_t *places, size_t place)
{
    const struct fleet_host *host = &fleet->hosts[place];
    const struct fleet_assessment *assessment = host->assessed->assessment;
    struct fleet_sum *sum = sum_for(fleet, assessment->basis);
    OWNED_MEMORY char *cpu = xstrdup(fleet->groups[host->group].cpu ?: "unknown");

    json_array_append_new(sum->hosts, json_text(host->name));
    if (assessment->whole.is_floor)
        json_array_append_new(sum->floor_hosts, json_text(host->name));
    if (assessment->lacks_counts)
        json_array_append_new(sum->uncounted_hosts, json_text(host->name));
    cost_sum_add(&sum->whole, &assessment->whole);
    add_term(&sum->cpus, &sum->cpu_count, places, sum->basis,
             &(struct fleet_term){cpu, "cpu", .sum = assessment->whole}, place);
    for (size_t i = 0; i < assessment->service_count; i++)
        add_term(&sum->services, &sum->service_count, places, sum->basis, &assessment->services[i],
                 place);
}

static int most_cores_first(const void *left, const void *right)
{
    const struct fleet_term *one = left;
    const struct fleet_term *other = right;
    double difference = other->sum.lost_cores.value - one->sum.lost_cores.value;

    return (difference > 0) - (difference < 0) ?: strcmp(one->name, other->name);
}

static void sort_terms(struct fleet_term *terms, size_t count)
{
    if (count)
        qsort(terms, count, sizeof(*terms), most_cores_first);
}

void fleet_add_up(struct fleet *fleet)
{
    OWNED_JSON json_t *places = json_object();

    for (size_t i = 0; i < fleet->host_count; i++)
        if (fleet->hosts[i].assessed)
            add_host(fleet, places, i);
    for (size_t i = 0; i < fleet->sum_count; i++) {
        sort_terms(fleet->sums[i].cpus, fleet->sums[i].cpu_count);
        sort_terms(fleet->sums[i].services, fleet->sums[i].service_count);
    }
}
