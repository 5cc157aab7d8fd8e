/* A boot line as a given version of Linux reads it. */
#pragma once

#include "base/strlist.h"

#define LINUX(major, minor) ((major)*1000U + (minor))
#define ATTACK_VECTORS_SINCE LINUX(6, 17)

struct boot_options {
    struct strlist words; /* up to "--", without quotes, and with '_' for '-' in names */
    bool off;             /* mitigations=off */
    bool auto_nosmt;      /* mitigations=auto,nosmt */
    unsigned vectors;     /* those that the kernel still mitigates by default */
};

/* LINUX(major, minor) of a release such as "6.12.48-amd64", or 0. */
unsigned boot_options_version(const char *release);
/* `version` decides whether attack vectors are understood: give 0 for an architecture without. */
void boot_options_read(const char *line, unsigned version, struct boot_options *options);
bool boot_options_has(const struct boot_options *options, const char *word);
/* The parameter's last value among `choices`, or "": the kernel ignores an unknown value. */
const char *boot_options_choice(const struct boot_options *options, const char *name,
                                const char *const *choices);
/* The parameter's last value, whatever it is, or "". */
const char *boot_options_last(const struct boot_options *options, const char *name);
void boot_options_clear(struct boot_options *options);
