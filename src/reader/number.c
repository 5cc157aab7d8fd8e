#include "reader/number.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define LONGEST 128
/* Sums of squares of such values still fit a double. */
#define LARGEST 1e100

/* The separator of thousands that `text` starts with, or NULL. */
static const char *grouping_at(const char *text, enum mark mark)
{
    const char *const *kinds = LIST(mark == MARK_POINT ? "," : ".", " ", "'", "\xe2\x80\x99");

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

static bool parse(const char *text, enum mark mark, struct number *number)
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
    return true;
}

bool number_parse_marked(const char *text, enum mark mark, struct number *number)
{
    return parse(text, mark, number) && fabs(number->value) < LARGEST;
}

unsigned number_marks(const char *text)
{
    struct number number;

    return (number_parse_marked(text, MARK_POINT, &number) ? MARK_POINT : 0U) |
           (number_parse_marked(text, MARK_COMMA, &number) ? MARK_COMMA : 0U);
}

enum number_style number_style_of_mark(const char *name)
{
    return text_equal(name, "point")   ? NUMBER_POINT
           : text_equal(name, "comma") ? NUMBER_COMMA
                                       : NUMBER_ANY;
}

const char *number_style_mark_name(enum number_style style)
{
    return style == NUMBER_POINT ? "point" : style == NUMBER_COMMA ? "comma" : NULL;
}

static const char *quote(const char *text, struct error *err)
{
    return error_quote(err, text, strnlen(text, 60));
}

bool number_parse(const char *text, struct number *number, struct error *err)
{
    return number_parse_as(text, NUMBER_ANY, number, err);
}

bool number_parse_as(const char *text, enum number_style style, struct number *number,
                     struct error *err)
{
    OWNED_MEMORY char *plain = text_trim(text_plain_spaces(xstrdup(text)));
    size_t length = strlen(plain);
    struct number by_comma;

    /* The full stop or comma of the sentence around it. */
    if (length > 1 && strchr(".,", plain[length - 1]))
        plain[length - 1] = '\0';

    bool has_comma = strchr(plain, ',');
    bool is_count = style == NUMBER_COUNT;
    bool fits_point = style != NUMBER_COMMA && !(is_count && strchr(plain, '.')) &&
                      parse(plain, MARK_POINT, number);
    bool fits_comma =
        style != NUMBER_POINT && !(is_count && has_comma) && parse(plain, MARK_COMMA, &by_comma);
    if (!fits_point && !fits_comma && number_style_mark_name(style))
        return fail(err, ERROR_FAILED, "%s is not a number with a decimal %s", quote(plain, err),
                    number_style_mark_name(style));
    if (!fits_point && !fits_comma)
        return fail(err, ERROR_FAILED, "%s is not a %s", quote(plain, err),
                    is_count ? "count" : "number");
    if (fits_point && fits_comma && has_comma && style == NUMBER_ANY) {
        error_hint(err, "make the command print it plainly, for example with LC_ALL=C");
        error_set(err, ERROR_FAILED, "in %s the comma may mark thousands or decimals",
                  quote(plain, err));
        err->code = NUMBER_AMBIGUOUS;
        return false;
    }
    if (fits_comma && (has_comma || !fits_point))
        *number = by_comma;
    if (fabs(number->value) > LARGEST || !isnormal(number->step) ||
        (number->value != 0 && fabs(number->value) < 1 / LARGEST))
        return fail(err, ERROR_FAILED, "%s is out of range", quote(plain, err));
    number->step = is_count ? 0 : number->step;
    return true;
}
