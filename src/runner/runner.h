/* Carries a result on from wherever its records end. A new run is a result with only a plan. */
#pragma once

#include "result/writer.h"
#include "venue/venue.h"

/* Hooks included. On failure the result holds every complete block, and can be resumed. */
bool runner_resume(struct writer *writer, const struct venue_ops *ops,
                   const struct observer *observer, struct error *err);
/* Enters every boot once and skips the cells that cannot be reached. No hook or sample runs. */
bool runner_survey(struct writer *writer, const struct venue_ops *ops,
                   const struct observer *observer, struct error *err);
