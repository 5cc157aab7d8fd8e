/* What counter.h counts, and for whom. */
#pragma once

#include <stdint.h>

/* Higher numbers share the last slot. */
#define COUNTER_NUMBERS 512
/* Few enough interrupts for a kernel that makes 100 million returns a second. */
#define HARDWARE_RETURN_PERIOD 200003
/* The inode of /proc/self/ns/pid outside every container. */
#define FIRST_PID_NAMESPACE 0xEFFFFFFCU

/* The slots below these are system calls, by number. */
enum counter_slot {
    SLOT_SWITCHES = COUNTER_NUMBERS,
    SLOT_PROCESS_SWITCHES, /* it got a CPU that another process had used last */
    SLOT_WAKEUPS,
    SLOT_FAULTS,
    SLOT_TIMERS,
    SLOT_PACKETS, /* sent and received */
    SLOT_PAGES,   /* allocations by the page allocator */
    SLOT_OBJECTS, /* allocations from slab caches */
    SLOT_DISK_REQUESTS,
    SLOT_EXECS,   /* that succeeded: a search of PATH makes many that fail at little cost */
    SLOT_RUN_NS,  /* the time on a CPU, including what a hypervisor stole of it */
    SLOT_RETURNS, /* see counter_add_returns */
    SLOTS,
};

struct counts {
    uint64_t slots[SLOTS];
};

enum counter_scope {
    COUNT_CHOSEN,
    COUNT_STARTED,  /* also what the caller starts, from its exec on */
    COUNT_EVERYONE, /* each process apart */
};
