/* {dir} and {port}: a scratch folder and a free port, for the plans that use them. */
#pragma once

#include "base/observer.h"
#include "plan/plan.h"

/* A {dir} that the plan has already is kept, and not removed. Under --guest it is staged. */
bool places_open(struct plan *plan, const struct observer *observer, struct error *err);
/* Before a server starts again: one without SO_REUSEADDR could not have its last port yet. */
bool places_renew_port(struct plan *plan, struct error *err);
void places_close(void);

/* Whether the path is in a folder that systems empty when they start. */
bool places_is_lost_at_boot(const char *path);
/* Fails where another user has taken part of such a path, as anyone can after a reboot. */
bool places_check_owners(const char *path, struct error *err);
