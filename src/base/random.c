#include "base/random.h"

uint64_t random_next(struct random *random)
{
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

struct random random_stream(uint64_t seed, uint64_t stream)
{
    struct random mixer = {seed};

    mixer.state = random_next(&mixer) + stream;
    return (struct random){random_next(&mixer)};
}

size_t random_below(struct random *random, size_t limit)
{
    /* The bias is limit / 2^64, far below anything that a run could show. */
    return (size_t)(random_next(random) % limit);
}

void random_shuffle(struct random *random, size_t *items, size_t count)
{
    for (; count > 1; count--) {
        size_t pick = random_below(random, count);
        size_t item = items[pick];

        items[pick] = items[count - 1];
        items[count - 1] = item;
    }
}
