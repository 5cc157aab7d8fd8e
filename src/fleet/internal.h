/* What the files of fleet/ share with each other. */
#pragma once

#include "estimate/cost_estimate.h"
#include "fleet/fleet.h"
#include "report/report.h"

/* A host's file that cannot be read. */
void fleet_add_damaged(struct fleet *fleet, const char *host, const char *path, const char *reason);
/* A file that belongs to no host. */
void fleet_add_foreign(struct fleet *fleet, const char *path, const char *reason);

/* Add the costs in one file, which must be the last of its host's sources. */
void fleet_measure_run(struct fleet *fleet, struct fleet_host *host, const struct result *result);
/* `plan` is NULL where only the estimate's JSON was kept. */
void fleet_measure_estimate(struct fleet *fleet, struct fleet_host *host, const json_t *record,
                            const struct plan *plan);

struct fleet_assessment *fleet_assessment_new(const struct cost_estimate *estimate);
/* Fills the fleet's sums from each host's `assessed`. */
void fleet_add_up(struct fleet *fleet);
void fleet_describe_sums(struct document *document, const struct fleet *fleet, bool in_full);
void fleet_say_sums(struct buffer *text, const struct fleet *fleet);
json_t *fleet_sums_json(const struct fleet *fleet);

/* Return an index into the fleet's studies, and add the study if it is new. */
size_t fleet_study_of_run(struct fleet *fleet, const struct report *report);
/* `plan` is NULL where only the estimate's JSON was kept. */
size_t fleet_study_of_estimate(struct fleet *fleet, const struct cost_estimate *estimate,
                               bool is_from_first_release, const struct plan *plan);

/* Reads machine_to_json's document. NULL when that describes no machine. */
struct fleet_machine *fleet_machine_new(const json_t *document);
/* The CPU, microcode and kernel, as a key for fleet_place_of. It accepts NULL. */
json_t *fleet_machine_identity(const struct fleet_machine *machine);
/* A machine's text, or NULL where it is unknown. */
static inline const char *fleet_known(const char *text)
{
    return *text ? text : NULL;
}
/* Fills the group's `usual`, and its hosts' `differences`. */
void fleet_compare_states(struct fleet *fleet, struct fleet_group *group);

#define FLEET_FEW_NAMES 6
/* "a, b and 3 more". */
char *fleet_list_names(const json_t *names, size_t most);
/* "pti=on against pti=off at clients=4", "verw (calibrated)". */
char *fleet_subject_text(const json_t *subject);
/* NULL for an estimate, which is not judged. */
const char *fleet_verdict(const struct fleet *fleet, const struct fleet_cost *cost);
/* The closing sentence. */
char *fleet_summary(const struct fleet *fleet);

/* The members of fleet_view. The first column of the CSV says what each row is. */
void fleet_write_json(const void *subject, struct printer *printer);
void fleet_write_csv(const void *subject, struct printer *printer);
