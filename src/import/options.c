#include "import/options.h"

#include <strings.h>

bool import_names_match(const char *typed, const char *name)
{
    return strcasecmp(typed, name) == 0;
}

size_t import_find_name(const struct strlist *typed, const char *name)
{
    for (size_t i = 0; i < typed->count; i++)
        if (import_names_match(typed->items[i], name))
            return i;
    return NOT_FOUND;
}

void import_options_clear(struct import_options *options)
{
    strlist_clear(&options->metrics);
    strlist_clear(&options->rates);
    strlist_clear(&options->params);
    strlist_clear(&options->ignored);
}
