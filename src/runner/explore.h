/* Finds which factors a guest's kernel and CPU can switch, with a run's checks and few boots. */
#pragma once

#include "venue/venue.h"

struct explorer;

/* The plan has been probed, and must outlive the explorer. */
struct explorer *explorer_new(const struct plan *plan, const struct site *site,
                              const struct venue_ops *ops, const struct progress *progress,
                              struct error *err);
void explorer_free(struct explorer *explorer);
DEFINE_OWNED(explorer)

/* "" if its usual levels can be reached, else why not. NULL when that could not be found out. */
char *explorer_refusal(struct explorer *explorer, const struct factor *factor, struct error *err);
