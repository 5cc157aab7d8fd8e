/* A table that fits any screen: whole, cut into pieces, or as a card for each row. */
#pragma once

#include "report/layout.h"

/* `out` is the page so far. The longer that is, the fewer rows of a long table it gets. */
void html_add_table(struct buffer *out, const struct table *table);
