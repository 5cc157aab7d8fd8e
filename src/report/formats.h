/* The forms that a report takes. */
#pragma once

#include "report/layout.h"
#include "report/report.h"

json_t *report_to_json(const struct report *report);
void report_to_text(const struct report *report, const struct style *style, bool with_warnings,
                    struct buffer *out);
