/* The boots that a plan's cells need. */
#pragma once

#include "plan/plan.h"

/* Cells that need the same boot line, and so share a boot. The host has one, with no words. */
struct boot {
    char *words;
    size_t *cells;
    size_t cell_count;
};

struct boots {
    struct boot *items;
    size_t count;
};

void boots_list(const struct plan *plan, struct boots *boots);
void boots_clear(struct boots *boots);
