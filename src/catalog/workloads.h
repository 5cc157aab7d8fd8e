/* The built-in workloads as a plan sees them. Their code is under builtin/. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct workload_param {
    const char *name;
    const char *summary;
    const char *usual;          /* several values make it a sweep */
    const char *emulated;       /* a smaller default for an emulated guest, or NULL */
    const char *const *choices; /* NULL: a whole number from 1 to `most` */
    uint64_t most;
};

struct workload_metric {
    const char *name; /* it prints a line NAME=VALUE */
    const char *unit;
    bool is_rate;
    const char *summary;
};

struct workload {
    const char *name;
    const char *summary;
    const struct workload_param *params;   /* both end with a NULL name */
    const struct workload_metric *metrics; /* the first is the headline */
    bool warms_itself;
    const char *thread_factor; /* a factor whose level it applies thread by thread, or NULL */
};

extern const struct workload catalog_workloads[];
extern const size_t catalog_workload_count;

const struct workload *catalog_workload(const char *name);
const struct workload_param *catalog_workload_param(const struct workload *workload,
                                                    const char *name);
