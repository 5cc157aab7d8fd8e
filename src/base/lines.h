/* A text file, line by line, in bounded memory, as UTF-8 however an editor saved it. */
#pragma once

#include <stdio.h>

#include "base/error.h"

#define LINES_LONGEST ((size_t)16 << 20)

struct line {
    const char *text; /* without its line end; valid until the next call */
    size_t length;
    size_t number;
    size_t end_offset; /* in the file */
    bool terminated;
};

struct lines;

/* The stream stays the caller's. */
struct lines *lines_new(FILE *stream);
void lines_free(struct lines *lines);
DEFINE_OWNED(lines)

bool lines_next(struct lines *lines, struct line *line);
/* Tells the end of the file from a failure, once lines_next has returned false. */
bool lines_check(const struct lines *lines, struct error *err);
bool lines_are_utf16(const struct lines *lines);
