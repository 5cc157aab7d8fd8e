/* Follows a shell script far enough to put a value into it as text. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

/* Set `script`, and leave the rest zero. */
struct quoting {
    const char *script;
    struct buffer open;     /* quotes and parentheses, innermost last */
    const char *body_start; /* of the next here-document, or NULL */
    const char *body_end;
    bool body_is_literal;
    bool in_body;
};

/* Takes the script's next bytes, and returns how many. */
size_t quoting_follow(struct quoting *quoting, const char *at);
/* Adds the value itself, or a reference to the variable that holds it. */
void quoting_add_value(const struct quoting *quoting, const char *variable, const char *value,
                       struct buffer *script);
void quoting_clear(struct quoting *quoting);
