/* Turns a sampler's records into named stacks, folded as flame graph tools take them. */
#pragma once

#include "agent/observe/sampler.h"

struct stacks;

/* Reads the names and mappings of the processes that already run, where the sampler has chains. */
struct stacks *stacks_new(const struct sampler *sampler, const struct tracker *tracker);
void stacks_free(struct stacks *stacks);
DEFINE_OWNED(stacks)

/* Empties the sampler's records. Without chains, memory is bounded by the kernel's symbols. */
void stacks_digest(struct stacks *stacks, struct sampler *sampler);
void stacks_answer(struct stacks *stacks, const struct sampler *sampler, struct buffer *answer);
