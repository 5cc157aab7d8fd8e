/* What Linux and FreeBSD do differently for processes. Failures leave their cause in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* FreeBSD's headers do not declare it. */
extern char **environ; /* NOLINT(readability-redundant-declaration) */

struct platform_process {
    pid_t pid;
    pid_t parent;
    bool alive;
};

bool platform_die_with_parent(void);
/* From now on, descendants that lose their parent become the caller's children. */
bool platform_become_reaper(void);
void platform_name_process(const char *name);
void platform_escape_oom_killer(void);
/* Closes every descriptor above stderr but these two. */
void platform_close_others(int kept, int also_kept);

/* A path that runs this same program. */
const char *platform_own_program(void);
/* Whether spectax started itself to act as its agent. */
bool platform_is_agent_call(void);
/* A path that runs the open file in memory, or NULL where the kernel runs no such file. */
char *platform_path_to_run(int fd);

/* Appends all processes to an array. */
void platform_list_processes(struct platform_process **items, size_t *count);
/* The CPU time of the children that a process has collected. */
int64_t platform_children_cpu_ns(pid_t pid);
bool platform_is_listened_on(int64_t port);
/* Fills an empty array with the ids of the System V shared memory segments, on Linux. */
void platform_list_shared_memory(int **ids, size_t *count);

/* A child that asks for it stops at its exit, while its memory map can still be read. */
void platform_trace_me(void);
bool platform_is_exit_stop(int status);
/* The first process also stops as it exits. Its children, where they are traced, only at exec. */
void platform_continue_traced(pid_t pid, int status, bool is_first);

/* The kernel's log, if the user may read it. */
void platform_read_kernel_log(char *log, int size);
