#include "import/names.h"

#include <math.h>

#include "base/strlist.h"
#include "base/text.h"
#include "catalog/factors.h"
#include "reader/unit.h"

#define RATE_WORDS "tps qps rps iops fps"

static bool is_one_of(const char *name, const char *words)
{
    OWNED_MEMORY char *lower = text_lower(name);

    return *name && !strchr(name, ' ') && text_has_word(words, lower);
}

bool name_has_word(const char *name, const char *words)
{
    OWNED_MEMORY char *lower = text_lower(name);

    for (char *rest = lower, *word; (word = strsep(&rest, " _-./,:;=()[]"));)
        if (*word && text_has_word(words, word))
            return true;
    return false;
}

static bool unit_direction(const char *unit, enum better *better)
{
    OWNED_MEMORY char *spaced = text_replace(unit, "_", " ");
    OWNED_MEMORY char *plain = text_replace(spaced, " per ", "/");
    const char *base = unit_base(plain, &(double){0}) ?: "";
    const char *slash = strrchr(plain, '/');

    *better = text_equal(base, "s") ? BETTER_LOWER : BETTER_HIGHER;
    return text_equal(base, "s") || strchr(base, '/') || is_one_of(unit, RATE_WORDS) ||
           (slash && !isnan(unit_factor(slash + 1, "s")));
}

char *name_split_unit(const char *name, char **unit)
{
    const char *open = strrchr(name, text_ends_with(name, ")") ? '(' : '[');
    bool is_closed = open && (text_ends_with(name, ")") || text_ends_with(name, "]"));

    *unit = is_closed ? xmemdup(open + 1, strlen(open) - 2) : xstrdup("");
    if (unit_is_known(*unit) || is_one_of(*unit, RATE_WORDS)) {
        size_t length = (size_t)(open - name);

        while (length && name[length - 1] == ' ')
            length--;
        return xmemdup(name, length);
    }
    **unit = '\0';
    return xstrdup(name);
}

bool name_direction(const char *name, enum better *better)
{
    OWNED_MEMORY char *unit = NULL;
    OWNED_MEMORY char *rest = name_split_unit(name, &unit);

    if (strcasestr(name, " is better") || strcasestr(name, " are better")) {
        *better = name_has_word(name, "higher more") ? BETTER_HIGHER : BETTER_LOWER;
        return true;
    }
    /* A rate of such things is not one of work, and "day" says when, not how long. */
    if (is_one_of(name, "day hour minute") ||
        name_has_word(rest, "errors failures failed misses timeouts retries dropped"))
        return false;
    if (unit_direction(*unit ? unit : name, better))
        return true;
    *better = BETTER_LOWER;
    if (name_has_word(name, "time latency elapsed duration runtime wall seconds secs ms msec us "
                            "usec ns nsec") ||
        text_ends_with(name, "_s") || text_ends_with(name, "_sec"))
        return true;
    *better = BETTER_HIGHER;
    return name_has_word(name, RATE_WORDS " throughput bandwidth");
}

bool name_is_benchmark(const char *name)
{
    return is_one_of(name, "name command program case operation query") ||
           name_has_word(name, "benchmark benchmarks test tests testcase workload");
}

bool name_is_workload(const char *name)
{
    return name_is_benchmark(name) ||
           is_one_of(name, "clients threads connections concurrency jobs workers processes users "
                           "size scale bs blocksize block_size iodepth");
}

bool name_is_setting(const char *name)
{
    OWNED_MEMORY char *lower = text_lower(name);

    return catalog_factor(lower) || catalog_title(lower) ||
           name_has_word(name, "mitigation mitigations setting config configuration variant");
}

size_t name_of_assignment(const char *text)
{
    size_t length = strcspn(text, "=");

    return length && text[length] && text[length + 1] && !strpbrk(text + length + 1, "=") &&
                   !strchr(text, ' ')
               ? length + 1
               : 0;
}

bool name_is_level(const char *name)
{
    return strchr(name, '=') ||
           name_has_word(name, "off on auto before after baseline default old new with without "
                               "enabled disabled patched unpatched mitigated unmitigated "
                               "vulnerable");
}

bool name_is_counter(const char *name)
{
    return is_one_of(name, "run rep repeat round trial iteration sample #");
}

bool name_is_summary(const char *name)
{
    return is_one_of(name, "total sum mean average avg median stddev geomean") ||
           strcasecmp(name, "grand total") == 0 || strncasecmp(name, "geometric mean", 14) == 0;
}

bool name_is_comment(const char *name)
{
    return strchr(name, '%') || strstr(name, "±") || strstr(name, "Δ") ||
           is_one_of(name, "min max") ||
           name_has_word(name, "change diff difference delta ratio speedup slowdown overhead "
                               "percent pct stddev stdev sd deviation variance cv note notes "
                               "comment comments");
}
