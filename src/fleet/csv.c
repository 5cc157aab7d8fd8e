/* A fleet as one table, to filter by its first column. */
#include "render/format.h"

#include <math.h>

#include "base/text.h"
#include "fleet/internal.h"

/* What a row lacks stays empty. */
struct row {
    const char *kind;
    const char *host;
    const struct fleet_group *group;
    const struct fleet_cost *cost;
    const struct interval *figure;
    const char *subject;
    const char *detail;
};

static void add_row(struct buffer *out, const struct fleet *fleet, const struct row *row)
{
    const struct fleet_group *group = row->group ?: &(struct fleet_group){0};
    const struct fleet_study *study =
        row->cost ? &fleet->studies[row->cost->study] : &(struct fleet_study){0};
    bool is_pooled = row->cost && !row->host;

    csv_add_text(out, row->kind);
    csv_add_text(out, row->host);
    csv_add_number(out, row->group ? (double)(row->group - fleet->groups + 1) : NAN);
    csv_add_text(out, group->cpu);
    csv_add_text(out, group->microcode);
    csv_add_text(out, group->kernel);
    csv_add_number(out, row->cost ? (double)(row->cost->study + 1) : NAN);
    csv_add_text(out, study->title);
    csv_add_text(out, study->emulated && !study->metric ? "estimated and emulated" : study->basis);
    csv_add_text(out, study->metric);
    csv_add_text(out, row->subject);
    csv_add_number(out, is_pooled ? (double)row->cost->host_count : NAN);
    csv_add_interval(out, row->figure ? *row->figure : RANGE_UNKNOWN);
    csv_add_text(out, is_pooled ? fleet_verdict(fleet, row->cost) : NULL);
    csv_add_text(out, row->detail);
    csv_end_row(out);
}

static void add_cost(struct buffer *out, const struct fleet *fleet, const struct fleet_cost *cost)
{
    OWNED_MEMORY char *subject = fleet_subject_text(cost->subject);
    struct row row = {"group-cost", NULL, &fleet->groups[cost->group], cost, &cost->pooled.cost,
                      subject,      NULL};

    add_row(out, fleet, &row);
    row.kind = "host-cost";
    for (size_t i = 0; i < cost->host_count; i++) {
        row.host = fleet->hosts[cost->figures[i].host].name;
        row.figure = &cost->figures[i].cost;
        add_row(out, fleet, &row);
    }
}

static void add_term(struct buffer *out, const char *row, const char *basis,
                     const struct fleet_term *term)
{
    bool is_cpu = text_equal(term->kind, "cpu");

    csv_add_texts(out, LIST(row, "", "", is_cpu ? term->name : "", "", "", "",
                            is_cpu ? "" : term->kind, basis, "cores", term->name));
    csv_add_number(out, (double)term->host_count);
    csv_add_interval(out, cost_sum_cores(&term->sum));
    csv_add_texts(out, LIST("", term->sum.is_floor ? "at least" : ""));
    csv_end_row(out);
}

static void add_sum(struct buffer *out, const struct fleet_sum *sum)
{
    add_term(
        out, "fleet-sum", sum->basis,
        &(struct fleet_term){"total", "", sum->whole, .host_count = json_array_size(sum->hosts)});
    for (size_t i = 0; i < sum->cpu_count; i++)
        add_term(out, "cpu-sum", sum->basis, &sum->cpus[i]);
    for (size_t i = 0; i < sum->service_count; i++)
        add_term(out, "service-sum", sum->basis, &sum->services[i]);
}

static void add_host(struct buffer *out, const struct fleet *fleet, const struct fleet_host *host)
{
    struct row row = {
        .kind = host->no_result ? "no-result" : "host",
        .host = host->name,
        .group = host->group == NOT_FOUND ? NULL : &fleet->groups[host->group],
        .detail = host->no_result,
    };
    size_t index;
    json_t *difference;

    add_row(out, fleet, &row);
    json_array_foreach (host->differences, index, difference) {
        OWNED_MEMORY char *detail = xformat("%s | group: %s", json_text_at(difference, "host", ""),
                                            json_text_at(difference, "group", "no majority"));

        add_row(out, fleet,
                &(struct row){"difference", host->name, row.group,
                              .subject = json_text_at(difference, "what", ""), .detail = detail});
    }
}

static void add_remarks(struct buffer *out, const struct fleet *fleet, const char *kind,
                        json_t *remarks)
{
    const char *text;
    json_t *names;

    json_object_foreach (remarks, text, names)
        for (size_t i = 0; i < json_array_size(names); i++)
            add_row(
                out, fleet,
                &(struct row){kind, json_string_value(json_array_get(names, i)), .detail = text});
}

void fleet_write_csv(const void *subject, struct printer *printer)
{
    const struct fleet *fleet = subject;
    struct buffer *out = printer->text;

    buffer_add_text(out, "row,host,group,cpu,microcode,kernel,study,title,basis,metric,subject,n,"
                         "cost,low,high,verdict,detail\n");
    for (size_t i = 0; i < fleet->cost_count; i++)
        add_cost(out, fleet, &fleet->costs[i]);
    for (size_t i = 0; i < fleet->sum_count; i++)
        add_sum(out, &fleet->sums[i]);
    for (size_t i = 0; i < fleet->host_count; i++)
        add_host(out, fleet, &fleet->hosts[i]);
    for (size_t i = 0; i < fleet->unread_count; i++)
        add_row(out, fleet,
                &(struct row){fleet->unread[i].kind, .subject = fleet->unread[i].path,
                              .detail = fleet->unread[i].reason});
    add_remarks(out, fleet, "not-counted", fleet->uncounted);
    add_remarks(out, fleet, "warning", fleet->warnings);
}
