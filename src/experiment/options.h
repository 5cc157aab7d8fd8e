/* The keys of an experiment file that are options of the command line. */
#pragma once

#include "base/option.h"
#include "experiment/source.h"
#include "plan/plan.h"

struct option_target {
    const struct option_table *table;
    void *target;
};

/* `targets` ends with a NULL table. */
void options_list_keys(const struct option_target *targets, struct strlist *keys);
/* The key for "--guest-cpu" or "-o". */
const char *options_key(const struct option_row *row);
/* Whether several add up, so that neither a file's nor the command line's replaces the other. */
bool options_accumulate(const char *key);
bool options_apply(const struct source *source, const struct node *entry,
                   const struct option_target *targets, struct error *err);
/* The entry `vary` or `param`, or NULL. */
bool options_apply_axes(const struct source *source, const struct node *entry, struct plan *plan,
                        struct error *err);
