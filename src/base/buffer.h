/* A growing run of bytes, always followed by a NUL. Zero-initialise it. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_repeated(struct buffer *buffer, char byte, size_t count);
/* In UTF-8. */
void buffer_add_code_point(struct buffer *buffer, uint32_t point);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF(2, 3);
/* Adds `separator` unless the buffer is empty. */
void buffer_separate(struct buffer *buffer, const char *separator);
void buffer_truncate(struct buffer *buffer, size_t length);
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
/* Returns the text, which the caller then owns, and leaves the buffer empty. */
char *buffer_take(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
