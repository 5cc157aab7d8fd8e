/* A report, ready to be printed in any format. */
#pragma once

#include "render/format.h"
#include "report/report.h"

/* The one place that tells a result, a comparison and an estimate apart. */
struct view report_view(const struct report *report);
/* CSV with a row for each sample. */
struct view report_samples_view(const struct result *result);
/* The JSON report as a tree, for a small report. */
json_t *report_to_json(const struct report *report);

/* The writers of a result's or a comparison's view. Each subject is a struct report. */
void report_write_json(const void *subject, struct printer *printer);
void report_write_csv(const void *subject, struct printer *printer);
