/* Numbers with units, as the fields of a form. form.h lists the kinds. */
#pragma once

#include "reader/number.h"

struct field_span {
    char kind;
    const char *start;
    size_t length;
};

/* How much of `text` looks like a field of this kind; 0 for none. */
size_t field_length(char kind, const char *text);
bool field_parse(const struct field_span *span, struct number *number, struct error *err);
