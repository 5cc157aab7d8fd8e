/* What a cell's levels turn into: boot words, and jobs for the agent. */
#pragma once

#include "agent/protocol.h"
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

/* Returns false when the cell makes no prctl, and so has nothing to probe. */
bool settings_probe_job(const struct plan *plan, size_t cell, struct job *job);
void settings_sample_job(const struct plan *plan, size_t cell, struct job *job);
void settings_hook_job(const struct plan *plan, size_t cell, const char *script, struct job *job);
