/* What spectax adds to Jansson: no NaN, no invalid UTF-8, no lost bytes. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/strlist.h"

#define OWNED_JSON __attribute__((cleanup(json_decrefp)))

/* The `format` key of every document that spectax prints. */
#define JSON_OUTPUT_FORMAT 1

/* Two bytes of JSON can take 200 of memory, so a limit on the text's size is not enough. */
#define JSON_MOST_MEMORY ((size_t)320 << 20)

struct json_parsing {
    json_error_t error;
    size_t memory;     /* about what the value takes */
    bool is_too_large; /* it failed because of JSON_MOST_MEMORY */
};

/* json_loadb for text from outside, in bounded time and memory. */
json_t *json_parse(const char *text, size_t length, size_t flags, struct json_parsing *parsing);
/* Sets the error for `is_too_large`, and returns false. */
bool json_refuse_size(struct error *err);

/* Adds a piece of Jansson's output, with invisible characters such as U+202E as escapes. */
void json_add_encoded(struct buffer *buffer, const char *bytes, size_t length);
/* Adds the document and a newline. `flags` are Jansson's. */
void json_add_line(struct buffer *text, const json_t *document, size_t flags);
/* Rounds every number in the document, so that it is the same when written and read again. */
void json_round_reals(json_t *value);

/* null unless the value is finite. */
json_t *json_finite(double value);
json_t *json_count(size_t count);
/* For showing: invalid UTF-8 becomes '?', and NULL becomes null. */
json_t *json_text(const char *text);
json_t *json_text_list(const struct strlist *list);

/* For running again: a string, or {"hex": ...} where the bytes are not UTF-8. */
json_t *json_bytes(const char *bytes);
json_t *json_bytes_list(const struct strlist *list);
/* NULL when the value is neither. */
char *json_to_bytes(const json_t *value);
/* A missing list is an empty one. */
bool json_to_bytes_list(const json_t *array, struct strlist *list);

/* A path, or NULL, with the home directory as "~" so that it names no user; and back. */
json_t *json_path(const char *path);
char *json_to_path(const json_t *value);

/* The string under `key`, or `otherwise`. */
const char *json_text_at(const json_t *object, const char *key, const char *otherwise);
/* Whether `key` holds a whole number below `limit`. */
bool json_index_at(const json_t *object, const char *key, size_t limit, size_t *index);
