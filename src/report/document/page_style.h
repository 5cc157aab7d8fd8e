/* The page's style sheet. */
#pragma once

#include "report/layout.h"

void page_style_add(struct buffer *out);
/* With a space before it, unless it is "". */
const char *page_style_tone_class(enum tone tone);
/* The class of a table that needs this many pixels. In less room, its rows become cards. */
const char *page_style_table_class(double width);
