/*
 * What a changing set of processes has used since the first scan, from /proc alone. Reading it
 * needs no privilege and does not disturb them.
 */
#pragma once

#include <sys/types.h>

#include "agent/observe/counter.h"

/* NaN where a figure cannot be read. */
struct usage {
    double cpu_s;
    double faults;
    double read_writes; /* read and write calls of every kind */
    double switches;    /* of the threads that were alive at a scan */
};

struct machine_usage {
    struct usage usage;
    double interrupts;
};

enum tracker_scope {
    TRACK_TREE,  /* a process, and its descendants */
    TRACK_BELOW, /* the caller's descendants */
    TRACK_CGROUP,
    TRACK_MACHINE,
};

struct member {
    pid_t pid;
    pid_t parent;
    unsigned long long start_ticks;
    bool is_zombie;
    struct usage own;
    struct usage reaped; /* of the children that it has waited for */
};

struct tracker {
    enum tracker_scope scope;
    pid_t root;
    const char *cgroup;      /* a directory */
    struct counter *counter; /* told who is a member. Without one, threads' switches are read */

    struct usage used;
    struct member *members; /* by process id */
    size_t member_count;
    size_t most_members;

    size_t scans;
    unsigned long long opened_ticks;
    struct usage own_sum;
    struct usage reaped_sum; /* less what was already counted while those children lived */
    struct machine_usage machine_at_open;
};

/* Updates the members and `used`. */
void tracker_scan(struct tracker *tracker);
bool tracker_has_living(const struct tracker *tracker);
void tracker_clear(struct tracker *tracker);

struct pids {
    pid_t *items;
    size_t count;
};

/* Adds the ids of a process's threads. */
void pids_add_threads(pid_t pid, struct pids *threads);
void pids_clear(struct pids *pids);

/* Of the children that the caller has waited for. */
struct usage usage_of_reaped(void);
/* Since boot. */
struct machine_usage usage_of_machine(void);
/* sum += weight * term */
void usage_add(struct usage *sum, const struct usage *term, double weight);
void usage_answer(const struct usage *usage, struct buffer *answer);
