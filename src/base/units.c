#include "base/units.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

struct scale {
    const char *unit;
    double from;
    double divisor;
    const char *suffix;
};

/* For each unit, the first row that the value reaches. */
static const struct scale scales[] = {
    {"s", 1, 1, " s"},
    {"s", 1e-3, 1e-3, " ms"},
    {"s", 1e-6, 1e-6, " us"},
    {"s", 1e-12, 1e-9, " ns"},
    {"s", 0, 1, " s"},
    {"1/s", 1e9, 1e9, " G/s"},
    {"1/s", 1e6, 1e6, " M/s"},
    {"1/s", 1e4, 1e3, " k/s"},
    {"1/s", 0, 1, "/s"},
    {"bytes", 1 << 30, 1 << 30, " GiB"},
    {"bytes", 1 << 20, 1 << 20, " MiB"},
    {"bytes", 0, 1 << 10, " KiB"},
};

static char *four_figures(double value, const char *suffix)
{
    double size = fabs(value);

    if (size == 0)
        return xformat("0%s", suffix);
    if (size >= 1e12 || size < 1e-3)
        return xformat("%.3e%s", value, suffix);
    return xformat("%.*f%s", (int)fmax(0, 3 - floor(log10(size))), value, suffix);
}

char *units_value(double value, const char *unit)
{
    if (!isfinite(value))
        return xstrdup("-");
    for (size_t i = 0; i < COUNT(scales); i++)
        if (text_equal(scales[i].unit, unit) && fabs(value) >= scales[i].from)
            return four_figures(value / scales[i].divisor, scales[i].suffix);
    return four_figures(value, "");
}

char *units_duration(double seconds)
{
    double minutes = round(seconds / 60);

    if (seconds < 9.95)
        return xformat("%.2g s", fmax(seconds, 0));
    if (seconds < 120)
        return xformat("%.0f s", seconds);
    if (minutes < 120)
        return xformat("%.0f min", minutes);
    return xformat("%.0f h %.0f min", floor(minutes / 60), fmod(minutes, 60));
}

const char *units_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
