#include "plan/variables.h"

#include "base/text.h"

bool variables_check_one(const char *assignment, struct error *err)
{
    const char *end = assignment;

    while (text_is_word_byte(*end))
        end++;
    /* The value may be a password, so only the name is quoted. */
    if (end == assignment || isdigit((unsigned char)*assignment) || *end != '=')
        return fail(err, ERROR_USAGE,
                    "write NAME=VALUE, with letters, digits and '_' in the name, and not '%.*s%s'",
                    (int)strcspn(assignment, "="), assignment,
                    strchr(assignment, '=') ? "=..." : "");
    return !text_after(assignment, "SPECTAX_") ||
           fail(err, ERROR_USAGE, "names that start with SPECTAX_ are for factors and parameters");
}

char *variables_name(const char *assignment)
{
    return xmemdup(assignment, strcspn(assignment, "="));
}

const char *variables_value(const char *assignment)
{
    return strchr(assignment, '=') + 1;
}

size_t variables_find(const struct strlist *list, const char *assignment)
{
    for (size_t i = 0; i < list->count; i++)
        if (strncmp(list->items[i], assignment, strcspn(assignment, "=") + 1) == 0)
            return i;
    return NOT_FOUND;
}

void variables_set(struct strlist *list, char *assignment)
{
    size_t place = variables_find(list, assignment);

    if (place == NOT_FOUND)
        strlist_adopt(list, assignment);
    else
        memory_replace(&list->items[place], assignment);
}
