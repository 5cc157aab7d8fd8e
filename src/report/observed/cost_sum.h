/* What is needed to add estimates up, and to tell which ones belong together. */
#pragma once

#include "estimate/cost_estimate.h"

#define BASIS_EMULATED "emulated"
#define BASIS_PREDICTED "predicted"

/* Costs in cores, which add up where shares do not. Zero-initialise it. */
struct cost_sum {
    double busy_cores;
    struct interval lost_cores; /* the ranges add in full, as a wrong price is wrong everywhere */
    bool is_floor;
    bool is_known; /* some part had a total */
};

/* A sheet with no total gives a floor of nothing. */
struct cost_sum cost_sum_of(const struct cost_sheet *sheet, double wall_s);
void cost_sum_add(struct cost_sum *sum, const struct cost_sum *part);
/* Both are NaN if no part had a total. */
struct interval cost_sum_cores(const struct cost_sum *sum);
struct interval cost_sum_share(const struct cost_sum *sum);

/* BASIS_ESTIMATED only for what a real machine pays now. */
const char *cost_basis(const struct cost_estimate *estimate);
/* `whole` is the sheet of a whole machine. */
bool cost_machine_was_idle(const struct cost_sheet *whole, size_t cpus);
/* `record` is a result's "estimate" record, or NULL. */
bool cost_is_by_assess(const json_t *record);
/* Whether an estimate's JSON is from release 0.1.0, whose model gives other figures. */
bool cost_is_from_first_release(const json_t *record);
/* "process 1234 (postgres)" is the same work on every host and day, whatever its number. */
char *cost_subject_without_pid(const char *subject);
