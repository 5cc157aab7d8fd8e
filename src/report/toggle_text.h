/* pingpong's sweep as text, in place of the usual table. */
#pragma once

#include "report/layout.h"
#include "report/toggle.h"

void toggle_to_text(const struct report *report, const struct toggle *toggle,
                    const struct style *style, struct buffer *out);
