#include "experiment/experiment.h"

#include "base/file.h"
#include "base/text.h"
#include "experiment/recipes.h"
#include "experiment/sections.h"
#include "plan/build.h"

/* It travels as one argument of a command. */
#define LARGEST_TEMPLATE ((size_t)64 << 10)

struct loading {
    struct node *root;
    struct plan *plan;
    struct overrides *overrides;
    struct strlist known; /* keys */
    struct strlist given; /* those of them that this file has used */
};

static void loading_clear(struct loading *loading)
{
    node_free(loading->root);
    strlist_clear(&loading->known);
    strlist_clear(&loading->given);
}

static bool apply_command(const struct node *entry, struct plan *plan, struct error *err)
{

    strlist_clear(&plan->command);
    plan->is_script = entry->kind == NODE_TEXT;
    if (plan->is_script)
        strlist_add_all(&plan->command, LIST("/bin/sh", "-c"));
    for (size_t i = 0; i < node_length(entry); i++) {
        const struct node *word = node_item(entry, i);

        /* An argument may be empty. */
        if ((!i || word->kind != NODE_TEXT || entry->kind == NODE_MAP) &&
            !node_expect(entry->kind == NODE_MAP ? entry : word, NODE_TEXT, err))
            return false;
        strlist_add(&plan->command, word->text);
    }
    return true;
}

static bool apply_files(const struct node *entry, struct plan *plan, struct error *err)
{

    if (!node_expect(entry, NODE_MAP, err))
        return false;
    for (size_t i = 0; i < entry->count; i++) {
        const struct node *file = &entry->items[i];
        bool replaced = false;

        if (!node_expect(file, NODE_TEXT, err))
            return false;
        if (!plan_check_file_name(file->key, err) ||
            (strlen(file->text) > LARGEST_TEMPLATE &&
             !fail(err, ERROR_USAGE, "the file is past the limit of %zu KiB",
                   LARGEST_TEMPLATE >> 10)))
            return node_blame(file, err);
        for (size_t at = 0; at < plan->template_count; at++)
            replaced |= text_equal(plan->templates[at].name, file->key);
        if (!replaced)
            *APPEND(plan->templates, plan->template_count) =
                (struct template){xstrdup(file->key), xstrdup(file->text)};
    }
    return true;
}

/* These are not options of the command line. */
static const char *const own_keys[] = {
    "command", "files", "programs", "user", "unset", "external-server", "prefer-slices", NULL,
};

/* These are read out of turn, and cannot stand in a case. */
static const char *const top_keys[] = {
    "summary", "workload", "vary", "param", "settings", "search", "cases", NULL,
};

static bool check_keys(struct loading *loading, const struct node *map, struct error *err)
{

    for (size_t i = 0; i < map->count; i++) {
        const struct node *entry = &map->items[i];

        if (text_index(LIST("change-system", "reboot", "yes"), entry->key) >= 0) {
            error_hint(err, "give --%s on the command line", entry->key);
            return node_refuse(entry, "a file cannot consent to changing the machine", err);
        }
        if (!strlist_has(&loading->known, entry->key))
            return node_unknown_key(entry, strlist_view(&loading->known), err);
        if (map != loading->root && text_index(top_keys, entry->key) >= 0)
            return node_refuse(entry, "this key is not allowed in a case", err);
    }
    return true;
}

/* A file vouches only for its own commands: the user's may not bear running twice at once. */
static bool apply_preference(const struct loading *loading, const struct node *entry,
                             struct error *err)
{
    bool *is_preferred = &loading->plan->slices.is_preferred;
    const struct node *unless = entry->kind == NODE_MAP ? node_at(entry, "unless") : NULL;
    SCOPED(strlist) settings = {0};
    bool has_conditions = unless && entry->count == 1;

    *is_preferred = true;
    if (has_conditions && !node_texts(unless, &settings, err))
        return false;
    if (!has_conditions && !node_flag(entry, is_preferred, err))
        return false;
    for (const char *const *name = strlist_view(&settings); *name; name++)
        *is_preferred &= plan_find_axis(loading->plan, *name) == NOT_FOUND;
    for (const char *const *key =
             LIST("command", "service", "ready", "setup", "prepare", "cleanup", "files");
         *key; key++)
        *is_preferred &= !strlist_has(&loading->overrides->keys, *key);
    return true;
}

static bool apply_entry(struct loading *loading, const struct node *entry, struct error *err)
{
    struct plan *plan = loading->plan;
    const char *key = entry->key;

    strlist_add_once(&loading->given, key);
    /* These three add to what the command line or a file that builds on this one has given. */
    if (text_equal(key, "files"))
        return apply_files(entry, plan, err);
    if (text_equal(key, "programs"))
        return programs_apply(entry, node_at(loading->root, "search"), plan, err);
    if (text_equal(key, "unset"))
        return node_texts(entry, &plan->unset, err);
    if (text_index(top_keys, key) >= 0 ||
        (strlist_has(&loading->overrides->keys, key) && !options_accumulate(key)))
        return true;
    if (text_equal(key, "command"))
        return apply_command(entry, plan, err);
    if (text_equal(key, "external-server"))
        return node_flag(entry, &plan->external_server, err);
    if (text_equal(key, "prefer-slices"))
        return apply_preference(loading, entry, err);
    if (text_equal(key, "user")) {
        memory_replace(&plan->user, xstrdup(entry->text));
        return node_expect(entry, NODE_TEXT, err);
    }
    return options_apply(entry, loading->overrides->targets, err);
}

static bool apply_entries(struct loading *loading, const struct node *map, struct error *err)
{
    for (size_t i = 0; i < map->count; i++)
        if (!apply_entry(loading, &map->items[i], err))
            return false;
    return true;
}

/* Its key is SETTING=VALUE. */
static bool apply_case(struct loading *loading, const struct node *entry, struct error *err)
{
    size_t length = strcspn(entry->key, "=");
    OWNED_MEMORY char *name = xmemdup(entry->key, length);
    const char *value = defaults_single_value(loading->plan, name);

    if (!node_expect(entry, NODE_MAP, err) || !check_keys(loading, entry, err))
        return false;
    if (!entry->key[length] || !node_at(node_at(loading->root, "settings"), name))
        return node_refuse(entry, "a case is named SETTING=VALUE, for one of the file's settings",
                           err);
    if (!value) {
        error_hint(err, "run spectax once for each value");
        return fail(err, ERROR_USAGE, "%s takes one value, since it decides what %s runs", name,
                    entry->file);
    }
    /* Nothing else need use the setting. */
    strlist_add_once(&loading->plan->deciding_names, name);
    return !text_equal(value, entry->key + length + 1) || apply_entries(loading, entry, err);
}

static bool apply_cases(struct loading *loading, struct error *err)
{
    const struct node *cases = node_at(loading->root, "cases");

    if (cases && !node_expect(cases, NODE_MAP, err))
        return false;
    for (size_t i = 0; cases && i < cases->count; i++)
        if (!apply_case(loading, &cases->items[i], err))
            return false;
    return true;
}

static bool apply_axes(struct loading *loading, struct error *err)
{
    const struct node *root = loading->root;
    OWNED(plan) *own = plan_new();

    if (!options_apply_axes(node_at(root, "param"), own, err) ||
        !options_apply_axes(node_at(root, "vary"), own, err))
        return false;
    for (size_t i = 0; i < own->axis_count; i++)
        if (plan_find_axis(loading->plan, own->axes[i].name) == NOT_FOUND &&
            !plan_adopt_axis(loading->plan, &own->axes[i], err))
            return false;
    return true;
}

/* What is built on runs its hooks first. */
static bool apply_under_hooks(struct loading *loading, struct error *err)
{
    struct plan *plan = loading->plan;
    struct strlist *lists[] = {&plan->setup, &plan->prepare, &plan->cleanup};
    struct strlist later[COUNT(lists)];

    for (size_t i = 0; i < COUNT(lists); i++) {
        later[i] = *lists[i];
        *lists[i] = (struct strlist){0};
    }

    bool done = apply_entries(loading, loading->root, err) && apply_cases(loading, err);
    for (size_t i = 0; i < COUNT(lists); i++) {
        strlist_add_all(lists[i], strlist_view(&later[i]));
        strlist_clear(&later[i]);
    }
    return done;
}

/* Returns the workload that the file builds on, "" for none, and NULL on failure. */
static char *load(const char *name, const char *text, size_t length, struct plan *plan,
                  struct overrides *overrides, struct error *err)
{
    struct node *root = document_parse(name, text, length, err);
    SCOPED(loading) loading = {.root = root, .plan = plan, .overrides = overrides};

    if (!root)
        return NULL;
    options_list_keys(overrides->targets, &loading.known);
    strlist_add_all(&loading.known, top_keys);
    strlist_add_all(&loading.known, own_keys);

    const struct node *base = node_at(root, "workload");
    if (!check_keys(&loading, root, err) || !apply_axes(&loading, err) ||
        !defaults_apply(node_at(root, "settings"), plan, err) ||
        !apply_under_hooks(&loading, err) || (base && !node_expect(base, NODE_TEXT, err)))
        return NULL;
    for (size_t i = 0; i < loading.given.count; i++)
        strlist_add_once(&overrides->keys, loading.given.items[i]);
    if (base && !recipe_find(base->text) &&
        !(plan->command.count ? fail(err, ERROR_USAGE, "with 'command', this must name a recipe")
                              : recipe_check_workload(base->text, err))) {
        node_blame(base, err);
        return NULL;
    }
    if (base || plan->command.count)
        return xstrdup(base ? base->text : "");
    error_hint(err, "add 'command: [PROGRAM, ARGUMENT]' or 'workload: NAME'");
    error_set(err, ERROR_USAGE, "%s:%zu: there is nothing to run", name, root->line);
    return NULL;
}

bool experiment_use_workload(const char *name, struct draft *draft, struct overrides *overrides,
                             struct error *err)
{
    const struct recipe *recipe = recipe_find(name);

    if (!recipe)
        return recipe_check_workload(name, err) &&
               plan_use_workload(draft->plan, name, draft->has_warmup, err);
    if (!draft->plan->recipe)
        draft->plan->recipe = xstrdup(name);

    OWNED_MEMORY char *base =
        load(name, recipe->text, strlen(recipe->text), draft->plan, overrides, err);
    return base != NULL;
}

bool experiment_apply(const char *name, const char *text, size_t length, struct draft *draft,
                      struct overrides *overrides, struct error *err)
{
    OWNED_MEMORY char *base = load(name, text, length, draft->plan, overrides, err);

    if (!base || (*base && !experiment_use_workload(base, draft, overrides, err)))
        return false;
    if (!draft->plan->workload)
        memory_replace(&draft->plan->recipe, xstrdup(file_base_name(name)));
    return true;
}
