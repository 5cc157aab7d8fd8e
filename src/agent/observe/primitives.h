/* Times in user space the instruction sequences that the kernel's mitigations are made of. */
#pragma once

#include "base/buffer.h"

/* Each as [lower quartile, median, upper quartile] in seconds, with the CPU's identity and clock.
 */
void primitives_answer(struct buffer *answer);
/* The seconds that the cheapest system call takes now, from a few short batches. */
double primitives_time_call(void);
