/* Kernel symbols that belong to a mitigation, or in which one does its work. */
#pragma once

struct landmark {
    const char *group; /* for a reader */
    /* The mechanisms that the symbol exists for, of which one runs at a time; NULL if it is more.
     */
    const char *const *thunk_of;
    const char *const *patterns;
};

/* Takes a frame as folded stacks have it. NULL for ordinary code. */
const struct landmark *landmark_of(const char *frame);
/* The one whose samples are the mechanism's cost, or NULL. */
const struct landmark *landmark_for_thunks(const char *mechanism);
/* Names the instruction that a sample points at, from the hex of a spot's code. NULL if unknown. */
const char *landmark_instruction(const char *code, const char *arch);
