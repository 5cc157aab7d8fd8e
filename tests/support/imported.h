/* A report of CSV that a test wrote. `v` is the metric, and `p` a parameter if there is one. */
#pragma once

#include "import/dataset.h"
#include "report/formats.h"

struct imported {
    struct writer *writer; /* NULL after a refusal */
    struct report *report;
    struct error err;
};

struct imported imported_from(const char *csv, enum better better);
/* Files of any format, with no options. The list ends with NULL. */
struct imported imported_files(const char *const *texts);
/* The headline's judgement of a cell against its baseline. */
struct judgement imported_judgement(const struct imported *imported, size_t cell);
void imported_clear(struct imported *imported);
