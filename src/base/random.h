/* SplitMix64: the same seed gives the same numbers on every machine and in every release. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

/* One of many independent streams of a seed. */
struct random random_stream(uint64_t seed, uint64_t stream);
uint64_t random_next(struct random *random);
/* From 0 to limit - 1. */
size_t random_below(struct random *random, size_t limit);
void random_shuffle(struct random *random, size_t *items, size_t count);
