/* The helpers of the HTML and SVG formats. */
#pragma once

#include "render/layout.h"

/* `before` and `after` are markup. `text` is escaped, for an element or a quoted attribute. */
void markup_add(struct buffer *out, const char *before, const char *text, const char *after);

/*
 * Adds a table that fits any screen: whole, cut into pieces, or as a card for each row. `out` is
 * the page so far. The longer that is, the fewer rows of a long table are added.
 */
void html_add_table(struct buffer *out, const struct table *table);

/* `has_summary`: the document begins with a summary that must print on one A4 page. */
void page_style_add(struct buffer *out, bool has_summary);
/* With a space before it, unless it is "". */
const char *page_style_tone_class(enum tone tone);
/* The class of a table that needs this many pixels. In less room, its rows become cards. */
const char *page_style_table_class(double width);
