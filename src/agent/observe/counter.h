/*
 * Counts the system calls, kernel events and CPU time of chosen processes and of all that they
 * start, with BPF on raw tracepoints: no tracefs, no BTF, and nothing in the processes changes.
 * While it counts, every system call on the machine is slower.
 */
#pragma once

#include <sys/types.h>

#include "agent/observe/counts.h"
#include "base/buffer.h"
#include "base/error.h"

struct counter;
struct hardware_event;

struct counter *counter_open(enum counter_scope scope, struct error *err);
void counter_free(struct counter *counter);
DEFINE_OWNED(counter)

void counter_choose(struct counter *counter, pid_t pid);
void counter_forget(struct counter *counter, pid_t pid);
/* A program for perf events that keeps the samples of the counted tasks, or -1. */
int counter_sample_filter(const struct counter *counter);
/*
 * Counts a perf event in kernel mode into SLOT_RETURNS, in steps of `period`. It pauses from
 * counter_start to counter_stop, because counting runs kernel code itself.
 */
bool counter_add_returns(struct counter *counter, const struct hardware_event *event,
                         uint32_t period);

bool counter_start(struct counter *counter, struct error *err);
/* Returns how long it counted. */
int64_t counter_stop(struct counter *counter);

/* `pid` is 0 unless the scope is COUNT_EVERYONE. The same slot may come several times. */
typedef void counter_visitor(void *context, pid_t pid, size_t slot, uint64_t amount);
/* Hands over what was counted since the last call. Fails when the counts cannot be trusted. */
bool counter_collect(struct counter *counter, counter_visitor *visit, void *context,
                     struct error *err);
/* A visitor whose context is a struct counts. */
void counts_add(void *counts, pid_t pid, size_t slot, uint64_t amount);

uint64_t counts_calls(const struct counts *counts);
/* Adds "by_number" and "events". An event whose tracepoint this kernel lacks is left out. */
void counts_answer(const struct counter *counter, const struct counts *counts,
                   struct buffer *answer);
