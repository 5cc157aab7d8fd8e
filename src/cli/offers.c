#include "cli/offers.h"

#include "base/text.h"
#include "catalog/factors.h"
#include "catalog/vulnerabilities.h"
#include "catalog/workloads.h"
#include "experiment/document.h"
#include "experiment/recipes.h"
#include "reader/tools/tools.h"

static const char *unsettled(const struct offers *offers)
{
    return offers->typed + offers->kept;
}

void offers_add(struct offers *offers, const char *name, const char *meaning)
{
    if (text_after(name, unsettled(offers)))
        buffer_format(&offers->lines, "%.*s%s\t%s\n", (int)offers->kept, offers->typed, name,
                      meaning ?: "");
}

static void add_all(struct offers *offers, const char *const *names, const char *meaning)
{
    for (; names && *names; names++)
        offers_add(offers, *names, meaning);
}

static struct node *parse_recipe(const struct recipe *recipe)
{
    struct error ignored = {0};

    return recipe ? document_parse(recipe->name, recipe->text, strlen(recipe->text), &ignored)
                  : NULL;
}

void offers_add_workloads(struct offers *offers)
{
    for (size_t i = 0; i < catalog_workload_count; i++)
        offers_add(offers, catalog_workloads[i].name, catalog_workloads[i].summary);
    for (const struct recipe *recipe = recipes; recipe->name; recipe++) {
        OWNED(node) *root = parse_recipe(recipe);

        offers_add(offers, recipe->name, node_text_at(root, "summary"));
    }
}

void offers_add_readers(struct offers *offers)
{
    for (const struct tool_reader *const *reader = tool_readers; *reader; reader++)
        offers_add(offers, (*reader)->name, (*reader)->summary);
}

static void add_mechanisms(struct offers *offers)
{
    for (size_t i = 0; i < catalog_mechanism_count; i++)
        offers_add(offers, catalog_mechanisms[i].name, catalog_mechanisms[i].summary);
}

static void add_vulnerabilities(struct offers *offers)
{
    for (size_t i = 0; i < catalog_vulnerability_count; i++)
        offers_add(offers, catalog_vulnerabilities[i].name, catalog_vulnerabilities[i].title);
}

void offers_add_topics(struct offers *offers)
{
    add_mechanisms(offers);
    offers_add(offers, catalog_smt.name, catalog_smt.summary);
    add_vulnerabilities(offers);
    /* There are so many that they would hide the names. */
    for (size_t i = 0; *unsettled(offers) && i < catalog_vulnerability_count; i++)
        add_all(offers, catalog_vulnerabilities[i].cves, catalog_vulnerabilities[i].title);
}

static void settle_list(struct offers *offers)
{
    const char *comma = strrchr(unsettled(offers), ',');

    if (comma)
        offers->kept = (size_t)(comma + 1 - offers->typed);
}

/* Settles "NAME=" and returns NAME, or NULL while that is still being typed. */
static char *settle_name(struct offers *offers)
{
    const char *name = unsettled(offers);
    size_t length = strcspn(name, "=");

    if (!name[length])
        return NULL;
    offers->kept += length + 1;
    offers->mode = "list";
    return xmemdup(name, length);
}

static void add_name(struct offers *offers, const char *name, const char *ending,
                     const char *meaning)
{
    OWNED_MEMORY char *word = xformat("%s%s", name, ending);

    offers_add(offers, word, meaning);
}

static void add_factors(struct offers *offers, const char *ending)
{
    for (size_t i = 0; i < catalog_factor_count; i++)
        add_name(offers, catalog_factors[i].name, ending, catalog_factors[i].summary);
}

static void add_levels(struct offers *offers, const char *name)
{
    const struct factor *factor = catalog_factor(name);

    for (const struct level *level = factor ? factor->levels : NULL; level && level->name; level++)
        offers_add(offers, level->name, NULL);
}

/* The workload's settings; with `name`, that one's choices. */
static void add_settings(struct offers *offers, const char *name)
{
    const struct workload *builtin = catalog_workload(offers->workload);
    OWNED(node) *root = parse_recipe(recipe_find(offers->workload));
    const struct node *settings = node_at(root, "settings");

    for (const struct workload_param *param = builtin ? builtin->params : NULL;
         param && param->name; param++) {
        if (!name)
            add_name(offers, param->name, "=", param->summary);
        else if (text_equal(name, param->name))
            add_all(offers, param->choices, NULL);
    }
    for (size_t i = 0; i < node_length(settings); i++) {
        const struct node *setting = &settings->items[i];
        const struct node *choices = node_at(setting, "choices");

        if (!name)
            add_name(offers, setting->key, "=", node_text_at(setting, "summary"));
        for (size_t j = 0; name && text_equal(name, setting->key) && j < node_length(choices); j++)
            offers_add(offers, node_item(choices, j)->text, NULL);
    }
}

static void add_axis(struct offers *offers, const char *ending)
{
    OWNED_MEMORY char *name = settle_name(offers);

    if (name) {
        settle_list(offers);
        add_levels(offers, name);
    } else {
        add_factors(offers, ending);
    }
    if (offers->workload)
        add_settings(offers, name);
}

static void add_varied(struct offers *offers)
{
    add_axis(offers, "");
}

static void add_condition(struct offers *offers)
{
    add_axis(offers, "=");
}

static void add_baseline(struct offers *offers)
{
    settle_list(offers);
    add_axis(offers, "=");
}

static void add_factor_names(struct offers *offers)
{
    add_factors(offers, "");
}

static void add_required(struct offers *offers)
{
    offers_add(offers, "all", NULL);
    settle_list(offers);
    add_vulnerabilities(offers);
}

/* By an option's placeholder. Of `choices`, an option has those that its help names. */
static const struct value_kind {
    const char *placeholder;
    const char *mode;
    void (*add)(struct offers *offers);
    const char *const *choices;
} value_kinds[] = {
    {"FILE", .mode = "files"},
    {"RESULT", .mode = "files"},
    {"K", .mode = "files"},
    {"CMD", .mode = "files"},
    {"DIR", .mode = "folders"},
    {"PID", .mode = "pids"},
    {"F[=a,b,...]", .add = add_varied},
    {"P=a,b,...", .add = add_condition},
    {"F=a,G=b", .add = add_baseline},
    {"FACTOR", .add = add_factor_names},
    {"MECHANISM", .add = add_mechanisms},
    {"all|NAME,...", .add = add_required},
    {"TOOL", .add = offers_add_readers},
    {"FORMAT",
     .choices = LIST("text", "json", "csv", "markdown", "html", "svg", "prometheus", "folded")},
    {"HOW", .choices = LIST("auto", "kvm", "tcg")},
    {"WHERE", .choices = LIST("pipe", "null", "inherit")},
    {"KIND", .choices = LIST("single-tenant", "multi-user", "containers", "hypervisor")},
};

void offers_add_values(struct offers *offers, const struct option_row *row)
{
    SCOPED(strlist) words = {0};

    for (const struct value_kind *kind = value_kinds; kind < value_kinds + COUNT(value_kinds);
         kind++) {
        if (!text_equal(kind->placeholder, row->argument))
            continue;
        offers->mode = kind->mode ?: offers->mode;
        if (kind->add)
            kind->add(offers);
        strlist_split(&words, row->help, " ,;:()");
        for (const char *const *choice = kind->choices; choice && *choice; choice++)
            if (strlist_has(&words, *choice))
                offers_add(offers, *choice, NULL);
        return;
    }
    /* A placeholder such as "point|comma" is its own list. */
    if (strchr(row->argument, '|'))
        strlist_split(&words, row->argument, "|");
    add_all(offers, strlist_view(&words), NULL);
}

void offers_clear(struct offers *offers)
{
    buffer_clear(&offers->lines);
}
