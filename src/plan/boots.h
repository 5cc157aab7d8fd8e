/* The boots that a plan's cells need, whichever venue makes them. */
#pragma once

#include "plan/plan.h"

/* Cells that need the same kernel and boot line share a boot. The host has one, with neither. */
struct boot {
    char *kernel; /* a value of the axis `kernel`, as it was given; NULL: the venue's usual one */
    char *cpu;    /* the same for the axis `guest-cpu` */
    char *words;  /* to follow the venue's own line; those for x86 */
    char *arm64_words;
    bool siblings; /* the machine should have two threads a core */
    struct cell_group group;
};

struct boots {
    struct boot *items;
    size_t count;
};

void boots_list(const struct plan *plan, struct boots *boots);
void boots_clear(struct boots *boots);

/* `arch` is an enum arch. */
const char *boot_words_on(const struct boot *boot, unsigned arch);
/* "kernel=a pti=on", safe for a terminal; "" for a boot that asks for nothing. */
char *boot_name(const struct boot *boot);
/* Whether a guest mirrors the host's SMT, or some level would mean nothing without SMT. */
bool boots_need_siblings(const struct plan *plan);
