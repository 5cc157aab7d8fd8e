/* What the values of RHEL 7's debugfs files and FreeBSD's sysctls mean. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct knob_value {
    const char *knob;
    const char *value; /* a closing '*' stands for any rest */
    const char *vulnerability;
    const char *mechanism; /* that this value runs, or NULL */
    bool mitigates;        /* a knob that is off cannot tell vulnerable from not affected */
    bool conditional;
};

/* The values of one knob stand together. */
extern const struct knob_value catalog_knob_values[];
extern const size_t catalog_knob_value_count;

/* The knob's first row, or NULL. */
const struct knob_value *catalog_knob(const char *name);
const struct knob_value *catalog_knob_value(const char *name, const char *value);
bool catalog_knob_is_freebsd(const char *name);
