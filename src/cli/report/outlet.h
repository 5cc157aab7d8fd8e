/* Where a report goes: stdout, or a file that is no result. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct outlet {
    const char *path; /* NULL: stdout */
    int fd;
};

bool outlet_open(struct outlet *outlet, const char *path, struct error *err);
/* Empties `text`. */
bool outlet_write(struct outlet *outlet, struct buffer *text, struct error *err);
void outlet_clear(struct outlet *outlet);
