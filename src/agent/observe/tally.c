#include "agent/observe/tally.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

static struct tally_slot *slot_for(const struct tally *tally, const char *text)
{
    uint32_t hash = 2166136261U; /* FNV-1a */

    for (const char *next = text; *next; next++)
        hash = (hash ^ (unsigned char)*next) * 16777619U;
    for (size_t place = hash;; place++) {
        struct tally_slot *slot = &tally->slots[place % tally->capacity];

        if (!slot->text || text_equal(slot->text, text))
            return slot;
    }
}

static void grow(struct tally *tally)
{
    struct tally old = *tally;

    tally->capacity = old.capacity ? 2 * old.capacity : 256;
    tally->slots = xcalloc(tally->capacity, sizeof(*tally->slots));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].text)
            *slot_for(tally, old.slots[i].text) = old.slots[i];
    free(old.slots);
}

size_t tally_add(struct tally *tally, const char *text)
{
    if (2 * tally->used >= tally->capacity)
        grow(tally);

    struct tally_slot *slot = slot_for(tally, text);
    if (!slot->text) {
        slot->text = xstrdup(text);
        tally->used++;
    }
    return ++slot->count;
}

void tally_clear(struct tally *tally)
{
    for (size_t i = 0; i < tally->capacity; i++)
        free(tally->slots[i].text);
    free(tally->slots);
    *tally = (struct tally){0};
}
