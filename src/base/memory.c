#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void out_of_memory(void)
{
    fputs("spectax: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void *xcalloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);

    if (!memory)
        out_of_memory();
    return memory;
}

void *xrealloc(void *memory, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes))
        out_of_memory();
    memory = realloc(memory, bytes ? bytes : 1);
    if (!memory)
        out_of_memory();
    return memory;
}

char *xmemdup(const void *bytes, size_t length)
{
    char *copy = xrealloc(NULL, length + 1, 1);

    if (length)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

char *xstrdup(const char *text)
{
    return xmemdup(text, strlen(text));
}

char *xvformat(const char *format, va_list arguments)
{
    char *text;

    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *xformat(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    return text;
}

void memory_replace(char **slot, char *text)
{
    free(*slot);
    *slot = text;
}

void *memory_take(void *owner)
{
    void *taken;
    void *none = NULL;

    memcpy(&taken, owner, sizeof(taken));
    memcpy(owner, &none, sizeof(none));
    return taken;
}

void memory_release(void *owner)
{
    free(memory_take(owner));
}

void *memory_append(void *array_owner, size_t *count, size_t size)
{
    char *array = memory_take(array_owner);

    /* The capacity is the next power of two, so it needs no field of its own. */
    if ((*count & (*count - 1)) == 0)
        array = xrealloc(array, *count ? *count * 2 : 1, size);
    memcpy(array_owner, &array, sizeof(array));
    return memset(array + (*count)++ * size, 0, size);
}
