/* The sums of assessments as sections of a document, as a sentence and as JSON. */
#include "base/text.h"
#include "base/units.h"
#include "fleet/internal.h"
#include "render/figures.h"

#define FEW_ROWS 15
/* Pods have names of their own on each host. JSON and CSV list them all. */
#define MOST_ROWS 200

static int decimals_for(double cores)
{
    return cores >= 100 ? 0 : cores >= 10 ? 1 : cores >= 0.1 ? 2 : 3;
}

static char *cores_text(const struct cost_sum *sum)
{
    double cores = cost_sum_cores(sum).value;

    return isnan(cores)
               ? xstrdup("unknown")
               : xformat("%s%.*f", sum->is_floor ? "at least " : "", decimals_for(cores), cores);
}

static char *range_text(const struct cost_sum *sum)
{
    struct interval cores = cost_sum_cores(sum);
    int decimals = decimals_for(cores.value);
    double scale = pow(10, decimals);

    return isnan(cores.value) ? xstrdup("-")
                              : xformat("%.*f to %.*f", decimals, floor(cores.low * scale) / scale,
                                        decimals, ceil(cores.high * scale) / scale);
}

static void add_row(struct table *table, const char *name, char *hosts, const struct cost_sum *sum)
{
    table_add(table, TONE_PLAIN, name);
    table_adopt(table, TONE_PLAIN, hosts);
    table_adopt(table, TONE_STRONG, cores_text(sum));
    table_adopt(table, TONE_PLAIN, range_text(sum));
    table_adopt(table, TONE_PLAIN, xformat("%.*f", decimals_for(sum->busy_cores), sum->busy_cores));
    table_adopt(table, TONE_PLAIN, figures_percent(cost_sum_share(sum).value, false));
}

static void add_terms(struct document *document, const char *key, const char *basis,
                      const struct fleet_term *terms, size_t count, size_t shown)
{
    OWNED_MEMORY char *caption = xformat("By %s (%s)", key, basis);
    struct table *table = document_table(document, caption);
    struct cost_sum rest = {0};

    table_add_column(table, key, COLUMN_KEY);
    table_add_columns(table, LIST("hosts", "cores lost", "range"), COLUMN_RIGHT);
    table_add_column(table, "cores busy", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_add_column(table, "share", COLUMN_RIGHT);
    for (size_t i = 0; i < count; i++) {
        if (i < shown)
            add_row(table, terms[i].name, xformat("%zu", terms[i].host_count), &terms[i].sum);
        else
            cost_sum_add(&rest, &terms[i].sum);
    }
    if (count > shown) {
        OWNED_MEMORY char *name = xformat("%zu more", count - shown);

        add_row(table, name, xstrdup(""), &rest);
    }
    document_drop_empty_table(document);
}

static void add_note(struct document *document, const json_t *hosts, bool in_full, const char *text)
{
    OWNED_MEMORY char *names = fleet_list_names(hosts, in_full ? NOT_FOUND : FLEET_FEW_NAMES);

    if (json_array_size(hosts))
        document_paragraph(document, TONE_NOTICE, "%s: %s", names, text);
}

void fleet_describe_sums(struct document *document, const struct fleet *fleet, bool in_full)
{
    size_t shown = in_full ? MOST_ROWS : FEW_ROWS;

    for (size_t i = 0; i < fleet->sum_count; i++) {
        const struct fleet_sum *sum = &fleet->sums[i];
        OWNED_MEMORY char *title = xformat("Cores lost to mitigations (%s)", sum->basis);

        document_section(document, SECTION_MAIN, title);
        add_terms(document, "CPU", sum->basis, sum->cpus, sum->cpu_count, shown);
        add_terms(document, "service", sum->basis, sum->services, sum->service_count, shown);
        add_note(document, sum->floor_hosts, in_full,
                 "some cost could not be estimated. The sums and their ranges leave it out");
        add_note(document, sum->uncounted_hosts, in_full,
                 "system calls were not counted, which needs root, so the figures are rough");
    }
}

void fleet_say_sums(struct buffer *text, const struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->sum_count; i++) {
        const struct fleet_sum *sum = &fleet->sums[i];
        size_t hosts = json_array_size(sum->hosts);
        size_t rough = json_array_size(sum->uncounted_hosts);
        OWNED_MEMORY char *cores = cores_text(&sum->whole);
        OWNED_MEMORY char *range = range_text(&sum->whole);

        if (text_equal(sum->basis, BASIS_ESTIMATED))
            buffer_format(text, " On the %zu assessed host%s,", hosts, units_plural(hosts));
        else
            buffer_format(text, " In %zu %s assessment%s, and not on real hosts today,", hosts,
                          sum->basis, units_plural(hosts));
        if (sum->whole.is_known)
            buffer_format(text, " mitigations take %s of the %.*f busy cores (range: %s).", cores,
                          decimals_for(sum->whole.busy_cores), sum->whole.busy_cores, range);
        else
            buffer_add_text(text, " the total cost could not be estimated.");
        if (rough)
            buffer_format(text, " System calls were not counted on %zu of them.", rough);
    }
}

static json_t *with_figures(json_t *object, const struct cost_sum *sum)
{
    json_object_update_new(object, figures_json("share", cost_sum_share(sum)));
    json_object_update_new(
        object, json_pack("{so so sb}", "cores", figures_json("value", cost_sum_cores(sum)),
                          "busy_cores", json_finite(sum->busy_cores), "is_floor", sum->is_floor));
    return object;
}

static json_t *terms_json(const struct fleet_term *terms, size_t count, bool with_kind)
{
    json_t *list = json_array();

    for (const struct fleet_term *term = terms; count--; term++)
        json_array_append_new(list,
                              with_figures(json_pack("{so ss* so}", "name", json_text(term->name),
                                                     "kind", with_kind ? term->kind : NULL, "n",
                                                     json_count(term->host_count)),
                                           &term->sum));
    return list;
}

json_t *fleet_sums_json(const struct fleet *fleet)
{
    json_t *list = json_array();

    for (size_t i = 0; i < fleet->sum_count; i++) {
        const struct fleet_sum *sum = &fleet->sums[i];

        json_array_append_new(
            list, json_pack("{ss sO sO sO so so so}", "basis", sum->basis, "hosts", sum->hosts,
                            "floor_hosts", sum->floor_hosts, "hosts_without_counts",
                            sum->uncounted_hosts, "total", with_figures(json_object(), &sum->whole),
                            "cpus", terms_json(sum->cpus, sum->cpu_count, false), "services",
                            terms_json(sum->services, sum->service_count, true)));
    }
    return list;
}
