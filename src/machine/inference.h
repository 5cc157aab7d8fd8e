/* Facts that a machine's description implies without stating them. */
#pragma once

#include "machine/machine.h"

enum answer {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_UNKNOWN,
};

/* Whether the vulnerability is listed, and as anything but "Not affected". */
bool machine_is_affected(const struct machine *machine, const char *name);
/* Whether its text has exactly this field. */
bool machine_says(const struct machine *machine, const char *name, const char *field);
/* The architectures that it may have, as enum arch: a paste need not name one. */
unsigned machine_arch(const struct machine *machine);
/* The vectors along which the vulnerability could be used here, were it not mitigated. */
unsigned machine_vectors_of(const struct machine *machine, const char *name);
/* Whether it is known to be a virtual machine. */
bool machine_is_guest(const struct machine *machine);
/* Whether what a mitigations= word turns off may stay off in spite of a later one. */
bool machine_accumulates_params(const struct machine *machine);
/* Whether sibling threads are running. */
enum answer machine_smt(const struct machine *machine);
/* Whether the CPU is from AMD or Hygon. */
enum answer machine_is_amd(const struct machine *machine);
enum answer machine_has(const struct machine *machine, enum cpu_feature feature);
