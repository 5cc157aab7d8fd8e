/* What it takes to turn a mitigation off, and what that opens. From the catalog and the result. */
#pragma once

#include "report/report.h"

struct exposure {
    const char *boot;        /* "" where off is the kernel's default; NULL where none is known */
    const char *takes_along; /* or NULL */
    struct strlist opened;   /* vulnerabilities */
    struct strlist spared;   /* those that it serves, but that do not affect this CPU */
    unsigned vectors;
};

/* Whether `name` is a mechanism, a vulnerability or a switch of several. */
bool exposure_knows(const char *name);
/* `cell` has it on, and `off` is the catalog's row for the level without it, or NULL. */
void exposure_assess(const struct report *report, size_t cell, const char *name,
                     const struct level *off, struct exposure *exposure);
/* In words, and for the reader's deployment if one was named. */
char *exposure_describe(const struct exposure *exposure, const struct questions *questions);
void exposure_clear(struct exposure *exposure);
bool exposure_is_freebsd(const struct report *report);
