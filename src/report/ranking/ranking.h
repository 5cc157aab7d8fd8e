/* What a report adds for `--vary each` and for the suite. */
#pragma once

#include "base/warnings.h"
#include "render/document.h"
#include "report/ranking/ranks.h"

/* Returns false when the result is of neither kind. */
bool ranking_add_sections(const struct report *report, struct document *document);
/* Sets "ranking" and, where they apply, "ranking_totals" and "heat_maps". */
void ranking_add_json(const struct report *report, json_t *document);
/* The conclusion of a ranking, or NULL. `measure` is such as "the run time of make". */
char *ranking_sentence(const struct report *report, const char *measure);
/* Names the mechanisms that a boot factor moved besides its own. */
void ranking_warn_of_couplings(const struct report *report, struct warnings *warnings);

/* The heat map: the suite's operations against what was varied. */
bool heat_applies(const struct report *report);
void heat_add_section(const struct report *report, struct document *document);
json_t *heat_to_json(const struct report *report);
