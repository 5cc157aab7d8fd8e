/*
 * Names the kernel's addresses for a watch. Printing /proc/kallsyms takes the kernel longer than
 * all else that a watch does, so where it can, this asks a BPF program about each address instead.
 */
#pragma once

#include <stdint.h>

#include "base/memory.h"

struct kernel_names;

/* NULL where the kernel hides its addresses from this user. */
struct kernel_names *kernel_names_new(void);
void kernel_names_free(struct kernel_names *names);
DEFINE_OWNED(kernel_names)

/* The frame, as folded stacks have it. It holds until the next call, and never shows the address.
 */
const char *kernel_names_frame(struct kernel_names *names, uint64_t address);
