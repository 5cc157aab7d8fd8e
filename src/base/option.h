/* Named settings as data. One table drives parsing, --help and experiment files. */
#pragma once

#include "base/error.h"

struct option_row {
    const char *name;     /* as typed: "--vary", "-o" */
    const char *argument; /* NULL: it takes none */
    int key;
    const char *help;
};

struct option_table {
    const struct option_row *rows; /* ends with a NULL name */
    /* `value` is "" where the row takes none. Each table says what `target` is. */
    bool (*apply)(void *target, int key, const char *value, struct error *err);
};

#define OPTION_TABLES(...) ((const struct option_table *const[]){__VA_ARGS__, NULL})
