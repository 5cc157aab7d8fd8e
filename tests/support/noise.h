/* Seeded noise. */
#pragma once

#include <math.h>

#include "base/random.h"

static inline double noise_uniform(struct random *random)
{
    return ((double)(random_next(random) >> 11) + 0.5) / 0x1p53;
}

static inline double noise_normal(struct random *random)
{
    double radius = sqrt(-2 * log(noise_uniform(random)));

    return radius * cos(2 * M_PI * noise_uniform(random));
}
