/* Pasted text as lines, without what terminals, mailers and editors have put around them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct row {
    const char *text; /* printable, trimmed, never empty */
    unsigned indent;  /* bytes of quoting and space that stood before it */
    bool after_hash;  /* those ended with '#', which may be root's prompt */
};

struct rows {
    char *storage;
    struct row *items;
    size_t count;
};

/* Without colour codes and control characters, with plain spaces, colons and line ends. */
char *rows_clean(const char *bytes, size_t length);
/* The length of the mail quoting, comment marks and space that open a line. */
size_t rows_margin(const char *line);
/* The same, and a log's time or a line number after them. */
size_t rows_margin_and_stamp(const char *line);
/* Takes over `text`. */
void rows_split(char *text, struct rows *rows);
void rows_clear(struct rows *rows);
