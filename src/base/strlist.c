#include "base/strlist.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

void strlist_adopt(struct strlist *list, char *text)
{
    /* Doubles at each power of two, with a place for the closing NULL. */
    if ((list->count & (list->count - 1)) == 0)
        list->items = xrealloc(list->items, 2 * list->count + 2, sizeof(char *));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strlist_add(struct strlist *list, const char *text)
{
    strlist_adopt(list, xstrdup(text));
}

void strlist_format(struct strlist *list, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    strlist_adopt(list, xvformat(format, arguments));
    va_end(arguments);
}

bool strlist_add_once(struct strlist *list, const char *text)
{
    if (strlist_has(list, text))
        return false;
    strlist_add(list, text);
    return true;
}

void strlist_add_all(struct strlist *list, const char *const *texts)
{
    for (; texts && *texts; texts++)
        strlist_add(list, *texts);
}

void strlist_split(struct strlist *list, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);

        strlist_adopt(list, xmemdup(text, length));
        text += length;
    }
}

size_t strlist_find(const struct strlist *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return i;
    return NOT_FOUND;
}

size_t strlist_find_any_case(const struct strlist *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcasecmp(list->items[i], text) == 0)
            return i;
    return NOT_FOUND;
}

bool strlist_has(const struct strlist *list, const char *text)
{
    return strlist_find(list, text) != NOT_FOUND;
}

const char *const *strlist_view(const struct strlist *list)
{
    static const char *const none[] = {NULL};

    return list->count ? (const char *const *)list->items : none;
}

char *strlist_join_and(const struct strlist *list)
{
    struct buffer text = {0};

    for (size_t i = 0; i < list->count; i++) {
        if (i)
            buffer_add_text(&text, i + 1 < list->count ? ", " : " and ");
        buffer_add_text(&text, list->items[i]);
    }
    return buffer_take(&text);
}

char *strlist_join(const struct strlist *list, const char *separator)
{
    struct buffer joined = {0};

    for (size_t i = 0; i < list->count; i++)
        buffer_format(&joined, "%s%s", i ? separator : "", list->items[i]);
    return buffer_take(&joined);
}

static int compare_items(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void strlist_sort(struct strlist *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(char *), compare_items);
}

void strlist_clear(struct strlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strlist){0};
}
