/*
 * The part of a plan that says whether configurations run side by side and take turns. Those that
 * do are each in a lane: a guest, or a copy of the command or the server. docs/slices.md has more.
 */
#pragma once

#include "base/option.h"
#include "plan/plan.h"

#define PLAN_MOST_LANES 32

/* Its target is a slice_plan. */
extern const struct option_table slice_plan_options;

/* Why this plan cannot run in slices, as a clause; or NULL. Its switches have been chosen. */
const char *slices_find_obstacle(const struct plan *plan);
bool slices_settle(struct plan *plan, struct error *err);
/* Whether servers stay up together and get their load in turn, so that nothing is paused. */
bool slices_are_bursts(const struct plan *plan);
/* Whether cells that differ on this axis are in different lanes. */
bool slices_separate(const struct plan *plan, size_t axis);
/* On the host: the number of lanes, and the one that a cell is in. Without slices there is one. */
size_t slices_lane_count(const struct plan *plan);
size_t slices_lane_of(const struct plan *plan, size_t cell);

json_t *slice_plan_to_json(const struct slice_plan *slices);
/* Call it last. Returns false when the record is damaged. */
bool slice_plan_from_json(struct plan *plan, const json_t *object);
