/* Values of knobs: as they were read, or as they should be. */
#pragma once

#include "base/json.h"
#include "catalog/knob_switches.h"

struct value {
    const struct knob *knob;
    char *place;
    char *text;
    int refusal; /* the errno of the last write, or 0 */
};

struct values {
    struct value *items;
    size_t count;
};

void values_add(struct values *values, const struct knob *knob, const char *place,
                const char *text);
/* Adds what the knob reads in each of its places, but for those that are there already. */
void values_read_knob(struct values *values, const struct knob *knob);
/* The same, for every knob with one of the roles. */
void values_read_roles(struct values *values, unsigned roles);
/* The knob's first value, or NULL. */
struct value *values_find(const struct values *values, const char *name);
/* "a went from 0 to 1", for each that `now` has otherwise or lacks. */
void values_list_changes(const struct values *then, const struct values *now,
                         struct strlist *changes);
void values_clear(struct values *values);

/* A switch by its name, anything else by its place. */
const char *value_label(const struct value *value);
/* What its place reads now, or NULL. */
char *value_read(const struct value *value);
/* A place that is gone, as with its CPU or container, holds unless it is a switch. */
bool value_holds(const struct value *value);

/*
 * Writes those that do not hold, in the catalog's order, and goes round again because one write
 * can move another knob. Returns whether all hold.
 */
bool values_establish(struct values *values);
