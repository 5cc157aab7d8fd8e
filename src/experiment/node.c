/* Reads the nodes of a document, with errors that point into its file. */
#include "base/text.h"
#include "experiment/document.h"

const struct node *node_at(const struct node *map, const char *key)
{
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
        if (text_equal(map->items[i].key, key))
            return &map->items[i];
    return NULL;
}

const char *node_text_at(const struct node *map, const char *key)
{
    const struct node *value = node_at(map, key);

    return value ? value->text : NULL;
}

size_t node_length(const struct node *list)
{
    return !list ? 0 : list->kind == NODE_TEXT ? 1 : list->count;
}

const struct node *node_item(const struct node *list, size_t place)
{
    return list->kind == NODE_TEXT ? list : &list->items[place];
}

bool node_blame(const struct node *node, struct error *err)
{
    return fail_within(err, "%s:%zu%s%s", node->file, node->line, node->key ? ": " : "",
                       node->key ?: "");
}

bool node_refuse(const struct node *node, const char *reason, struct error *err)
{
    error_set(err, ERROR_USAGE, "%s", reason);
    return node_blame(node, err);
}

bool node_expect(const struct node *node, enum node_kind kind, struct error *err)
{
    static const char *const wanted[] = {
        [NODE_TEXT] = "one value",
        [NODE_LIST] = "a list",
        [NODE_MAP] = "indented lines of NAME: VALUE",
    };

    if (node->kind == kind && (kind != NODE_TEXT || *node->text))
        return true;
    if (kind == NODE_TEXT)
        error_hint(err,
                   "put quotes around a value that begins with '{', '[' or '#', or contains ': '");
    error_set(err, ERROR_USAGE, "this needs %s", wanted[kind]);
    return node_blame(node, err);
}

bool node_texts(const struct node *node, struct strlist *texts, struct error *err)
{
    if (node && node->kind == NODE_MAP)
        return node_expect(node, NODE_LIST, err);
    for (size_t i = 0; i < node_length(node); i++) {
        if (!node_expect(node_item(node, i), NODE_TEXT, err))
            return false;
        strlist_add(texts, node_item(node, i)->text);
    }
    return true;
}

bool node_flag(const struct node *node, bool *flag, struct error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};

    for (size_t i = 0; i < COUNT(words); i++) {
        *flag = i % 2;
        if (strcasecmp(words[i], node->text) == 0)
            return true;
    }
    error_set(err, ERROR_USAGE, "this must be true or false, not '%s'", node->text);
    return node_blame(node, err);
}

bool node_unknown_key(const struct node *node, const char *const *known, struct error *err)
{
    error_hint(err, "the keys are the options of 'spectax run --help', and those that 'spectax "
                    "workloads pgbench' shows");
    error_suggest(err, known, node->key);
    return fail(err, ERROR_USAGE, "%s:%zu: unknown key '%s'", node->file, node->line, node->key);
}
