#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"

#define LONGEST_DURATION_S (366.0 * 24 * 3600)

bool parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value,
                 struct error *err)
{
    char *end;

    errno = 0;
    *value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || *value < least || *value > most)
        return fail(err, ERROR_USAGE, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64,
                    text, least, most);
    return true;
}

/* Digits with at most one point: none of strtod's signs, hex, "inf" or "nan". Returns the rest. */
static const char *plain_decimal(const char *text, double *value)
{
    size_t length = strspn(text, "0123456789.");
    OWNED_MEMORY char *digits = xmemdup(text, length);
    char *end;

    *value = strtod(digits, &end);
    return length && length < 32 && !*end ? text + length : NULL;
}

bool parse_duration(const char *text, double *seconds, struct error *err)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}};
    const char *suffix = plain_decimal(text, seconds);

    for (size_t i = 0; suffix && i < COUNT(units); i++) {
        if (!text_equal(suffix, units[i].suffix))
            continue;
        *seconds *= units[i].seconds;
        if (*seconds < 1e-6 || *seconds > LONGEST_DURATION_S)
            return fail(err, ERROR_USAGE, "'%s' must be above zero and at most a year", text);
        return true;
    }
    return fail(err, ERROR_USAGE, "'%s' is not a time such as 200ms, 0.5s, 2m or 1h", text);
}

bool parse_percent(const char *text, double *fraction, struct error *err)
{
    const char *suffix = plain_decimal(text, fraction);

    if (!suffix || (*suffix && !text_equal(suffix, "%")))
        return fail(err, ERROR_USAGE, "'%s' is not a percentage such as 5%% or 0.5%%", text);
    *fraction /= 100;
    return true;
}

bool parse_ranges(const char *text, bool *members, size_t limit, struct error *err)
{
    SCOPED(strlist) ranges = {0};

    parse_list(text, &ranges);
    for (size_t i = 0; i < ranges.count; i++) {
        char *dash = strchr(ranges.items[i], '-');
        uint64_t first;
        uint64_t last;

        if (dash)
            *dash = '\0';
        if (!parse_whole(ranges.items[i], 0, limit - 1, &first, err) ||
            !parse_whole(dash ? dash + 1 : ranges.items[i], first, limit - 1, &last, err))
            return fail(err, ERROR_USAGE, "'%s' is not a list such as 0,2-3 of numbers up to %zu",
                        text, limit - 1);
        while (first <= last)
            members[first++] = true;
    }
    return true;
}

bool parse_choice(const char *const *choices, const char *text, struct error *err)
{
    SCOPED(strlist) list = {0};

    if (text_index(choices, text) >= 0)
        return true;
    strlist_add_all(&list, choices);
    OWNED_MEMORY char *known = strlist_join(&list, ", ");
    return fail(err, ERROR_USAGE, "'%s' is not one of %s", text, known);
}

void parse_list(const char *text, struct strlist *items)
{
    struct buffer item = {0};

    for (; *text; text++) {
        if (*text == ',') {
            strlist_adopt(items, buffer_take(&item));
            continue;
        }
        text += text[0] == '\\' && text[1] == ',';
        buffer_add(&item, text, 1);
    }
    strlist_adopt(items, buffer_take(&item));
}
