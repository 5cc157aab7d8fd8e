#include "import/decimal.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define LONGEST 64
/* Sums and squares of a file's values stay finite. */
#define LARGEST 1e100

/* The separator of thousands that `text` starts with, or NULL. */
static const char *grouping_at(const char *text, enum mark mark)
{
    const char *const *kinds =
        LIST(mark == MARK_POINT ? "," : ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99");

    while (*kinds && !text_after(text, *kinds))
        kinds++;
    return *kinds;
}

/* Copies the digits before the mark. Returns what follows, or NULL if they are badly grouped. */
static const char *read_whole(const char *text, enum mark mark, char *plain)
{
    size_t length = strspn(text, DIGITS);
    const char *grouping = grouping_at(text + length, mark);

    strncat(plain, text, length);
    if (!grouping)
        return text + length;
    if (!length || length > 3 || *text == '0')
        return NULL;
    for (text += length; text_after(text, grouping); text += length) {
        text += strlen(grouping);
        length = strspn(text, DIGITS);
        /* India groups by twos, but for the last three. */
        if (length != 3 && !(length == 2 && *grouping == ',' && text[2] == ','))
            return NULL;
        strncat(plain, text, length);
    }
    return text;
}

bool decimal_parse(const char *text, enum mark mark, struct number *number)
{
    char plain[LONGEST + 1] = "";
    const char *after_minus = text_after(text, "-") ?: text_after(text, "\xe2\x88\x92");
    size_t decimals = 0;

    if (strlen(text) > LONGEST)
        return false;
    text = read_whole(after_minus ?: text + (*text == '+'), mark, plain);
    if (text && *text == (mark == MARK_POINT ? '.' : ',')) {
        decimals = strspn(++text, DIGITS);
        plain[strlen(plain)] = '.';
        strncat(plain, text, decimals);
        text += decimals;
    }
    if (!text || !strpbrk(plain, DIGITS))
        return false;

    double exponent = 0;
    if (*text) {
        const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');

        if ((*text != 'e' && *text != 'E') || !*digits || digits[strspn(digits, DIGITS)])
            return false;
        exponent = strtod(text + 1, NULL);
        strncat(plain, text, LONGEST - strlen(plain));
    }
    number->value = strtod(plain, NULL) * (after_minus ? -1 : 1);
    number->step = pow(10, exponent - (double)decimals);
    return fabs(number->value) < LARGEST;
}

unsigned decimal_marks(const char *text)
{
    struct number number;

    return (decimal_parse(text, MARK_POINT, &number) ? MARK_POINT : 0U) |
           (decimal_parse(text, MARK_COMMA, &number) ? MARK_COMMA : 0U);
}
