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
/* Reads the knob from each of its files, and adds the values that are not in the list yet. */
void values_read_knob(struct values *values, const struct knob *knob);
/* The same, for every knob with one of the roles. */
void values_read_roles(struct values *values, unsigned roles);
/* The knob's first value, or NULL. */
struct value *values_find(const struct values *values, const char *name);
/* "a went from 0 to 1", for each value that differs in `now` or is missing there. */
void values_list_changes(const struct values *then, const struct values *now,
                         struct strlist *changes);
void values_clear(struct values *values);

/* The knob's current value, or NULL. */
char *value_read(const struct value *value);
/* A file that has gone, with its CPU or container, counts as matching unless it is a switch. */
bool value_holds(const struct value *value);

/*
 * Writes the values that do not match, in the catalog's order, and repeats because one write can
 * change another knob. Returns whether all match.
 */
bool values_establish(struct values *values);
