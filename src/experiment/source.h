/* An experiment file or a recipe, parsed, and errors that point into it. */
#pragma once

#include "base/strlist.h"
#include "experiment/document.h"

struct source {
    char *name;
    struct node *root;
};

void source_clear(struct source *source);

/* Each puts "NAME:LINE" before a failure. This one always fails. */
bool source_blame(const struct source *source, const struct node *node, struct error *err);
bool source_expect(const struct source *source, const struct node *node, enum node_kind kind,
                   struct error *err);
/* Adds a text, or the texts of a list. NULL adds nothing. */
bool source_texts(const struct source *source, const struct node *node, struct strlist *texts,
                  struct error *err);
bool source_flag(const struct source *source, const struct node *node, bool *flag,
                 struct error *err);
/* Fails, with the closest of the known keys. */
bool source_unknown_key(const struct source *source, const struct node *node,
                        const char *const *known, struct error *err);
