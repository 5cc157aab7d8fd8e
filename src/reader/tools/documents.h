/* JSON documents in a tool's output, which may have notes around them. */
#pragma once

#include "base/json.h"

typedef bool document_action(void *context, json_t *document);

/* Gives each object in a tidy text to `act`, with all numbers as reals. A piece that holds `sign`
 * but does not parse is an error. */
bool documents_read(const char *text, const char *tool, const char *sign, document_action *act,
                    void *context, struct error *err);
/* NaN for what is not a number, or cannot be a measurement. */
double document_number(const json_t *object, const char *key);
