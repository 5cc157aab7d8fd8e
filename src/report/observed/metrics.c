/* An estimate as Prometheus metrics. docs/monitoring.md lists them. */
#include <stdlib.h>
#include <time.h>

#include "base/text.h"
#include "machine/machine.h"
#include "render/prometheus.h"
#include "report/observed/cost_sum.h"
#include "report/observed/observed.h"

#define NAMED_SERVICES 20
#define LONGEST_LABEL 200
/* The name and the kind of all further services together. No real service has this kind. */
#define OTHER "other"

/* The services that share one set of labels. */
struct service_series {
    char *name;
    const char *kind;
    struct cost_sum sum;
    json_t *cores_by_mechanism;
};

struct exposition {
    struct buffer *out;
    const struct cost_estimate *estimate;
    char *target;
    struct service_series *services;
    size_t service_count;
};

/* The metrics for the three parts of a range. */
static const struct {
    const char *suffix;
    const char *help;
} ends[] = {
    {"ratio", "The share"},
    {"low_ratio", "The low end of the range for the share"},
    {"high_ratio", "The high end of the range for the share"},
};

static double end_of(struct interval range, size_t end)
{
    return (double[]){range.value, range.low, range.high}[end];
}

static char *label_of(const char *text)
{
    OWNED_MEMORY char *start = xformat("%.*s", LONGEST_LABEL, text);

    return text_printable(start);
}

static void add(const struct exposition *page, const char *name, const char *const *labels,
                double value)
{
    SCOPED(strlist) all = {0};

    strlist_add_all(&all, LIST("target", page->target, "basis", cost_basis(page->estimate)));
    strlist_add_all(&all, labels);
    prometheus_add_sample(page->out, name, strlist_view(&all), value);
}

static void add_gauge(const struct exposition *page, const char *name, double value,
                      const char *help)
{
    prometheus_add_family(page->out, name, help);
    add(page, name, NULL, value);
}

/* Returns the metric's name. */
static char *begin_end(const struct exposition *page, const char *stem, size_t end,
                       const char *of_what)
{
    char *name = xformat("%s_%s", stem, ends[end].suffix);
    OWNED_MEMORY char *help = xformat("%s of %s.", ends[end].help, of_what);

    prometheus_add_family(page->out, name, help);
    return name;
}

static double unix_time(const char *created)
{
    struct tm parts = {0};

    return created && strptime(created, "%Y-%m-%dT%H:%M:%SZ", &parts) ? (double)timegm(&parts)
                                                                      : NAN;
}

static void add_facts(const struct exposition *page, const struct result *result,
                      const struct machine *machine)
{
    const struct cost_sheet *whole = &page->estimate->whole;
    SCOPED(strlist) codes = {0};

    prometheus_add_family(page->out, "estimate_info", "The machine that the estimate is for.");
    add(page, "estimate_info",
        LIST("cpu", machine->cpu, "microcode", machine->microcode, "kernel", machine->kernel,
             "boot_words", machine->boot_params, "title",
             json_text_at(result->estimate, "title", "")),
        1);
    add_gauge(page, "estimate_timestamp_seconds", unix_time(result->created),
              "When the estimate was made, as a Unix time.");
    add_gauge(page, "estimate_duration_seconds", whole->wall_s, "How long the target was watched.");
    add_gauge(page, "estimate_cpu_seconds", whole->cpu_s,
              "The CPU time that the target used while it was watched.");
    prometheus_add_family(page->out, "estimate_warning", "1 for each warning of the estimate.");
    for (size_t i = 0; i < whole->warnings.codes.count; i++) {
        OWNED_MEMORY char *code = label_of(whole->warnings.codes.items[i]);

        if (strlist_add_once(&codes, code))
            add(page, "estimate_warning", LIST("code", code), 1);
    }
}

static void add_total(const struct exposition *page)
{
    const struct cost_sheet *whole = &page->estimate->whole;
    struct cost_sum sum = cost_sum_of(whole, whole->wall_s);

    for (size_t end = 0; end < COUNT(ends); end++) {
        OWNED_MEMORY char *name =
            begin_end(page, "cost", end, "the target's CPU time that mitigations take");

        add(page, name, NULL, end_of(whole->total, end));
    }
    add_gauge(page, "cost_is_floor", whole->is_floor || isnan(whole->total.value),
              "1 if the total leaves out a cost that could not be estimated.");
    add_gauge(page, "cost_cores", cost_sum_cores(&sum).value,
              "The CPU cores that mitigations keep busy.");
    add_gauge(page, "busy_cores", whole->cpu_s / whole->wall_s,
              "The CPU cores that the target keeps busy, mitigations included.");
}

/* A damaged file may name a mechanism twice, and the node exporter would refuse the page. */
static bool is_first_price(const struct cost_sheet *sheet, const struct priced *one)
{
    return cost_sheet_find(sheet, one->mechanism) == one;
}

static void add_mechanism_info(const struct exposition *page, const struct strlist *mechanisms,
                               const char *scope)
{
    for (const char *const *name = strlist_view(mechanisms); *name; name++) {
        const struct priced *price = cost_sheet_find(&page->estimate->whole, *name);

        add(page, "mechanism_info",
            LIST("mechanism", *name, "scope", scope, "method", price ? price->method : "none"), 1);
    }
}

static void add_mechanisms(const struct exposition *page, const struct machine *machine)
{
    const struct cost_sheet *whole = &page->estimate->whole;
    SCOPED(strlist) unpriced = {0};

    for (size_t end = 0; end < COUNT(ends); end++) {
        OWNED_MEMORY char *name = begin_end(page, "mechanism_cost", end,
                                            "the target's CPU time that one mitigation takes");

        for (const struct priced *one = whole->priced; one < whole->priced + whole->priced_count;
             one++)
            if (is_first_price(whole, one))
                add(page, name,
                    LIST("mechanism", one->mechanism, "conditional",
                         one->is_conditional ? "true" : "false"),
                    end_of(one->share, end));
    }
    prometheus_add_family(page->out, "mechanism_not_estimated",
                          "1 for each mitigation whose cost could not be estimated.");
    for (size_t i = 0; i < whole->unpriced_count; i++)
        if (strlist_add_once(&unpriced, whole->unpriced[i].mechanism))
            add(page, "mechanism_not_estimated",
                LIST("mechanism", whole->unpriced[i].mechanism, "conditional",
                     whole->unpriced[i].is_conditional ? "true" : "false"),
                1);
    prometheus_add_family(page->out, "mechanism_info", "1 for each mitigation that is in force.");
    add_mechanism_info(page, &machine->mechanisms, "all");
    add_mechanism_info(page, &machine->conditional_mechanisms, "conditional");
}

/* Names that differ only in what a label cannot hold share a series. */
static struct service_series *series_for(struct exposition *page, const char *name,
                                         const char *kind)
{
    for (size_t i = 0; i < page->service_count; i++)
        if (text_equal(page->services[i].name, name) && text_equal(page->services[i].kind, kind))
            return &page->services[i];
    if (page->service_count >= NAMED_SERVICES && !text_equal(kind, OTHER))
        return series_for(page, OTHER, OTHER);

    struct service_series *series = APPEND(page->services, page->service_count);
    *series = (struct service_series){xstrdup(name), kind, .cores_by_mechanism = json_object()};
    return series;
}

static void gather_service(struct exposition *page, const struct cost_sheet *service)
{
    OWNED_MEMORY char *name = label_of(service->name);
    struct service_series *series = series_for(page, name, service_kind_names[service->kind]);
    struct cost_sum part = cost_sum_of(service, page->estimate->whole.wall_s);

    cost_sum_add(&series->sum, &part);
    for (size_t i = 0; i < service->priced_count; i++) {
        const struct priced *one = &service->priced[i];

        if (!one->is_conditional && isfinite(one->share.value))
            tally_add(series->cores_by_mechanism, one->mechanism,
                      one->share.value * part.busy_cores);
    }
}

static void add_service(const struct exposition *page, const char *name, size_t place, double value)
{
    add(page, name, LIST("service", page->services[place].name, "kind", page->services[place].kind),
        value);
}

static void add_services(const struct exposition *page)
{
    const struct service_series *services = page->services;
    const char *mechanism;
    json_t *cores;

    for (size_t end = 0; end < COUNT(ends); end++) {
        OWNED_MEMORY char *name =
            begin_end(page, "service_cost", end, "a service's CPU time that mitigations take");

        for (size_t i = 0; i < page->service_count; i++)
            add_service(page, name, i, end_of(cost_sum_share(&services[i].sum), end));
    }
    prometheus_add_family(page->out, "service_cost_is_floor",
                          "1 if a service's total leaves out a cost that could not be estimated.");
    for (size_t i = 0; i < page->service_count; i++)
        add_service(page, "service_cost_is_floor", i, services[i].sum.is_floor);
    prometheus_add_family(page->out, "service_cost_cores",
                          "The CPU cores that mitigations keep busy in a service.");
    for (size_t i = 0; i < page->service_count; i++)
        add_service(page, "service_cost_cores", i, cost_sum_cores(&services[i].sum).value);
    prometheus_add_family(page->out, "service_busy_cores",
                          "The CPU cores that a service keeps busy, mitigations included.");
    for (size_t i = 0; i < page->service_count; i++)
        add_service(page, "service_busy_cores", i, services[i].sum.busy_cores);
    prometheus_add_family(page->out, "service_mechanism_cost_cores",
                          "The CPU cores that one mitigation keeps busy in a service.");
    for (size_t i = 0; i < page->service_count; i++)
        json_object_foreach (services[i].cores_by_mechanism, mechanism, cores)
            add(page, "service_mechanism_cost_cores",
                LIST("service", services[i].name, "kind", services[i].kind, "mechanism", mechanism),
                json_number_value(cores));
}

static void write_prometheus(const void *subject, struct printer *printer)
{
    const struct result *result = subject;
    OWNED(cost_estimate) *estimate = cost_estimate_from_json(result->estimate);
    OWNED_MEMORY char *target = label_of(estimate->subject);
    struct exposition page = {printer->text, estimate, .target = target};
    SCOPED(machine) machine = {0};

    machine_from_json(estimate->machine, &machine);
    add_facts(&page, result, &machine);
    add_total(&page);
    add_mechanisms(&page, &machine);
    for (size_t i = 0; i < estimate->service_count; i++)
        gather_service(&page, &estimate->services[i]);
    if (page.service_count)
        add_services(&page);
    for (size_t i = 0; i < page.service_count; i++) {
        free(page.services[i].name);
        json_decref(page.services[i].cores_by_mechanism);
    }
    free(page.services);
}

struct view observed_metrics_view(const struct result *result)
{
    return (struct view){"an estimate", result, NULL, {[DATA_PROMETHEUS] = write_prometheus}};
}
