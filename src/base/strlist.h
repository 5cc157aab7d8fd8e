/* A list of owned strings. Once it has an item, `items` ends with NULL and serves as an argv. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

#define NOT_FOUND ((size_t)-1)

struct strlist {
    char **items;
    size_t count;
};

void strlist_add(struct strlist *list, const char *text);
/* Takes over `text`. */
void strlist_adopt(struct strlist *list, char *text);
void strlist_format(struct strlist *list, const char *format, ...) PRINTF(2, 3);
/* Returns false when the list had it already. */
bool strlist_add_once(struct strlist *list, const char *text);
/* `texts` ends with NULL, or is NULL. */
void strlist_add_all(struct strlist *list, const char *const *texts);
/* Adds the non-empty pieces of `text` between any of the `separators`. */
void strlist_split(struct strlist *list, const char *text, const char *separators);

size_t strlist_find(const struct strlist *list, const char *text);
size_t strlist_find_any_case(const struct strlist *list, const char *text);
bool strlist_has(const struct strlist *list, const char *text);
/* The items, ending with NULL, also for an empty list. */
const char *const *strlist_view(const struct strlist *list);
char *strlist_join(const struct strlist *list, const char *separator);
/* "a", "a and b", "a, b and c". */
char *strlist_join_and(const struct strlist *list);
void strlist_sort(struct strlist *list);
void strlist_clear(struct strlist *list);
