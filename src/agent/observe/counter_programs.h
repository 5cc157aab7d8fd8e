/* The BPF programs behind counter.h, and the layout of the maps that they fill. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "agent/observe/counts.h"

/* Whose events are being counted. Under COUNT_EVERYONE it is a process id instead of these. */
enum owner {
    OWNER_UNKNOWN,
    OWNER_TARGET,
    OWNER_SELF, /* the counting process, and its children until they exec */
    OWNERS,
    OWNER_NOBODY = INT32_MAX,
};

struct cpu_state {
    uint64_t is_counting;
    uint64_t since_ns; /* when the current task got this CPU */
    uint64_t owner;    /* of that task, from its first event on */
    uint64_t changed_process;
};

/* Each CPU has entries of its own, so that adding needs no atomic instruction. */
struct process_key {
    uint32_t pid;
    uint16_t slot;
    uint16_t cpu;
};

struct counter_maps {
    enum counter_scope scope;
    struct stat pid_namespace;
    int processes; /* process id to owner */
    int tasks;     /* a child's task_struct address to owner: its id cannot be read without BTF */
    int cpus;      /* one struct cpu_state for each */
    int counts;    /* owner to struct counts, for each CPU; or struct process_key to a count */
    int overflows; /* one number: how often a map was full */
};

struct program;

struct hook {
    const char *tracepoint;
    void (*write)(const struct counter_maps *maps, int32_t slot, struct program *program);
    int32_t slot;
    bool is_optional;
};

/* These follow new tasks, and stay attached so that none is missed between counting periods. */
enum {
    HOOK_FREE,
    HOOK_FORK,
    HOOK_EXEC,
    FIRST_COUNTING_HOOK,
    HOOKS = FIRST_COUNTING_HOOK + 12,
};

/* System calls come last, as they are the most frequent: they are attached for the least time. */
extern const struct hook counter_hooks[HOOKS];

/* For perf events. The first keeps the target's samples, and the second counts them. */
void counter_write_filter(const struct counter_maps *maps, struct program *program);
void counter_write_returns(const struct counter_maps *maps, int32_t period,
                           struct program *program);
