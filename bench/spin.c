/*
 * spin PASSES   a loop whose time is proportional to PASSES, so that a cost can be planted
 * spin          a neighbour that walks 32 MiB for 0.2 to 1.5 s, and then sleeps for 0.3 to 2 s
 */
#include <stdlib.h>

#include "base/clock.h"

#define NEIGHBOUR_BYTES ((size_t)32 << 20)
#define CACHE_LINE 64

static int64_t between_ns(double least_s, double most_s)
{
    return (int64_t)((least_s + drand48() * (most_s - least_s)) * NS_PER_S);
}

static _Noreturn void be_neighbour(void)
{
    static volatile char memory[NEIGHBOUR_BYTES];

    for (;;) {
        struct timespec rest = clock_timespec(between_ns(0.3, 2));

        for (int64_t end_ns = clock_now_ns() + between_ns(0.2, 1.5); clock_now_ns() < end_ns;)
            for (size_t i = 0; i < NEIGHBOUR_BYTES; i += CACHE_LINE)
                memory[i]++;
        nanosleep(&rest, NULL);
    }
}

int main(int argc, char **argv)
{
    uint64_t state = 1;

    if (argc < 2)
        be_neighbour();
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        state = state * 6364136223846793005U + 1;
    /* Never true in practice; it keeps the loop. */
    return state == 0;
}
