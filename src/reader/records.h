/* Splits CSV into fields. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strlist.h"

struct records {
    const char *at;
    char separator;
    size_t next_line;      /* from 1 */
    size_t line;           /* where the present record starts */
    struct strlist fields; /* unquoted and trimmed, without the empty ones at the end */
    size_t width;          /* with those */
    bool has_open_quote;   /* its quotes do not pair up */
};

/* A copy in UTF-8 with plain newlines. Text that is not UTF-8 is taken as Windows-1252. */
char *records_decode(const char *text);
/* Skips white space, and the fence that stands before text which comes out of a ticket. */
const char *records_skip_fence(const char *text);
/* Skips blank rows. Returns false at the end of the text. */
bool records_next(struct records *records);
/* A second reader, for the records that follow the present one. */
struct records records_after(const struct records *records);
void records_clear(struct records *records);
