/* The keys of an experiment file that are options of the command line. */
#include "experiment/sections.h"

#include "base/text.h"
#include "plan/build.h"

const char *options_key(const struct option_row *row)
{
    return text_after(row->name, "--") ?: "result";
}

void options_list_keys(const struct option_target *targets, struct strlist *keys)
{
    for (; targets->table; targets++)
        for (const struct option_row *row = targets->table->rows; row->name; row++)
            strlist_add(keys, options_key(row));
}

bool options_accumulate(const char *key)
{
    return text_index(LIST("metric", "rate", "setup", "prepare", "cleanup", "stage", "env"), key) >=
           0;
}

/* A list as the command line writes it: with commas, and "\," inside an item. */
static char *join(const struct node *list, struct error *err)
{
    SCOPED(strlist) items = {0};
    struct buffer joined = {0};

    if (list->kind == NODE_TEXT)
        return xstrdup(list->text);
    if (!node_texts(list, &items, err))
        return NULL;
    for (size_t i = 0; i < items.count; i++) {
        OWNED_MEMORY char *escaped = text_replace(items.items[i], ",", "\\,");

        buffer_separate(&joined, ",");
        buffer_add_text(&joined, escaped);
    }
    return buffer_take(&joined);
}

/* "NAME=VALUE", from a text or from an entry of a map. */
static char *assignment(const struct node *item, bool is_entry, struct error *err)
{
    if (!is_entry && item->kind == NODE_MAP && item->count == 1) {
        item = item->items;
        is_entry = true;
    }
    if (!is_entry)
        return node_expect(item, NODE_TEXT, err) ? xstrdup(item->text) : NULL;

    OWNED_MEMORY char *value = join(item, err);
    return value ? xformat("%s%s%s", item->key, *value ? "=" : "", value) : NULL;
}

static bool apply_value(const struct node *where, const struct option_target *target,
                        const struct option_row *row, const char *value, struct error *err)
{
    if (!value)
        return false;
    if (row->argument && !*value)
        return node_expect(where, NODE_TEXT, err);
    return target->table->apply(target->target, row->key, value, err) || node_blame(where, err);
}

static const struct option_row *find_row(const struct option_table *table, const char *key)
{
    for (const struct option_row *row = table->rows; row->name; row++)
        if (text_equal(options_key(row), key))
            return row;
    return NULL;
}

static bool apply_row(const struct node *entry, const struct option_target *target,
                      const struct option_row *row, struct error *err)
{
    bool flag;

    /* Slices can be the default, so "slice: false" must turn them off. */
    if (text_equal(row->name, "--slice") && node_flag(entry, &flag, &(struct error){0}) && !flag)
        return apply_value(entry, target, find_row(target->table, "no-slice"), "", err);
    if (!row->argument)
        return node_flag(entry, &flag, err) && (!flag || apply_value(entry, target, row, "", err));
    if (text_equal(row->argument, "LIST")) {
        OWNED_MEMORY char *value = join(entry, err);

        return apply_value(entry, target, row, value, err);
    }
    if (!options_accumulate(entry->key))
        return node_expect(entry, NODE_TEXT, err) &&
               apply_value(entry, target, row, entry->text, err);

    bool is_named = strchr(row->argument, '=');
    for (size_t i = 0; i < node_length(entry); i++) {
        const struct node *item = node_item(entry, i);

        if (!is_named && !node_expect(entry->kind == NODE_MAP ? entry : item, NODE_TEXT, err))
            return false;

        OWNED_MEMORY char *value = assignment(item, entry->kind == NODE_MAP, err);
        if (!apply_value(item, target, row, value, err))
            return false;
    }
    return true;
}

bool options_apply(const struct node *entry, const struct option_target *targets, struct error *err)
{
    for (; targets->table; targets++) {
        const struct option_row *row = find_row(targets->table, entry->key);

        if (row)
            return apply_row(entry, targets, row, err);
    }
    return true;
}

/* "off, on" without brackets is one text to YAML, and two levels to whoever wrote it. */
static void drop_spaces_after_commas(char *text)
{
    for (char *comma = text; (comma = strchr(comma, ',')); comma++) {
        const char *next = comma + 1 + strspn(comma + 1, " ");

        if (comma == text || comma[-1] != '\\')
            memmove(comma + 1, next, strlen(next) + 1);
    }
}

bool options_apply_axes(const struct node *entry, struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < node_length(entry); i++) {
        const struct node *item = node_item(entry, i);
        OWNED_MEMORY char *text = assignment(item, entry->kind == NODE_MAP, err);

        if (!text)
            return false;
        drop_spaces_after_commas(text);
        if (!plan_add_axis(plan, text, text_equal(entry->key, "vary"), err))
            return node_blame(item, err);

        size_t newest =
            text_equal(entry->key, "vary") ? plan->axis_count - 1 : plan_param_count(plan) - 1;
        plan->axes[newest].origin = xformat("%s:%zu", item->file, item->line);
    }
    return true;
}
