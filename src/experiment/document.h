/* YAML as a tree in which every scalar is a string. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

#define DOCUMENT_LARGEST ((size_t)1 << 20)
#define DOCUMENT_DEEPEST 8
/* Counted with every alias written out, as is the size. */
#define DOCUMENT_MOST_NODES 20000

enum node_kind {
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP,
};

struct node {
    enum node_kind kind;
    const char *file; /* the name given to document_parse, which is not copied */
    size_t line;
    char *key;  /* in a map */
    char *text; /* "" for an empty value and for a list or map */
    struct node *items;
    size_t count;
};

/* `text` is UTF-8. Errors begin with "NAME:LINE". The root is a map. */
struct node *document_parse(const char *name, const char *text, size_t length, struct error *err);
void node_free(struct node *root);
DEFINE_OWNED(node)

/* The value under a key, or NULL; also for a node that is NULL or no map. */
const struct node *node_at(const struct node *map, const char *key);
const char *node_text_at(const struct node *map, const char *key);
/* A single text counts as a list of one. */
size_t node_length(const struct node *list);
const struct node *node_item(const struct node *list, size_t place);

/* Each puts "FILE:LINE" before a failure. The first two always fail. */
bool node_blame(const struct node *node, struct error *err);
bool node_refuse(const struct node *node, const char *reason, struct error *err);
bool node_expect(const struct node *node, enum node_kind kind, struct error *err);
/* Adds a text, or the texts of a list. NULL adds nothing. */
bool node_texts(const struct node *node, struct strlist *texts, struct error *err);
bool node_flag(const struct node *node, bool *flag, struct error *err);
/* Fails, with the closest of the known keys. */
bool node_unknown_key(const struct node *node, const char *const *known, struct error *err);
