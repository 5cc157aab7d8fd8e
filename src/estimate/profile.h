/* The samples and hardware counts in a result, summed by cell and compared. No I/O. */
#pragma once

#include "result/result.h"

/* One symbol's share of the samples in two cells. */
struct movement {
    char *symbol;
    const char *group; /* the mechanisms that work there, or NULL */
    bool in_kernel;
    double before;
    double after;
    struct interval change; /* over blocks; the ends are NaN with too few */
    char *hot_spot;         /* an instruction or an offset, or NULL */
    double hot_part;        /* of the symbol's samples in the cell where it has more */
};

struct movements {
    struct movement *items;
    size_t count;
    double samples[2];
};

/* What is true of all samples of a result. */
struct sampling_facts {
    bool exists;
    bool by_timer;
    bool kernel_unseen;
    bool kernel_unnamed;
    bool counters_took_turns;
    double lost;
};

struct sampling_facts profile_facts(const struct result *result);
/* The `most` symbols that moved furthest, by group. With no baseline, the hottest. */
void profile_compare(const struct result *result, size_t baseline, size_t cell, size_t most,
                     struct movements *movements);
void movements_clear(struct movements *movements);
/* Adds a "frame;frame COUNT" line for each stack of a cell. `root` may be NULL. */
void profile_fold(const struct result *result, size_t cell, const char *root, struct buffer *out);
/* The mean of each hardware count over a cell's samples, or NULL when there are none. */
json_t *profile_counters(const struct result *result, size_t cell);

enum code_kind {
    CODE_USER,
    CODE_ORDINARY, /* kernel code that calls functions all the time */
    CODE_BULK,     /* kernel code that copies, clears, hashes or spins */
    CODE_UNCLEAR,  /* kernel code for entry, interrupts and devices */
    CODE_KINDS,
};

/* These take a frame as folded stacks have it. */
enum code_kind symbol_code_kind(const char *frame);
/* The mechanisms that work in the symbol, for a reader. NULL for ordinary code. */
const char *symbol_class(const char *frame);
/* The instruction that a sample points at, from the hex of the code there. NULL if unknown. */
const char *symbol_instruction(const char *code, const char *arch);
