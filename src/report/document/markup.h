/* What HTML and SVG share. */
#pragma once

#include "base/buffer.h"

/* `before` and `after` are markup. `text` stays text, in an element or a quoted attribute. */
void markup_add(struct buffer *out, const char *before, const char *text, const char *after);
