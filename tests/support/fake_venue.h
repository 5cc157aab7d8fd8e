/* A venue that invents its timings, so that the runner and the reports can be tested exactly. */
#pragma once

#include "report/formats.h"
#include "runner/runner.h"

struct fake {
    const char *booted_with; /* the words of the boot that runs */
    /* The workload: gives the wall time of a sample, and may spoil its outcome. */
    double (*sample)(const struct job *job, const char *boot_params, struct outcome *outcome);
    /* The prctl's answer for each control; 0 lets a task choose. */
    int64_t stuck_state[SPECULATION_CONTROLS];
    const char *ignored_boot_word;
    size_t boots;
    size_t samples;
    struct strlist order; /* of each sample, its boot words and arguments */
};

extern struct fake fake;
extern const struct venue_ops fake_venue;

/* Resets the fake. `axes` are "f=a,b" for a factor and "?p=1,2" for a parameter. */
struct plan *fake_plan(const char *const *axes, bool guest, size_t runs);
/* Takes over the plan. */
struct writer *fake_run(struct plan *plan, struct error *err);
bool fake_has_argument(const struct job *job, const char *argument);
