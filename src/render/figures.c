#include "render/figures.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "stats/verdict.h"

/* A bound is of no use when it is beyond this fraction, and so many times the other bound. */
#define USELESS_BOUND 4
#define USELESS_SPREAD 20

static int decimals_for(double size)
{
    return size >= 99.95 ? 0 : size >= 0.1 || size == 0 ? 1 : 2;
}

/* `direction` is -1 for down, 1 for up and 0 for the nearest. */
static char *rounded(double value, int decimals, int direction, bool with_sign)
{
    double scale = pow(10, decimals);
    /* The slack keeps 5.0000000001 from becoming 5.1. */
    double steps = direction < 0   ? floor(value * scale + 1e-6)
                   : direction > 0 ? ceil(value * scale - 1e-6)
                                   : round(value * scale);

    if (fabs(value) >= 1e7)
        return xformat(with_sign ? "%+.1e" : "%.1e", value);
    if (steps == 0)
        return xformat("%.*f", decimals, 0.0);
    return xformat(with_sign ? "%+.*f" : "%.*f", decimals, steps / scale);
}

static char *percent(double fraction, int direction, bool with_sign, const char *suffix)
{
    OWNED_MEMORY char *digits =
        rounded(100 * fraction, decimals_for(fabs(100 * fraction)), direction, with_sign);

    return xformat("%s%s", digits, suffix);
}

static bool is_known(struct interval interval)
{
    return isfinite(interval.low) && isfinite(interval.high);
}

static bool is_useless(double bound, double other)
{
    return bound > USELESS_BOUND && bound > USELESS_SPREAD * other;
}

bool figures_is_useful(struct interval change)
{
    return !is_useless(change.high, change.low) && !is_useless(-change.low, -change.high);
}

/*
 * "LOW to HIGH", less a useless bound. Takes over both texts. `change` is the same interval, with
 * zero for no change. `suffix` is what `low` lacks to stand alone.
 */
static char *useful_range(struct interval change, char *low, const char *suffix, char *high)
{
    OWNED_MEMORY char *from = low;
    OWNED_MEMORY char *to = high;

    if (is_useless(change.high, change.low))
        return change.low > 0 ? xformat("%s%s or more", from, suffix) : xstrdup(FIGURES_TOO_WIDE);
    if (is_useless(-change.low, -change.high))
        return change.high < 0 ? xformat("%s or less", to) : xstrdup(FIGURES_TOO_WIDE);
    return xformat("%s to %s", from, to);
}

static char *ratio_range(struct interval ratios, char *(*digits)(double ratio, int direction))
{
    if (!is_known(ratios))
        return xstrdup("-");
    return useful_range(stats_cost(ratios, BETTER_LOWER), digits(ratios.low, -1), "",
                        digits(ratios.high, 1));
}

char *figures_percent(double fraction, bool with_sign)
{
    return isfinite(fraction) ? percent(fraction, 0, with_sign, "%") : xstrdup("-");
}

char *figures_percent_range(struct interval fractions, bool with_sign)
{
    if (!is_known(fractions))
        return xstrdup("-");
    return useful_range(fractions, percent(fractions.low, -1, with_sign, ""), "%",
                        percent(fractions.high, 1, with_sign, "%"));
}

char *figures_percent_bound(double fraction)
{
    return percent(fabs(fraction), 1, false, "%");
}

static char *times(double ratio, int direction)
{
    return rounded(ratio, ratio < 10 ? 2 : ratio < 100 ? 1 : 0, direction, false);
}

char *figures_times(double ratio)
{
    return times(ratio, 0);
}

char *figures_times_range(struct interval ratios)
{
    return ratio_range(ratios, times);
}

char *figures_value_range(struct interval values, const char *unit)
{
    if (!is_known(values))
        return xstrdup("-");

    OWNED_MEMORY char *low = units_value(values.low, unit);
    OWNED_MEMORY char *high = units_value(values.high, unit);
    /* Bounds closer than the four digits shown would read as an exact value. */
    if (text_equal(low, high)) {
        memory_replace(&low, units_value(values.low - fabs(values.low) / 1000, unit));
        memory_replace(&high, units_value(values.high + fabs(values.high) / 1000, unit));
    }
    return xformat("%s to %s", low, high);
}

static char *ratio_digits(double ratio, int direction)
{
    int decimals = ratio < 0.01 ? 5 : ratio < 10 ? 3 : ratio < 100 ? 2 : 0;

    return rounded(ratio, decimals, direction, false);
}

char *figures_ratio(double ratio)
{
    return isfinite(ratio) ? ratio_digits(ratio, 0) : xstrdup("-");
}

char *figures_ratio_range(struct interval ratios)
{
    return ratio_range(ratios, ratio_digits);
}

json_t *figures_json(const char *key, struct interval interval)
{
    return json_pack("{so so so}", key, json_finite(interval.value), "low",
                     json_finite(interval.low), "high", json_finite(interval.high));
}
