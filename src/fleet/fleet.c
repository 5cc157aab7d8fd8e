#include "fleet/fleet.h"

#include <stdlib.h>

#include "base/text.h"

struct fleet *fleet_new(const char *title)
{
    struct fleet *fleet = xcalloc(1, sizeof(*fleet));

    fleet->title = text_printable(title);
    fleet->uncounted = json_object();
    fleet->warnings = json_object();
    fleet->host_places = json_object();
    fleet->study_places = json_object();
    return fleet;
}

static void free_terms(struct fleet_term *terms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(terms[i].name);
    free(terms);
}

static void assessment_free(struct fleet_assessment *assessment)
{
    if (assessment)
        free_terms(assessment->services, assessment->service_count);
    free(assessment);
}

static void sum_clear(struct fleet_sum *sum)
{
    free_terms(sum->cpus, sum->cpu_count);
    free_terms(sum->services, sum->service_count);
    json_decref(sum->hosts);
    json_decref(sum->floor_hosts);
    json_decref(sum->uncounted_hosts);
}

static void source_clear(struct fleet_source *source)
{
    for (size_t i = 0; i < source->measure_count; i++)
        json_decref(source->measures[i].subject);
    if (source->machine) {
        machine_clear(&source->machine->facts);
        json_decref(source->machine->state);
    }
    assessment_free(source->assessment);
    free(source->machine);
    free(source->measures);
    free(source->path);
    free(source->created);
    free(source->prefixes);
}

static void host_clear(struct fleet_host *host)
{
    for (size_t i = 0; i < host->source_count; i++)
        source_clear(&host->sources[i]);
    free(host->name);
    free(host->no_result);
    free(host->sources);
    strlist_clear(&host->failures);
    json_decref(host->differences);
}

void fleet_free(struct fleet *fleet)
{
    if (!fleet)
        return;
    for (size_t i = 0; i < fleet->host_count; i++)
        host_clear(&fleet->hosts[i]);
    for (size_t i = 0; i < fleet->study_count; i++) {
        free(fleet->studies[i].title);
        free(fleet->studies[i].metric);
        json_decref(fleet->studies[i].definition);
    }
    for (size_t i = 0; i < fleet->group_count; i++) {
        free(fleet->groups[i].hosts);
        json_decref(fleet->groups[i].names);
        json_decref(fleet->groups[i].usual);
    }
    for (size_t i = 0; i < fleet->cost_count; i++)
        free(fleet->costs[i].figures);
    for (size_t i = 0; i < fleet->unread_count; i++) {
        free(fleet->unread[i].path);
        free(fleet->unread[i].reason);
    }
    for (size_t i = 0; i < fleet->sum_count; i++)
        sum_clear(&fleet->sums[i]);
    free(fleet->sums);
    free(fleet->title);
    free(fleet->hosts);
    free(fleet->studies);
    free(fleet->groups);
    free(fleet->costs);
    free(fleet->unread);
    json_decref(fleet->uncounted);
    json_decref(fleet->warnings);
    warnings_clear(&fleet->warning_codes);
    json_decref(fleet->host_places);
    json_decref(fleet->study_places);
    free(fleet);
}

size_t fleet_place(json_t *places, const char *key, size_t next)
{
    const json_t *known = json_object_get(places, key);

    if (known)
        return (size_t)json_integer_value(known);
    /* A file's name need not be UTF-8. */
    json_object_set_new_nocheck(places, key, json_count(next));
    return next;
}

size_t fleet_place_of(json_t *places, const json_t *key, size_t next)
{
    SCOPED(buffer) text = {0};

    json_add_line(&text, key, JSON_SORT_KEYS | JSON_COMPACT);
    return fleet_place(places, buffer_text(&text), next);
}

struct fleet_host *fleet_host(struct fleet *fleet, const char *name)
{
    size_t place = fleet_place(fleet->host_places, name, fleet->host_count);

    if (place == fleet->host_count)
        *APPEND(fleet->hosts, fleet->host_count) =
            (struct fleet_host){.name = text_printable(name), .group = NOT_FOUND};
    return &fleet->hosts[place];
}

void fleet_remark(json_t *remarks, const struct fleet_host *host, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    text_make_printable(text, strlen(text), false);
    if (!json_object_get(remarks, text))
        json_object_set_new(remarks, text, json_array());

    json_t *names = json_object_get(remarks, text);
    const char *last = json_string_value(json_array_get(names, json_array_size(names) - 1));
    if (!last || !text_equal(last, host->name))
        json_array_append_new(names, json_text(host->name));
}

void fleet_warn(struct fleet *fleet, const struct fleet_host *host, const char *code,
                const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    fleet_remark(fleet->warnings, host, "%s", text);
    warnings_add(&fleet->warning_codes, code, "%s", text);
}
