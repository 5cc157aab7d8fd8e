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

/* Independent errors are seldom at their worst together, so they add as squares. */
static inline struct interval range_add_independent(struct interval left, struct interval right)
{
    double value = left.value + right.value;

    return (struct interval){value, value - hypot(left.value - left.low, right.value - right.low),
                             value + hypot(left.high - left.value, right.high - right.value)};
}

/* The same for the relative errors of two factors. */
static inline struct interval range_multiply(struct interval left, struct interval right)
{
    double value = left.value * right.value;

    if (!(value > 0))
        return (struct interval){value, left.low * right.low, left.high * right.high};
    return (struct interval){
        value, value / exp(hypot(log(left.value / left.low), log(right.value / right.low))),
        value * exp(hypot(log(left.high / left.value), log(right.high / right.value)))};
}

static inline struct interval range_invert(struct interval range)
{
    return (struct interval){1 / range.value, 1 / range.high, 1 / range.low};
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

/* A damaged file may hold anything, and JSON has no infinity. */
#define TALLY_MOST 1e18

static inline void tally_add_all(json_t *sum, const json_t *tally, double weight)
{
    const char *key;
    json_t *count;

    json_object_foreach ((json_t *)tally, key, count)
        tally_add(sum, key, weight * range_bound(json_number_value(count), 0, TALLY_MOST));
}

static inline double tally_sum(const json_t *tally)
{
    double sum = 0;
    const char *key;
    json_t *count;

    json_object_foreach ((json_t *)tally, key, count)
        sum += json_number_value(count);
    return sum;
}
