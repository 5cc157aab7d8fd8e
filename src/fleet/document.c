/* A fleet for people. Names that must not be missed go in paragraphs, which a page never cuts. */
#include "base/text.h"
#include "fleet/internal.h"
#include "render/figures.h"

#define FEW_WARNINGS 12

static void add_groups(struct document *document, const struct fleet *fleet, bool in_full)
{
    if (!fleet->group_count)
        return;
    document_section(document, SECTION_MAIN, "Groups");

    struct table *table = document_table(document, "");
    table_add_column(table, "group", COLUMN_KEY);
    table_add_column(table, "hosts", COLUMN_RIGHT);
    table_add_column(table, "CPU", COLUMN_LEFT);
    table_add_columns(table, LIST("microcode", "kernel"), COLUMN_CODE);
    table_add_column(table, "mitigations", COLUMN_OPTIONAL);
    for (size_t i = 0; i < fleet->group_count; i++) {
        const struct fleet_group *group = &fleet->groups[i];
        OWNED_MEMORY char *names =
            fleet_list_names(group->names, in_full ? NOT_FOUND : FLEET_FEW_NAMES);

        table_adopt(table, TONE_STRONG, xformat("%zu", i + 1));
        table_adopt(table, TONE_PLAIN, xformat("%zu", group->host_count));
        table_add(table, TONE_PLAIN, group->cpu ?: "unknown");
        table_add(table, TONE_PLAIN, group->microcode ?: "unknown");
        table_add(table, TONE_PLAIN, group->kernel ?: "unknown");
        table_add(table, TONE_PLAIN, json_text_at(group->usual, "mechanisms", "-"));
        document_paragraph(document, TONE_PLAIN, "Group %zu: %s", i + 1, names);
    }
}

static void add_keys_that_differ(json_t *one, const json_t *other, struct strlist *keys)
{
    const char *key;
    json_t *value;

    json_object_foreach (one, key, value)
        if (!json_equal(value, json_object_get(other, key)))
            strlist_add_once(keys, key);
}

/* Two tables under one title would look like a mistake. */
static void explain_namesake(struct document *document, const struct fleet *fleet, size_t place,
                             json_t *first_by_title)
{
    const struct fleet_study *study = &fleet->studies[place];
    OWNED_MEMORY char *title = xformat("%s %s", study->basis, study->title);
    size_t first = fleet_place(first_by_title, title, place);
    SCOPED(strlist) keys = {0};

    add_keys_that_differ(study->definition, fleet->studies[first].definition, &keys);
    add_keys_that_differ(fleet->studies[first].definition, study->definition, &keys);

    OWNED_MEMORY char *text = strlist_join(&keys, ", ");
    if (keys.count)
        document_paragraph(document, TONE_FAINT, "Study %zu differs from study %zu in: %s.",
                           place + 1, first + 1, text);
}

static struct table *begin_costs(struct document *document, const struct fleet *fleet, size_t place)
{
    const struct fleet_study *study = &fleet->studies[place];
    OWNED_MEMORY char *caption =
        xformat("Study %zu, %s (%s%s; %s)", place + 1, study->title, study->basis,
                study->emulated && !study->metric ? " and emulated" : "",
                study->metric ?: "share of CPU time");
    struct table *table = document_table(document, caption);

    table_add_columns(table, LIST("group", "cost of"), COLUMN_KEY);
    table_add_columns(table, LIST("hosts", "cost"), COLUMN_RIGHT);
    table_add_column(table, study->metric ? "95% interval" : "range", COLUMN_RIGHT);
    table_add_column(table, "verdict", COLUMN_IF_FILLED);
    table_add_column(table, "range over hosts", COLUMN_RIGHT | COLUMN_OPTIONAL | COLUMN_IF_FILLED);
    table_add_column(table, "", COLUMN_BARS | COLUMN_OPTIONAL);
    return table;
}

static void add_cost(struct table *table, const struct fleet *fleet, const struct fleet_cost *cost)
{
    const struct pooled *pooled = &cost->pooled;
    bool is_measured = fleet->studies[cost->study].metric != NULL;
    enum tone tone = pooled->verdict == VERDICT_WORSE    ? TONE_BAD
                     : pooled->verdict == VERDICT_BETTER ? TONE_GOOD
                                                         : TONE_PLAIN;
    struct interval extremes = {pooled->cost.value, pooled->least, pooled->most};

    table_adopt(table, TONE_STRONG, xformat("%zu", cost->group + 1));
    table_adopt(table, TONE_PLAIN, fleet_subject_text(cost->subject));
    table_adopt(table, TONE_PLAIN, xformat("%zu", cost->host_count));
    table_adopt(table, tone, figures_percent(pooled->cost.value, is_measured));
    table_adopt(table, TONE_PLAIN, figures_percent_range(pooled->cost, is_measured));
    table_add(table, tone, fleet_verdict(fleet, cost) ?: "");
    table_adopt(table, TONE_FAINT,
                cost->host_count > 1 ? figures_percent_range(extremes, is_measured) : xstrdup(""));
    table_add_bar(table, tone, pooled->cost);
}

static void add_costs(struct document *document, const struct fleet *fleet)
{
    OWNED_JSON json_t *first_by_title = json_object();
    struct table *table = NULL;
    bool has_lone_host = false;

    if (!fleet->cost_count)
        return;
    document_section(document, SECTION_MAIN, "Cost by group");
    for (size_t i = 0; i < fleet->cost_count; i++) {
        const struct fleet_cost *cost = &fleet->costs[i];

        if (!table || cost->study != cost[-1].study) {
            table = begin_costs(document, fleet, cost->study);
            explain_namesake(document, fleet, cost->study, first_by_title);
        }
        add_cost(table, fleet, cost);
        has_lone_host |= cost->host_count == 1;
    }
    document_paragraph(document, TONE_FAINT,
                       "Each host counts once, and each interval holds on its own.%s",
                       has_lone_host ? " One host gives no interval for its group." : "");
}

static void add_differences(struct document *document, const struct fleet_host *host,
                            const json_t *like_hosts)
{
    OWNED_MEMORY char *names = fleet_list_names(like_hosts, NOT_FOUND);
    const char *words = host->machine->facts.boot_params;
    OWNED_MEMORY char *caption = xformat("%s (group %zu%s%s)", names, host->group + 1,
                                         *words ? ", booted with " : "", words);
    struct table *table = document_table(document, caption);
    size_t index;
    json_t *difference;

    table_add_column(table, "differs in", COLUMN_KEY);
    table_add_columns(table, LIST("has", "its group has"), COLUMN_LEFT);
    json_array_foreach (host->differences, index, difference) {
        table_add(table, TONE_STRONG, json_text_at(difference, "what", ""));
        table_add(table, TONE_NOTICE, json_text_at(difference, "host", ""));
        table_add(table, TONE_PLAIN, json_text_at(difference, "group", "no majority"));
    }
}

/* Hosts that differ in the same way share a table. */
static void add_differing(struct document *document, const struct fleet *fleet)
{
    OWNED_JSON json_t *firsts = json_object();
    /* At the first host of each kind, the names of all of that kind. */
    OWNED_MEMORY json_t **alike = xcalloc(fleet->host_count, sizeof(json_t *));

    for (size_t i = 0; i < fleet->host_count; i++) {
        const struct fleet_host *host = &fleet->hosts[i];
        if (!host->differences)
            continue;

        OWNED_JSON json_t *kind = json_pack("[osO]", json_count(host->group),
                                            host->machine->facts.boot_params, host->differences);
        size_t first = fleet_place_of(firsts, kind, i);
        alike[first] = alike[first] ?: json_array();
        json_array_append_new(alike[first], json_text(host->name));
    }
    document_section(document, SECTION_MAIN, "Hosts that differ from their group");
    for (size_t i = 0; i < fleet->host_count; i++) {
        if (alike[i])
            add_differences(document, &fleet->hosts[i], alike[i]);
        json_decref(alike[i]);
    }
}

/* The first `end` remarks, each with at most `names` of its hosts. */
static void add_remarks(struct document *document, json_t *remarks, enum tone tone, size_t end,
                        size_t names)
{
    size_t shown = 0;
    const char *text;
    json_t *hosts;

    json_object_foreach (remarks, text, hosts) {
        if (shown++ == end) {
            document_paragraph(document, TONE_FAINT, "--full shows %zu more.",
                               json_object_size(remarks) - end);
            return;
        }

        OWNED_MEMORY char *list = fleet_list_names(hosts, names);
        document_paragraph(document, tone, "%s: %s", list, text);
    }
}

static void add_gaps(struct document *document, const struct fleet *fleet, bool in_full)
{
    OWNED_JSON json_t *silent = json_object();

    for (size_t i = 0; i < fleet->host_count; i++)
        if (fleet->hosts[i].no_result)
            fleet_remark(silent, &fleet->hosts[i], "%s", fleet->hosts[i].no_result);
    document_section(document, SECTION_MAIN, "Hosts that gave no result");
    add_remarks(document, silent, TONE_BAD, NOT_FOUND, NOT_FOUND);
    document_section(document, SECTION_MAIN, "Files that were not read");
    for (size_t i = 0; i < fleet->unread_count; i++)
        document_paragraph(document, TONE_PLAIN, "%s (%s): %s", fleet->unread[i].path,
                           fleet->unread[i].kind, fleet->unread[i].reason);
    document_section(document, SECTION_MAIN, "Not counted");
    add_remarks(document, fleet->uncounted, TONE_PLAIN, NOT_FOUND,
                in_full ? NOT_FOUND : FLEET_FEW_NAMES);
    document_section(document, SECTION_MAIN, "Warnings");
    add_remarks(document, fleet->warnings, TONE_NOTICE, in_full ? NOT_FOUND : FEW_WARNINGS,
                in_full ? NOT_FOUND : FLEET_FEW_NAMES);
}

static void add_hosts(struct document *document, const struct fleet *fleet)
{
    if (!fleet->cost_count)
        return;
    document_section(document, SECTION_DETAIL, "Cost by host");

    struct table *table = document_table(document, "Each interval is that of the host's own run");
    table_add_column(table, "host", COLUMN_KEY);
    table_add_columns(table, LIST("group", "study"), COLUMN_RIGHT);
    table_add_column(table, "cost of", COLUMN_LEFT);
    table_add_columns(table, LIST("cost", "interval"), COLUMN_RIGHT);
    for (size_t i = 0; i < fleet->cost_count; i++) {
        const struct fleet_cost *cost = &fleet->costs[i];
        OWNED_MEMORY char *subject = fleet_subject_text(cost->subject);

        for (size_t member = 0; member < cost->host_count; member++) {
            table_add(table, TONE_STRONG, fleet->hosts[cost->figures[member].host].name);
            table_adopt(table, TONE_PLAIN, xformat("%zu", cost->group + 1));
            table_adopt(table, TONE_PLAIN, xformat("%zu", cost->study + 1));
            table_add(table, TONE_PLAIN, subject);
            table_adopt(table, TONE_PLAIN, figures_percent(cost->figures[member].cost.value, true));
            table_adopt(table, TONE_PLAIN, figures_percent_range(cost->figures[member].cost, true));
        }
    }
}

static const char *common_basis(const struct fleet *fleet)
{
    const char *basis = NULL;

    for (size_t i = 0; i < fleet->cost_count; i++) {
        const struct fleet_study *study = &fleet->studies[fleet->costs[i].study];
        const char *own = study->emulated ? "emulated" : study->basis;

        if (basis && !text_equal(basis, own))
            return "mixed";
        basis = own;
    }
    return basis ?: "status";
}

static void describe(const void *subject, const struct printer *printer, struct document *document)
{
    const struct fleet *fleet = subject;
    bool in_full = printer->style.in_full;
    OWNED_MEMORY char *title = xformat("the fleet in %s", fleet->title);
    OWNED_MEMORY char *summary = fleet_summary(fleet);

    document_begin(document, title, common_basis(fleet), summary);
    fleet_describe_sums(document, fleet, in_full);
    add_groups(document, fleet, in_full);
    add_costs(document, fleet);
    add_differing(document, fleet);
    add_gaps(document, fleet, in_full);
    add_hosts(document, fleet);
}

struct view fleet_view(const struct fleet *fleet)
{
    return (struct view){
        "a directory of results", fleet, describe, {fleet_write_json, fleet_write_csv}};
}
