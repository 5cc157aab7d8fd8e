/* From a command line to a settled plan, and to what is known of it before it runs. */
#pragma once

#include "cli/request.h"
#include "plan/draft.h"
#include "result/result.h"
#include "result/writer.h"

struct planning {
    struct draft draft;
    bool is_settled; /* the plan is whole, although the machine may still refuse it */
    bool dry_run;
    char *output_path; /* NULL unless given */
};

/* Ends with NULL. A command may list any of these tables, and its own beside them. */
extern const struct option_table *const run_option_tables[];

/* Options, then the workload, recipe, experiment file or command. Zero-initialise `planning`. */
bool planning_read(const struct request *request, struct planning *planning, struct error *err);
/* Lists the cells, checks everything, and settles the venue. */
bool planning_settle(struct planning *planning, struct site *site, struct error *err);
void planning_clear(struct planning *planning);

/* Completes the plan, and settles its venue and the site's. */
bool study_settle(struct plan *plan, struct site *site, const char *headline, bool dry_run,
                  struct error *err);
/* A result that has no file and no samples yet. */
struct writer *study_in_memory(const struct plan *plan, const struct site *site, struct error *err);
/* The same, with those cells skipped that are known to be out of reach without booting. */
struct writer *study_survey(const struct plan *plan, const struct site *site, struct error *err);
/* Takes the samples that the result still lacks, and shows the progress. */
bool study_run(struct writer *writer, const struct site *site, struct error *err);
/* Whether a process on the host can have a factor at two levels. If not, `err` says why. */
bool study_can_switch(const char *factor, const struct site *site, struct error *err);

/* What a run would do, and for how long. Guests are not booted to find out what they reach. */
void dry_run_show(const struct result *survey, const struct site *site);
