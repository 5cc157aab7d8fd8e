/*
 * What a changing set of processes has used since the first scan, from /proc alone. Reading it
 * needs no privilege and does not disturb them.
 */
#pragma once

#include "agent/observe/counter.h"
#include "agent/observe/usage.h"
#include "base/proc.h"
#include "base/strlist.h"

enum tracker_scope {
    TRACK_CHOSEN, /* the roots with their descendants, and the members of the cgroups */
    TRACK_BELOW,  /* the caller's descendants */
    TRACK_MACHINE,
};

struct member {
    pid_t pid;
    struct proc_stat stat;
    struct usage own;
    struct usage reaped; /* of the children that it has waited for */
    /* Since the scan before. The second leaves out what was counted while those children lived. */
    struct usage grown;
    struct usage grown_reaped;
    double opted_in[OPT_INS]; /* the part of its threads */
    double inspected_at_s;    /* its CPU time when that was read */
};

struct tracker {
    enum tracker_scope scope;
    struct pids roots; /* these two are borrowed */
    struct strlist cgroups;
    struct counter *counter; /* told who is a member. Without one, threads' switches are read */

    struct usage used;
    struct member *members; /* by process id */
    size_t member_count;
    size_t most_members;

    size_t scans;
    int64_t opened_ticks;
    struct usage own_sum;
    struct usage reaped_sum;
};

/* Updates the members and `used`. */
void tracker_scan(struct tracker *tracker);
/* NULL if it was no member at the last scan. */
const struct member *tracker_find(const struct tracker *tracker, pid_t pid);
bool tracker_has_living(const struct tracker *tracker);
void tracker_clear(struct tracker *tracker);

/* The sum of `grown` and of `grown_reaped` over some members and scans, as one figure. */
struct usage tracker_total(const struct usage *own, const struct usage *reaped);
