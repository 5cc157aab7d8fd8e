/* What the files of this directory share. */
#pragma once

#include "assess/assessment.h"

/* Steps of assessment_new. */
void choices_list(struct assessment *assessment);
void savings_list(struct assessment *assessment);

/* Fills `change`, and returns true, if booting with `words` stops the mechanism. */
bool boot_change_predict(const struct assessment *assessment, const char *mechanism,
                         const char *words, struct boot_change *change);
/* The `run` command that measures it. */
char *boot_change_confirm(const struct assessment *assessment, const char *words);
void boot_change_clear(struct boot_change *change);
/* How a service stops asking for a mechanism. They name none, as they may be pasted into a shell.
 */
void opting_out_steps(const struct assessment *assessment, const struct mechanism *mechanism,
                      struct instructions *instructions);
/* The `run` command that varies a factor. `flags` ends with a space, or is "". */
char *confirm_command(const struct assessment *assessment, const char *flags, const char *factor);

/* "Safe RET and Retpoline", without `except`, which may be NULL. */
char *sentences_titles(const struct strlist *mechanisms, const char *except);
/* A service's name, cut in the middle if it is long. */
char *sentences_short_name(const char *name);
/* What a gap lets an attacker do. */
char *sentences_gap_risk(const struct assessment *assessment, const char *vulnerability);
void sentences_add_cves(const char *vulnerability, struct strlist *cves);

/* The view's parts. Each subject is a struct assessment. */
void assessment_describe(const void *subject, const struct printer *printer,
                         struct document *document);
void assessment_write_json(const void *subject, struct printer *printer);
void assessment_write_csv(const void *subject, struct printer *printer);
