/* One piece of ordinary code, built plain and with each of the kernel's thunks. x86-64 only. */
#pragma once

#define THUNKS_VARIANTS 7
/* What one pass executes. */
#define THUNKS_RETURNS 20
#define THUNKS_BRANCHES 4
#define THUNKS_MEMORY_BYTES 8192

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

struct thunks_memory {
    _Alignas(64) unsigned char bytes[THUNKS_MEMORY_BYTES];
};

/* Returns a checksum of its work. `memory` starts zeroed, and `passes` is at least 1. */
typedef uint64_t thunks_code(struct thunks_memory *memory, long passes);

struct thunks_variant {
    const char *name;
    thunks_code *run;
    long uses; /* of the thunk, in one pass */
};

extern const struct thunks_variant thunks_variants[THUNKS_VARIANTS];
thunks_code thunks_plain;

/* A shadow stack kills a process that returns anywhere but to its caller, as most thunks do. */
bool thunks_shadow_stack_is_on(void);
#endif
