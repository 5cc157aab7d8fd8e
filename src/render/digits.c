/* Fast conversion of numbers to text. */
#include "render/figures.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

#define PLACES 24

/* Each is exact as a double. */
static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233"
                            "34353637383940414243444546474849505152535455565758596061626364656667"
                            "6869707172737475767778798081828384858687888990919293949596979899";

static void write_eight(char *to, uint32_t number)
{
    for (size_t end = 8; end; end -= 2, number /= 100)
        memcpy(to + end - 2, pairs + 2 * (size_t)(number % 100), 2);
}

/* The most decimals that leave no more than the significant digits. */
static size_t decimals_for(double size)
{
    int exponent;

    frexp(size, &exponent);

    /* log10(2) is close to 1233/4096. Adding 100 keeps the division from rounding up. */
    int decimals = DIGITS_SIGNIFICANT - 1 + 100 - ((exponent - 1) * 1233 + 100 * 4096) / 4096;
    size_t most = decimals < (int)COUNT(powers) ? (size_t)decimals : COUNT(powers) - 1;
    return most - (size * powers[most] >= powers[DIGITS_SIGNIFICANT]);
}

char *digits_write(char *to, double value)
{
    /* The digits end at PLACES, after zeros. The rest lets them be copied in pieces of one size. */
    char digits[2 * PLACES] = "00000000";
    double size = fabs(value);

    if (!(size < powers[DIGITS_SIGNIFICANT]) || (size > 0 && size < 1e-8))
        return NULL;

    size_t decimals = size > 0 ? decimals_for(size) : 0;
    uint64_t scaled = (uint64_t)llrint(size * powers[decimals]);
    write_eight(digits + 8, (uint32_t)(scaled / 100000000));
    write_eight(digits + 16, (uint32_t)(scaled % 100000000));

    size_t point = PLACES - decimals;
    size_t first = point - 1 < 8 ? point - 1 : 8;
    size_t end = PLACES;
    while (first < point - 1 && digits[first] == '0')
        first++;
    while (end > point && digits[end - 1] == '0')
        end--;
    if (value < 0)
        *to++ = '-';
    memcpy(to, digits + first, PLACES);
    to += point - first;
    if (end == point)
        return to;
    *to++ = '.';
    memcpy(to, digits + point, PLACES);
    return to + (end - point);
}
