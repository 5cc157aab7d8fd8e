/*
 * Counts the system calls and context switches of chosen processes and of all that they start,
 * with BPF on raw tracepoints: no tracefs, no BTF, and nothing in the processes changes.
 * While it counts, every system call on the machine is slower.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* Higher numbers share the last place. */
#define COUNTER_NUMBERS 512
/* The inode of /proc/self/ns/pid outside every container. */
#define FIRST_PID_NAMESPACE 0xEFFFFFFCU

struct counts {
    uint64_t by_number[COUNTER_NUMBERS];
    uint64_t switches;
    uint64_t own_calls; /* the counting process's, which prove that it works */
    uint64_t own_switches;
    uint64_t missed_tasks; /* that found no room in the table */
};

enum counter_scope {
    COUNT_CHOSEN,
    COUNT_STARTED, /* also what the caller starts, from its exec on */
    COUNT_EVERYONE,
};

struct counter;

struct counter *counter_open(enum counter_scope scope, struct error *err);
void counter_free(struct counter *counter);
DEFINE_OWNED(counter)

void counter_choose(struct counter *counter, pid_t pid);
void counter_forget(struct counter *counter, pid_t pid);
/* A program for perf events that keeps the samples of the counted tasks, or -1. */
int counter_sample_filter(const struct counter *counter);

bool counter_start(struct counter *counter, struct error *err);
void counter_stop(struct counter *counter);
/* Totals since counter_open. Fails when the caller's own calls were not seen. */
bool counter_read(const struct counter *counter, struct counts *counts, struct error *err);

uint64_t counts_calls(const struct counts *counts);
void counts_answer_numbers(const struct counts *counts, struct buffer *answer);
