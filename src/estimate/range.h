/* Arithmetic on intervals of quantities that cannot be negative. NaN stays NaN. */
#pragma once

#include <math.h>

#include "base/json.h"
#include "stats/estimate.h"

#define RANGE_UNKNOWN ((struct interval){NAN, NAN, NAN})

static inline struct interval range_exact(double value)
{
    return (struct interval){value, value, value};
}

static inline struct interval range_add(struct interval left, struct interval right)
{
    return (struct interval){left.value + right.value, left.low + right.low,
                             left.high + right.high};
}

static inline struct interval range_scale(struct interval range, double factor)
{
    return (struct interval){range.value * factor, range.low * factor, range.high * factor};
}

/* Lets the truth be `factor` times smaller or larger. */
static inline struct interval range_widen(struct interval range, double factor)
{
    return (struct interval){range.value, range.low / factor, range.high * factor};
}

static inline double range_bound(double value, double least, double most)
{
    return value < least ? least : value > most ? most : value;
}

/* Also puts the ends on either side of the value. */
static inline struct interval range_within(struct interval range, double least, double most)
{
    double value = range_bound(range.value, least, most);

    return (struct interval){value, range_bound(range.low, least, value),
                             range_bound(range.high, value, most)};
}

/* NaN for anything but a number. */
static inline double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* A tally is a JSON object of sums, in which a missing key counts as zero. */
static inline double tally_at(const json_t *tally, const char *key)
{
    return json_number_value(json_object_get(tally, key));
}

static inline void tally_add(json_t *tally, const char *key, double amount)
{
    json_object_set_new(tally, key, json_real(tally_at(tally, key) + amount));
}
