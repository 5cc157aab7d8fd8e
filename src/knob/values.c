#include "knob/values.h"

#include <errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "knob/backend.h"

#define MOST_ROUNDS 3

void values_add(struct values *values, const struct knob *knob, const char *place, const char *text)
{
    *APPEND(values->items, values->count) = (struct value){knob, xstrdup(place), xstrdup(text), 0};
}

static const struct value *find_place(const struct values *values, const char *place)
{
    for (size_t i = 0; i < values->count; i++)
        if (text_equal(values->items[i].place, place))
            return &values->items[i];
    return NULL;
}

void values_read_knob(struct values *values, const struct knob *knob)
{
    SCOPED(strlist) places = {0};

    backend_of(knob)->find(knob, &places);
    for (size_t i = 0; i < places.count; i++) {
        const char *place = places.items[i];
        OWNED_MEMORY char *text = find_place(values, place) ? NULL : backend_of(knob)->read(place);

        if (text)
            values_add(values, knob, place, text);
    }
}

void values_read_roles(struct values *values, unsigned roles)
{
    for (const struct knob *knob = catalog_knobs; knob->name; knob++)
        if (knob->role & roles)
            values_read_knob(values, knob);
}

struct value *values_find(const struct values *values, const char *name)
{
    for (size_t i = 0; i < values->count; i++)
        if (text_equal(values->items[i].knob->name, name))
            return &values->items[i];
    return NULL;
}

void values_list_changes(const struct values *then, const struct values *now,
                         struct strlist *changes)
{
    for (size_t i = 0; i < then->count; i++) {
        const struct value *before = &then->items[i];
        const struct value *after = find_place(now, before->place);
        bool has_name = before->knob->role & (ROLE_SWITCH | ROLE_PROOF);

        if (!after || !text_equal(after->text, before->text))
            strlist_format(changes, "%s went from %s to %s",
                           has_name ? before->knob->name : before->place, before->text,
                           after ? after->text : "unreadable");
    }
}

void values_clear(struct values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        free(values->items[i].place);
        free(values->items[i].text);
    }
    free(values->items);
    *values = (struct values){0};
}

char *value_read(const struct value *value)
{
    return backend_of(value->knob)->read(value->place);
}

static bool reads_right(const struct value *value)
{
    OWNED_MEMORY char *now = value_read(value);

    return now ? text_equal(now, value->text) : value->knob->role != ROLE_SWITCH;
}

bool value_holds(const struct value *value)
{
    return (value->knob->is_unverifiable && !value->refusal) || reads_right(value);
}

static void write_value(struct value *value)
{
    const struct knob_backend *backend = backend_of(value->knob);
    const char *second_way = text_equal(value->text, "1") ? value->knob->second_way_to_1 : NULL;

    value->refusal = backend->write(value->place, value->text) ? 0 : errno;
    if (second_way && !value->refusal && !reads_right(value))
        backend->write(value->place, second_way);
}

static bool all_hold(const struct values *values)
{
    for (size_t i = 0; i < values->count; i++)
        if (!value_holds(&values->items[i]))
            return false;
    return true;
}

bool values_establish(struct values *values)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        for (const struct knob *knob = catalog_knobs; knob->name; knob++)
            for (size_t i = 0; i < values->count; i++)
                if (values->items[i].knob == knob && !reads_right(&values->items[i]))
                    write_value(&values->items[i]);
        if (all_hold(values))
            return true;
    }
    return false;
}
