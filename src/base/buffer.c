#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

static char *extend(struct buffer *buffer, size_t more)
{
    size_t needed = buffer->length + more + 1;

    if (needed > buffer->capacity) {
        buffer->capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
        buffer->data = xrealloc(buffer->data, buffer->capacity, 1);
    }
    buffer->length += more;
    buffer->data[buffer->length] = '\0';
    return buffer->data + buffer->length - more;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    char *space = extend(buffer, length);

    if (length)
        memcpy(space, bytes, length);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_repeated(struct buffer *buffer, char byte, size_t count)
{
    memset(extend(buffer, count), byte, count);
}

void buffer_add_code_point(struct buffer *buffer, uint32_t point)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    unsigned char bytes[4];

    for (size_t i = more; i; i--, point >>= 6)
        bytes[i] = (unsigned char)(0x80 | (point & 0x3f));
    bytes[0] = (unsigned char)(leads[more] | point);
    buffer_add(buffer, bytes, more + 1);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    buffer_add_text(buffer, text);
}

void buffer_separate(struct buffer *buffer, const char *separator)
{
    if (buffer->length)
        buffer_add_text(buffer, separator);
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

char *buffer_take(struct buffer *buffer)
{
    char *text = buffer->data ? buffer->data : xstrdup("");

    *buffer = (struct buffer){0};
    return text;
}

void buffer_clear(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
