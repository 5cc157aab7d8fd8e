/*
 * Divides what a whole machine does among its services. Of a process it reads the name and the
 * cgroup, and never the command line or the environment.
 */
#pragma once

#include "agent/observe/sampler.h"
#include "estimate/account.h"
#include "estimate/observations.h"

struct census;

/* `sample_s` is the CPU time that one sample stands for, or 0 where there are no samples. */
struct census *census_new(double sample_s);
void census_free(struct census *census);

/* Takes in a fork or a new name. They tell whose a process was that is gone before any scan. */
void census_note_record(struct census *census, const struct sampler_record *record);
void census_add_sample(struct census *census, pid_t pid, const char *frame, bool in_kernel);
/* A counter_visitor. */
void census_add_count(void *census, pid_t pid, size_t slot, uint64_t amount);
void census_end_window(struct census *census, double length_s, double counting_s);
/* After each scan of a tracker of the whole machine. */
void census_add_scan(struct census *census, const struct tracker *tracker);

/* Sets `whole`, adds a part for each service that ran, and starts counting from zero again. */
void census_conclude(struct census *census, const struct watch_facts *facts,
                     struct observations *observations);
