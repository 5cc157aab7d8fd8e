/* Estimates, profile differences and hardware counts in a report. */
#pragma once

#include "estimate/cost_estimate.h"
#include "render/format.h"
#include "report/report.h"

/* A result that has an estimate is shown by this alone. It takes result->estimate. */
struct view observed_estimate_view(const json_t *record);
/* The same as Prometheus metrics, which also need the time of the result. */
struct view observed_metrics_view(const struct result *result);
/* Sections of detail on how the costs were arrived at. */
void observed_estimate_evidence(const struct cost_estimate *estimate, struct document *document);
/* The closing sentence. */
char *observed_estimate_finding(const struct cost_estimate *estimate);

/* These add nothing to a report that has no profile and no hardware counts. */
void observed_profile_sections(const struct report *report, struct document *document);
/* Sets "profile" and "counters". */
void observed_profile_json(const struct report *report, json_t *document);
/* Rows of "params,levels,baseline,group,symbol,..." under a header of their own. */
void observed_profile_csv(const struct report *report, struct buffer *out);
/* Every cell's stacks, under a root frame that names the cell. The subject is a struct report. */
void observed_write_folded(const void *subject, struct printer *printer);
