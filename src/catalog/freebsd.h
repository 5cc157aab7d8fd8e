/* The factors that FreeBSD can switch, and how. All others are Linux-only. */
#pragma once

#include "catalog/knob_switches.h"

struct freebsd_factor {
    const char *name;
    unsigned switches;
    const char *const *levels;
    const char *off; /* the line for loader.conf or sysctl.conf */
};

/* Ends with a row of NULLs. */
extern const struct knob_setting catalog_sysctl_settings[];

/* NULL for a Linux-only factor. */
const struct freebsd_factor *catalog_freebsd_factor(const char *name);
