/* The steps from a plan to a result, which run, factors and the tour share. */
#pragma once

#include "result/writer.h"

json_t *study_machine(void);
/* Completes the plan and settles its venue. */
bool study_settle(struct plan *plan, const char *headline, bool dry_run, struct error *err);
/* Finds which cells can be reached, in a result that has no file. */
struct writer *study_survey(const struct plan *plan, struct error *err);
/* Whether a factor has two levels here, with these guest options. If not, `err` says why. */
bool study_can_switch(const char *factor, const struct guest_plan *guest, struct error *err);
