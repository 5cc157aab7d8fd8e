/*
 * `--vary each` is one factor. Its levels are all-off, all-on, and no-NAME for each mechanism that
 * runs under all-on and has a switch.
 */
#pragma once

#include "plan/plan.h"

#define EACH_ALL_OFF "all-off"
#define EACH_ALL_ON "all-on"

/* The mechanism that a level turns off alone, or NULL. It points into `level`. */
const char *each_mechanism(const char *level);
/* The boot words that turn it off, or NULL if there are none. `arch` is an enum arch. */
const char *each_off_words(const char *mechanism, unsigned arch);
/* The cell like this one but with `each` at `level`, or NOT_FOUND. */
size_t each_sibling(const struct plan *plan, size_t cell, const char *level);

/* Turns the mechanisms that the user named, if any, into levels. */
void each_spell_levels(struct axis *axis);
/* Whether the plan waits to be told which mechanisms run. */
bool each_is_open(const struct plan *plan);
/* For a venue's probe, while each_is_open: adds a level for each, and lists the cells anew. */
bool each_settle(struct plan *plan, const struct strlist *running, struct error *err);
