/* How a guest gets the host's files. */
#pragma once

#include <sys/types.h>

#include "venue/guest/kernel.h"

enum share {
    SHARE_NONE, /* a built-in workload needs no file */
    SHARE_9P,
    SHARE_VIRTIOFS,
    SHARE_COPIES, /* only the command, its libraries and the staged folders */
};

/* The best that all of the kernels have, so that it is never part of what is compared. */
enum share share_choose(const struct plan *plan, const struct kernels *kernels);
/* Adds the programs that the plan starts by name, in one cell. */
void share_list_programs(const struct plan *plan, size_t cell, struct strlist *paths);
/* Adds the files for SHARE_COPIES. */
void share_list_copies(const struct plan *plan, struct strlist *paths);
