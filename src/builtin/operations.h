/* The operations of the suite. Each runs in a process of its own, which exit cleans up after. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct operation {
    const char *name;
    /* Both leave the cause of a failure in errno. `prepare` may be NULL. */
    bool (*prepare)(size_t size);
    bool (*repeat)(uint64_t passes);
    size_t size;
    unsigned per_pass; /* operations in one pass; 0 means one */
    bool is_entry;     /* its kernel entries are known in number */
    bool optional;     /* some kernels or CPUs lack it */
};

/* Both end with a NULL name. */
extern const struct operation kernel_operations[];
extern const struct operation user_operations[];

/* The name under which the agent's program only starts and ends. */
#define BUILTIN_NOTHING "nothing"
