/* Kernel command lines: splitting them, and combining the parameters of several levels. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* Splits as the kernel does: at white space outside double quotes, which are dropped. */
void cmdline_split(const char *line, struct strlist *parameters);
/* Adds the parameters before "--", which are the kernel's, with '_' for '-' in their names. */
void cmdline_split_normalized(const char *line, struct strlist *parameters);
char *cmdline_join(const struct strlist *parameters);
/* Whether `parameter` sets the same thing as one of `others`, as "nopti" and "pti=on" do. */
bool cmdline_conflicts(const char *parameter, const struct strlist *others);

/* A kernel command line that is being built. Zero-initialise it. */
struct boot_line {
    struct strlist words;
    struct strlist protecting; /* those of them that a protected level asked for */
};

/*
 * A parameter takes one value. Where two levels set the same, the line gets the value that serves
 * both, or else the protecting one. The proof then tells whether both levels hold.
 */
void boot_line_add(struct boot_line *line, const char *words, bool protects);
void boot_line_clear(struct boot_line *line);

/* A level of `mitigations` such as "auto,nosmt" or "no_user_kernel,no_user_user". */
struct mitigations_options {
    bool nosmt;
    unsigned dropped_vectors;
};

bool catalog_parse_mitigations(const char *level, struct mitigations_options *options,
                               struct error *err);
char *catalog_mitigations_parameter(const struct mitigations_options *options);

/* Refuses a level of `cmdline` that would not reach the kernel as it stands. */
bool catalog_check_cmdline(const char *words, struct error *err);
