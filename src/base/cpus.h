/* Pinning to a list of CPUs such as "0,2-3". */
#pragma once

#include <sched.h>
#include <sys/types.h>

#include "base/error.h"

/* Whether the caller could be pinned to them. */
bool cpus_check(const char *list, struct error *err);
/* Fails unless the caller then runs on exactly these CPUs. */
bool cpus_pin(const char *list, struct error *err);
/* The CPUs that this process may run on, as a list such as "0-3,8". */
char *cpus_allowed(void);

/* A sleeping thread that is confined to one CPU for a moment, so that it wakes there and stays. */
struct cpu_steering {
    pid_t thread; /* 0: it was left alone */
    cpu_set_t allowed;
};

/* Does nothing if `thread` is 0, or may not run on `cpu`, or that is negative. */
struct cpu_steering cpus_steer(pid_t thread, int cpu);
void cpus_end_steering(const struct cpu_steering *steering);
