/* How often each distinct text was seen. Zero-initialise it. */
#pragma once

#include <stddef.h>

struct tally_slot {
    char *text; /* NULL: free */
    size_t count;
};

struct tally {
    struct tally_slot *slots;
    size_t capacity;
    size_t used;
};

/* Returns the text's count. */
size_t tally_add(struct tally *tally, const char *text);
void tally_clear(struct tally *tally);
