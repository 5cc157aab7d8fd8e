/* Writes JSON with libc alone. A key is NULL inside an array and for the outermost object. */
#pragma once

#include "base/buffer.h"

/* `bracket` is one of "{", "[" and, to close, "}", "]". */
void answer_open(struct buffer *answer, const char *key, const char *bracket);
void answer_close(struct buffer *answer, const char *bracket);
/* null unless the value is finite. */
void answer_number(struct buffer *answer, const char *key, double value);
/* Bytes outside printable ASCII become '?'. */
void answer_text(struct buffer *answer, const char *key, const char *text);
