/* Lists of processes and threads, from Linux's /proc. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct pids {
    pid_t *items;
    size_t count;
};

/* Adds the numbered entries of a directory, such as /proc. */
void pids_add_directory(const char *path, struct pids *pids);
/* Adds the ids of a process's threads. */
void pids_add_threads(pid_t pid, struct pids *threads);
/* Adds the numbers in a text such as that of cgroup.procs. */
void pids_add_listed(const char *text, struct pids *pids);
/* Whether the kernel lists each thread's children, which pids_add_children needs. */
bool pids_can_list_children(void);
void pids_add_children(pid_t pid, struct pids *pids);
bool pids_has(const struct pids *pids, pid_t pid);
void pids_clear(struct pids *pids);
