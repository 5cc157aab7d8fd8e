/* The steps that `run` and `resume` add for a plan that changes the real machine. */
#pragma once

#include "plan/plan.h"
#include "result/writer.h"

/* Before the plan is completed: checks the options, and becomes the invoking user. */
bool consent_choose(struct plan *plan, struct error *err);
/* As writer_reopen, but under sudo as the invoking user, if the file is that user's. */
struct writer *consent_reopen(const char *path, bool extends, const struct site *site,
                              struct error *err);
/* Whether this machine and this user can do what the plan allows. Changes nothing. */
bool consent_check(const struct plan *plan, const struct site *site, struct error *err);
/* Takes the lock. Before reboots, it shows what will happen and asks for confirmation. */
bool consent_confirm(const struct plan *plan, const struct site *site, struct error *err);
/* In place of the runner, under --reboot. Returns the exit status. */
int consent_launch(struct writer *writer, const struct site *site, bool is_new);

/* For any command: says so if an earlier one has left the machine changed. */
void consent_warn_of_leftovers(void);

/* When a factor cannot be switched: the commands that could switch it, and what each one needs. */

/* console_fail, followed by those commands if they are relevant. Returns the exit status. */
int alternatives_fail(const struct plan *plan, const struct site *site, const struct error *err);
