/* The setting that turns a measured mitigation off, and what machine/exposure.h says that opens. */
#pragma once

#include "report/report.h"

struct exposure {
    const char *boot;          /* "" where off is the kernel's default; NULL where none is known */
    const char *takes_along;   /* or NULL */
    struct strlist opened;     /* vulnerabilities */
    struct strlist unaffected; /* those that it serves, but that do not affect this CPU */
    unsigned vectors;
};

/* Whether `name` is a mechanism, a vulnerability or a switch of several. */
bool turning_off_knows(const char *name);
/* For turning `name` off where it is as in the cell `on`. `off` is the cell without it. */
void turning_off_assess(const struct report *report, size_t axis, size_t on, size_t off,
                        const char *name, struct exposure *exposure);
/* What another protected level opens beyond that of `on`. False where that cannot be told. */
bool turning_off_for_level(const struct report *report, size_t axis, size_t on, size_t other,
                           struct exposure *exposure);
/* The parameters that turn a mechanism off on a machine. NULL where none are known. */
const char *turning_off_parameters(const struct machine *machine, const char *mechanism);
/* For a machine as it runs, where `words`, or with NULL other means, stop these mechanisms. */
void turning_off_judge(const struct machine *machine, const char *words,
                       const struct strlist *stopped, struct exposure *exposure);
/* In words, and for the reader's deployment if one was named. */
char *exposure_describe(const struct exposure *exposure, const struct questions *questions);
void exposure_copy(struct exposure *copy, const struct exposure *exposure);
void exposure_clear(struct exposure *exposure);
/* "Linux boot parameter", or its counterpart on the result's system. */
char *turning_off_setting_title(const struct report *report);

/*
 * Whether the workload normally runs with a level, so that turning it off can gain anything. `on`
 * and `off` are cells that differ on `axis` alone, and `on` is the protected one.
 */
bool in_force(const struct report *report, size_t axis, size_t on, size_t off);
/* Whether in_force can only assume the kernel's defaults, as nothing of the level was read back. */
bool in_force_is_assumed(const struct report *report, size_t axis);
