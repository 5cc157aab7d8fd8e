/* The page's style sheet. */
#pragma once

#include "base/buffer.h"

void page_style_add(struct buffer *out);
/* The class of a table that needs this many pixels. In less room, its rows become cards. */
const char *page_style_table_class(double width);
