/* A file that a user names, or standard input for "-". */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Adds its text as UTF-8, however it was saved, with a newline after every line. The text may hold
 * NULs. `too_large` is the hint for more than `limit` bytes. Errors do not name the file. */
bool input_read(const char *path, size_t limit, const char *too_large, struct buffer *text,
                struct error *err);
/* For messages. */
const char *input_name(const char *path);
