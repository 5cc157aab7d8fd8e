/* String tests, and making other programs' output safe to display. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline bool text_equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

static inline bool text_is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* What follows `prefix`, or NULL when `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Whether `word` occurs in `text`, delimited by white space. */
bool text_has_word(const char *text, const char *word);
/* Cuts white space from both ends, in place. */
char *text_trim(char *text);
/* A copy with ASCII letters in lower case. */
char *text_lower(const char *text);
/* A copy with `new` in place of each `old`, which is not empty. */
char *text_replace(const char *text, const char *old, const char *new);
/* A copy of the value on the first line that reads `name : value`, or NULL. */
char *text_field(const char *text, const char *name);
/* The index of `text` in a list that ends with NULL, or -1. */
int text_index(const char *const *list, const char *text);
/* The candidate that `text` is most likely a misspelling of, or NULL. */
const char *text_closest(const char *const *candidates, const char *text);

bool text_is_utf8(const char *text);
/* Terminal columns, for text that text_make_printable has seen. */
size_t text_width(const char *text);
/* The length of the invisible character, such as U+202E, that starts the text, or 0. */
size_t text_invisible_at(const char *text, size_t length, uint32_t *point);
/* Replaces control characters, invisible ones and invalid UTF-8 with '?', in place. */
void text_make_printable(char *text, size_t length, bool keep_newlines);
char *text_printable(const char *text);
/* A copy of program output without colour codes, with NUL, CR and CRLF as newlines. */
char *text_plain(const char *bytes, size_t length);
/*
 * Undoes what browsers, spreadsheets and mail do to spaces, in place: no-break and thin ones become
 * plain, and zero-width ones and stray byte order marks go.
 */
char *text_plain_spaces(char *text);
/* A line after its indent and a mail's "> " quoting. A Markdown code fence gives "". */
const char *text_unquoted(const char *line);
/* The words, which end with NULL, as a line to paste into a shell. */
char *text_shell_line(const char *const *words);
/* Whether a shell takes `word` literally, in quotes or outside them. */
bool text_is_shell_safe(const char *word);
