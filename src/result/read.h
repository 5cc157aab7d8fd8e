/* Opens result files. */
#pragma once

#include <stdio.h>

#include "result/result.h"

/* What a writer must know to append to a file. */
struct file_end {
    size_t whole_bytes; /* up to the end of the last whole record */
    bool needs_newline;
    bool is_utf16;
};

/* A last line that was cut off is left out. `name` is for messages, and may be NULL. */
struct result *result_read(FILE *stream, const char *name, struct file_end *end, struct error *err);
/* "-" is standard input. */
struct result *result_open(const char *path, struct error *err);
/* Whether the file starts as a result does, even a damaged or a newer one. */
bool result_is_in(const char *path);
