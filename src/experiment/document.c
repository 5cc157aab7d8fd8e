#include "experiment/document.h"

#include <stdlib.h>
#include <yaml.h>

#include "base/text.h"

struct anchor {
    char *name;
    struct node node;
};

struct parsing {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *name;
    const char *text;
    size_t line; /* of the last event, or of the failure */
    size_t nodes;
    size_t bytes;
    struct anchor *anchors;
    size_t anchor_count;
};

/* NOLINTBEGIN(misc-no-recursion): DOCUMENT_DEEPEST bounds it */
static void node_clear(struct node *node)
{
    for (size_t i = 0; i < node->count; i++)
        node_clear(&node->items[i]);
    free(node->items);
    free(node->key);
    free(node->text);
    *node = (struct node){0};
}

void node_free(struct node *root)
{
    if (root)
        node_clear(root);
    free(root);
}

static void parsing_clear(struct parsing *parsing)
{
    for (size_t i = 0; i < parsing->anchor_count; i++) {
        free(parsing->anchors[i].name);
        node_clear(&parsing->anchors[i].node);
    }
    free(parsing->anchors);
    yaml_event_delete(&parsing->event);
    yaml_parser_delete(&parsing->parser);
}

static size_t line_of(const char *text, size_t offset)
{
    size_t line = 1;

    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

static bool next_event(struct parsing *parsing, struct error *err)
{
    const yaml_parser_t *parser = &parsing->parser;

    yaml_event_delete(&parsing->event);
    if (yaml_parser_parse(&parsing->parser, &parsing->event)) {
        parsing->line = parsing->event.start_mark.line + 1;
        return true;
    }
    if (parser->error == YAML_READER_ERROR) {
        parsing->line = line_of(parsing->text, parser->problem_offset);
        error_hint(err, "save the file as UTF-8 text");
        return fail(err, ERROR_USAGE, "%s", parser->problem);
    }
    parsing->line = parser->problem_mark.line + 1;
    error_hint(err, "indent with spaces, not tabs, and put quotes around a value that begins with "
                    "'{', '*' or '&', or that contains ': '");
    if (!parser->context || parser->context_mark.line == parser->problem_mark.line)
        return fail(err, ERROR_USAGE, "this is not valid YAML: %s", parser->problem ?: "no memory");
    return fail(err, ERROR_USAGE, "this is not valid YAML: %s %s from line %zu", parser->problem,
                parser->context, parser->context_mark.line + 1);
}

static bool count_node(struct parsing *parsing, size_t depth, size_t bytes, struct error *err)
{
    parsing->bytes += bytes;
    if (depth > DOCUMENT_DEEPEST)
        return fail(err, ERROR_USAGE, "the nesting is deeper than the limit of %d",
                    DOCUMENT_DEEPEST);
    if (++parsing->nodes > DOCUMENT_MOST_NODES || parsing->bytes > DOCUMENT_LARGEST)
        return fail(err, ERROR_USAGE,
                    "with its anchors and aliases written out, the file is past the limit of %d "
                    "values or %zu MiB",
                    DOCUMENT_MOST_NODES, DOCUMENT_LARGEST >> 20);
    return true;
}

static bool copy(struct parsing *parsing, const struct node *from, size_t depth, struct node *to,
                 struct error *err)
{
    *to = (struct node){
        .kind = from->kind, .file = from->file, .line = from->line, .text = xstrdup(from->text)};
    if (!count_node(parsing, depth, strlen(from->text), err))
        return false;
    for (const struct node *item = from->items; item && item < from->items + from->count; item++) {
        struct node *twin = APPEND(to->items, to->count);

        if (!copy(parsing, item, depth + 1, twin, err))
            return false;
        twin->key = item->key ? xstrdup(item->key) : NULL;
        parsing->bytes += strlen(item->key ?: "");
    }
    return true;
}

static bool read_alias(struct parsing *parsing, size_t depth, struct node *node, struct error *err)
{
    const char *name = (const char *)parsing->event.data.alias.anchor;

    for (size_t i = parsing->anchor_count; i--;)
        if (text_equal(parsing->anchors[i].name, name))
            return copy(parsing, &parsing->anchors[i].node, depth, node, err);
    error_hint(err, "put quotes around a value that begins with '*'");
    return fail(err, ERROR_USAGE, "no anchor &%s is defined above the alias *%s", name, name);
}

static bool read_node(struct parsing *parsing, size_t depth, struct node *node, struct error *err);

static bool read_entry(struct parsing *parsing, size_t depth, struct node *map, struct error *err)
{
    SCOPED(node) key = {0};

    if (!read_node(parsing, depth, &key, err))
        return false;
    if (key.kind != NODE_TEXT)
        return fail(err, ERROR_USAGE, "a key must be plain text");

    const struct node *earlier = node_at(map, key.text);
    if (earlier)
        return fail(err, ERROR_USAGE, "'%s' is already set on line %zu", key.text, earlier->line);

    struct node *value = APPEND(map->items, map->count);
    bool done = next_event(parsing, err) && read_node(parsing, depth, value, err);
    value->key = TAKE(key.text);
    value->line = key.line;
    return done;
}

static bool read_items(struct parsing *parsing, size_t depth, struct node *node, struct error *err)
{
    while (next_event(parsing, err)) {
        if (parsing->event.type == YAML_SEQUENCE_END_EVENT ||
            parsing->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!(node->kind == NODE_MAP
                  ? read_entry(parsing, depth + 1, node, err)
                  : read_node(parsing, depth + 1, APPEND(node->items, node->count), err)))
            return false;
    }
    return false;
}

/* To YAML a bare {port} is a map with one key and no value. */
static void restore_placeholder(const struct parsing *parsing, size_t start, struct node *node)
{
    const struct node *only = node->items;

    if (node->count != 1 || only->kind != NODE_TEXT || *only->text ||
        parsing->event.end_mark.index - start != strlen(only->key) + 2)
        return;

    memory_replace(&node->text, xformat("{%s}", only->key));
    node_clear(node->items);
    node->count = 0;
    node->kind = NODE_TEXT;
}

static bool read_node(struct parsing *parsing, size_t depth, struct node *node, struct error *err)
{
    const yaml_event_t *event = &parsing->event;

    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(parsing, depth, node, err);

    bool is_text = event->type == YAML_SCALAR_EVENT;
    bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    bool in_braces =
        !is_text && !is_list && event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    size_t start = event->start_mark.index;
    size_t length = is_text ? event->data.scalar.length : 0;
    const yaml_char_t *label = is_text   ? event->data.scalar.anchor
                               : is_list ? event->data.sequence_start.anchor
                                         : event->data.mapping_start.anchor;
    OWNED_MEMORY char *name = label ? xstrdup((const char *)label) : NULL;

    *node = (struct node){
        .kind = is_text   ? NODE_TEXT
                : is_list ? NODE_LIST
                          : NODE_MAP,
        .file = parsing->name,
        .line = parsing->line,
        .text = xmemdup(is_text ? (const char *)event->data.scalar.value : "", length),
    };
    if (strlen(node->text) != length)
        return fail(err, ERROR_USAGE, "a value cannot contain a NUL byte");
    if (!count_node(parsing, depth, length, err) ||
        (!is_text && !read_items(parsing, depth, node, err)))
        return false;
    if (in_braces)
        restore_placeholder(parsing, start, node);
    if (!name)
        return true;

    struct anchor *anchor = APPEND(parsing->anchors, parsing->anchor_count);
    anchor->name = TAKE(name);
    return copy(parsing, node, depth, &anchor->node, err);
}
/* NOLINTEND(misc-no-recursion) */

static bool read_only_document(struct parsing *parsing, struct node *root, struct error *err)
{
    /* The start of the stream, then of its document. */
    for (int i = 0; i < 2; i++)
        if (!next_event(parsing, err))
            return false;
    if (parsing->event.type == YAML_STREAM_END_EVENT)
        return fail(err, ERROR_USAGE, "the file is empty");
    if (!next_event(parsing, err) || !read_node(parsing, 0, root, err))
        return false;
    if (root->kind != NODE_MAP) {
        parsing->line = root->line;
        error_hint(err, "'spectax workloads pgbench' prints an example; a command goes after '--'");
        return fail(err, ERROR_USAGE, "an experiment file is lines of KEY: VALUE");
    }
    while (next_event(parsing, err)) {
        const yaml_event_t *event = &parsing->event;

        if (event->type == YAML_STREAM_END_EVENT)
            return true;
        if (event->type != YAML_DOCUMENT_START_EVENT && event->type != YAML_DOCUMENT_END_EVENT &&
            (event->type != YAML_SCALAR_EVENT || event->data.scalar.length))
            return fail(err, ERROR_USAGE,
                        "a second document begins here; a file describes one experiment");
    }
    return false;
}

/* What a copy from a web page or a chat brings along. Lines keep their numbers. */
static char *tidy(const char *text, size_t *length)
{
    char *clean = xcalloc(*length + 1, 1);
    size_t kept = 0;
    bool indenting = true;

    for (size_t at = 0; at < *length; at++) {
        bool is_fence =
            (!at || text[at - 1] == '\n') && *length - at >= 3 && !memcmp(text + at, "```", 3);
        bool is_hard_space = indenting && *length - at >= 2 && !memcmp(text + at, "\xc2\xa0", 2);

        at += is_hard_space;
        clean[kept] = (char)(is_fence ? '#' : is_hard_space ? ' ' : text[at]);
        indenting = clean[kept] == '\n' || (indenting && clean[kept] == ' ') || clean[kept] == ':';
        kept++;
    }
    *length = kept;
    return clean;
}

struct node *document_parse(const char *name, const char *text, size_t length, struct error *err)
{
    OWNED_MEMORY char *clean = tidy(text, &length);
    SCOPED(parsing) parsing = {.name = name, .text = clean, .line = 1};
    OWNED(node) *root = xcalloc(1, sizeof(*root));

    yaml_parser_initialize(&parsing.parser);
    yaml_parser_set_encoding(&parsing.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parsing.parser, (const unsigned char *)clean, length);
    if (read_only_document(&parsing, root, err))
        return TAKE(root);
    error_prefix(err, "%s:%zu", name, parsing.line);
    return NULL;
}
