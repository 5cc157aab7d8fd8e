/* The parts of an experiment file, each of which adds to a plan. */
#pragma once

#include "base/option.h"
#include "experiment/document.h"
#include "plan/plan.h"

struct option_target {
    const struct option_table *table;
    void *target;
};

/* An experiment file's key for "--guest-cpu" or "-o". */
const char *options_key(const struct option_row *row);

/* In options.c: the keys that are options of the command line. `targets` ends with a NULL table. */
void options_list_keys(const struct option_target *targets, struct strlist *keys);
/* Whether several add up, so that neither a file's nor the command line's replaces the other. */
bool options_accumulate(const char *key);
bool options_apply(const struct node *entry, const struct option_target *targets,
                   struct error *err);
/* The entry `vary` or `param`, or NULL. */
bool options_apply_axes(const struct node *entry, struct plan *plan, struct error *err);

/*
 * `settings`, which may be NULL: names with a default that --param or --vary may override. Checks
 * the values of each that is an axis of the plan, and makes a constant of each other one.
 */
bool defaults_apply(const struct node *settings, struct plan *plan, struct error *err);
/* The one value that a setting has, or NULL when it has several or none. */
const char *defaults_single_value(const struct plan *plan, const char *name);
/* Of an entry under `settings`; NULL when the user must give a value. */
const char *defaults_of(const struct node *setting);

/*
 * Finds each of `programs`, whose name then stands for its path. It looks beside the first of them,
 * so that all are of one version, then in PATH, then in the folders under `search`.
 */
bool programs_apply(const struct node *programs, const struct node *search, struct plan *plan,
                    struct error *err);
