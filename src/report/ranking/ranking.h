/* What a report adds for `--vary each` and for the suite. docs/factors.md has the method. */
#pragma once

#include "base/warnings.h"
#include "render/document.h"
#include "report/report.h"

struct rank {
    const char *mechanism;
    size_t cell;                /* with it alone off */
    struct judgement judgement; /* of all-on over that cell */
    struct interval cost;
    size_t best_place; /* the places that the noise allows, from 1 */
    size_t worst_place;
    struct strlist takes_along; /* other mechanisms that stop with it */
    struct strlist brings_in;   /* and those that start in its place */
};

/* One for each all-on cell. */
struct ranking {
    size_t all_on;
    size_t all_off;     /* NOT_FOUND if it did not run */
    struct rank *ranks; /* most expensive first */
    size_t count;
    struct strlist failed_levels; /* those in which requests failed */
    struct judgement total;
    /* The share of the total's time that the ranks leave over. NaN unless the total is sure. */
    struct interval unexplained;
};

/* Steps of report_new and report_free, for the report's `rankings`. */
void rankings_find(struct report *report);
void rankings_free(struct report *report);
/* "clients=4 ssbd=on": what sets this ranking apart from the report's others. */
char *ranking_conditions(const struct report *report, const struct ranking *ranking);
bool rank_is_noise(const struct rank *rank);

/* Whether every cell has one value for each block, as in a run. */
bool ranks_are_paired(const struct report *report);
/* Adds the mechanisms, besides `except`, that ran in `cell` and not in `other`. */
void ranks_add_only_in(const struct result *result, size_t cell, size_t other, const char *except,
                       struct strlist *names);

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
