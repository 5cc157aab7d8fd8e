/* Parsers for the files of Linux's /proc that several parts of spectax read. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/memory.h"

/* The text of the kernel's file at this path, or "" where it cannot be read. */
char *proc_read(const char *path_format, ...) PRINTF(1, 2);

/* From /proc/PID/stat. Times are in clock ticks. */
struct proc_stat {
    char name[16]; /* cut short if it is a kernel thread's */
    bool is_kernel_thread;
    char state;
    pid_t parent;
    int cpu; /* that it last ran on */
    int64_t threads;
    int64_t start_time;
    int64_t faults;
    int64_t system_time;
    int64_t guest_time;
    int64_t children_faults; /* these count the children that it has waited for */
    int64_t children_time;
    int64_t children_system_time;
};

bool proc_parse_stat(const char *text, struct proc_stat *stat);
bool proc_read_stat(pid_t pid, struct proc_stat *stat);
bool proc_read_thread_stat(pid_t pid, pid_t thread, struct proc_stat *stat);

/* The clock ticks of all CPUs since boot, from the first line of /proc/stat. */
struct cpu_ticks {
    double busy;
    double system; /* the part of `busy` that was spent in the kernel */
    double idle;
    double io_wait;
    double stolen;
};

struct cpu_ticks proc_parse_cpu_ticks(const char *text);

/* A line of /proc/PID/maps. */
struct proc_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    bool is_executable;
    const char *name; /* a path, a name such as "[vdso]", or ""; it points into the line */
};

struct proc_mapping proc_parse_mapping(const char *line);
