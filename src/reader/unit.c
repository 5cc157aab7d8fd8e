#include "reader/unit.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

/* A bare "m" is not here: it may be minutes, milli or millions. */
static const struct {
    const char *names;
    double seconds;
} times[] = {
    {"ps psec picosecond", 1e-12},
    {"ns nsec nanosecond nano", 1e-9},
    {"us µs μs usec µsec μsec microsecond micro", 1e-6},
    {"ms msec millisecond milli", 1e-3},
    {"s sec second", 1},
    {"min minute", 60},
    {"h hr hour", 3600},
    {"day", 86400},
};

/* The longest first, or GiB would be a thousand MiB. */
static const struct prefix {
    const char *name;
    double factor;
} prefixes[] = {
    {"ki", 0x1p10}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"k", 1e3},
    {"K", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},    {"", 1},
};

static size_t word_length(const char *text)
{
    size_t length = 0;

    while (isalpha((unsigned char)text[length]) || (unsigned char)text[length] >= 0x80 ||
           text[length] == '%' || (text[length] == '/' && isalpha((unsigned char)text[length + 1])))
        length++;
    return length;
}

static bool is_prefix(const char *text, size_t length)
{
    for (size_t i = 0; length && i < COUNT(prefixes); i++)
        if (strlen(prefixes[i].name) == length && text_after(text, prefixes[i].name))
            return true;
    return false;
}

struct printed_unit unit_after(const char *rest)
{
    struct printed_unit unit = {""};
    const char *word = rest + strspn(rest, " \t[(");
    size_t length = word_length(word);
    /* "1.2k req/s" has the unit "kreq/s". */
    const char *next = word + length + strspn(word + length, " \t");
    size_t next_length = is_prefix(word, length) ? word_length(next) : 0;

    /* The name of the next field is no unit. */
    if (word > rest && word[length] == '=')
        return unit;
    /* The 1 of "1h30m" is not the whole value, so it must not be scaled. */
    OWNED_MEMORY char *text = xformat("%.*s%.*s%s", (int)length, word, (int)next_length, next,
                                      length && isdigit((unsigned char)word[length]) ? "..." : "");
    memcpy(unit.text, text, strnlen(text, UNIT_LONGEST));
    text_make_printable(unit.text, strlen(unit.text), false);
    return unit;
}

size_t unit_split(const char *text, struct printed_unit *unit)
{
    size_t length = strspn(text, "+-0123456789.,' ");

    if (tolower((unsigned char)text[length]) == 'e') {
        size_t digits = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');

        if (isdigit((unsigned char)text[digits]))
            length = digits + strspn(text + digits, "0123456789");
    }
    while (length && text[length - 1] == ' ')
        length--;
    *unit = unit_after(text + length);

    OWNED_MEMORY char *rest = text_replace(text + length, " ", "");
    return strcspn(text, "0123456789") < length && text_equal(rest, unit->text) ? length : 0;
}

/* Without a plural's "s". The case stays, since "Mb" and "MB" differ. */
static char *singular(const char *word)
{
    size_t length = strlen(word);
    bool is_plural =
        length > 2 && word[length - 1] == 's' && isalpha((unsigned char)word[length - 2]);

    if (strcasecmp(word, "byte") == 0 || strcasecmp(word, "bytes") == 0)
        return xstrdup("B");
    return xmemdup(word, length - is_plural);
}

static double seconds_of(const char *word)
{
    /* In a symbol the case matters: "Ms" is not "ms". */
    OWNED_MEMORY char *lower = strlen(word) > 2 ? text_lower(word) : xstrdup(word);
    OWNED_MEMORY char *name = singular(lower);

    for (size_t i = 0; i < COUNT(times); i++)
        if (text_has_word(times[i].names, name))
            return times[i].seconds;
    return NAN;
}

/* Of two words without a prefix. */
static double plain_factor(const char *from, const char *to)
{
    OWNED_MEMORY char *one = singular(from);
    OWNED_MEMORY char *other = singular(to);

    if (text_equal(one, "bit") && text_equal(other, "B"))
        return 0.125;
    if (text_equal(one, "B") && text_equal(other, "bit"))
        return 8;
    return text_equal(one, other) ? 1 : NAN;
}

static double word_factor(const char *from, const char *to)
{
    if (!isnan(seconds_of(from)) || !isnan(seconds_of(to)))
        return seconds_of(from) / seconds_of(to);
    for (const struct prefix *one = prefixes; one < prefixes + COUNT(prefixes); one++) {
        for (const struct prefix *other = prefixes; other < prefixes + COUNT(prefixes); other++) {
            const char *left = text_after(from, one->name);
            const char *right = text_after(to, other->name);

            if (left && right && !isnan(plain_factor(left, right)))
                return plain_factor(left, right) * one->factor / other->factor;
        }
    }
    return NAN;
}

struct fraction {
    char *top;
    const char *bottom; /* in the memory of `top`, or NULL */
};

static void fraction_clear(struct fraction *fraction)
{
    memory_replace(&fraction->top, NULL);
}

static struct fraction fraction_of(const char *unit)
{
    OWNED_MEMORY char *half = text_replace(unit, " Per ", "/");
    struct fraction fraction = {text_replace(half, " per ", "/"), NULL};
    char *slash = strchr(fraction.top, '/');

    if (slash) {
        *slash = '\0';
        fraction.bottom = text_trim(slash + 1);
    }
    text_trim(fraction.top);
    return fraction;
}

double unit_factor(const char *from, const char *to)
{
    if (text_equal(from, to))
        return 1;

    SCOPED(fraction) one = fraction_of(from);
    SCOPED(fraction) other = fraction_of(to);
    if (!one.bottom || !other.bottom)
        return one.bottom || other.bottom ? NAN : word_factor(one.top, other.top);
    return word_factor(one.top, other.top) / word_factor(one.bottom, other.bottom);
}

bool unit_is_known(const char *unit)
{
    SCOPED(fraction) parts = fraction_of(unit);

    return !isnan(seconds_of(parts.top)) ||
           (strlen(parts.top) > 1 && !isnan(word_factor(parts.top, "B"))) ||
           (parts.bottom && !isnan(seconds_of(parts.bottom)));
}

/* How many things a word counts: 1e6 for "Mops", and 1 for "Messages". NaN for one such as "Mb" or
 * "MFLOPS", whose first letter may be a prefix. */
static double count_of(const char *word)
{
    for (const char *const *thing = LIST("", "op", "req", "item", "msg", "it"); *thing; thing++)
        if (!isnan(word_factor(word, *thing)))
            return word_factor(word, *thing);

    OWNED_MEMORY char *lower = text_lower(word);
    OWNED_MEMORY char *name = singular(lower);
    bool may_be_multiple = *word && (strchr("kKMGT", *word) || strchr(word, ' '));
    return !may_be_multiple || text_has_word("transaction token message key task", name) ? 1 : NAN;
}

const char *unit_base(const char *unit, double *factor)
{
    SCOPED(fraction) parts = fraction_of(unit);
    double period = parts.bottom ? seconds_of(parts.bottom) : NAN;
    double seconds = seconds_of(parts.top);
    double bytes = word_factor(parts.top, "B");
    const char *base;

    if (isnan(period)) {
        base = isnan(seconds) ? "bytes" : "s";
        *factor = (isnan(seconds) ? bytes : seconds) / (parts.bottom ? count_of(parts.bottom) : 1);
    } else {
        base = isnan(bytes) ? "1/s" : "bytes/s";
        *factor = (!isnan(seconds) ? NAN : isnan(bytes) ? count_of(parts.top) : bytes) / period;
    }
    return isnan(*factor) ? NULL : base;
}
