#include "base/pids.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/proc.h"

void pids_clear(struct pids *pids)
{
    free(pids->items);
}

void pids_add_directory(const char *path, struct pids *pids)
{
    DIR *directory = opendir(path);

    for (struct dirent *entry; directory && (entry = readdir(directory));)
        if (isdigit((unsigned char)*entry->d_name))
            *APPEND(pids->items, pids->count) = (pid_t)strtol(entry->d_name, NULL, 10);
    if (directory)
        closedir(directory);
}

void pids_add_threads(pid_t pid, struct pids *threads)
{
    OWNED_MEMORY char *path = xformat("/proc/%d/task", pid);

    pids_add_directory(path, threads);
}

void pids_add_listed(const char *text, struct pids *pids)
{
    char *end;

    for (const char *next = text;; next = end) {
        long pid = strtol(next, &end, 10);

        if (end == next)
            return;
        if (pid > 0)
            *APPEND(pids->items, pids->count) = (pid_t)pid;
    }
}

void pids_add_children(pid_t pid, struct pids *pids)
{
    SCOPED(pids) threads = {0};

    pids_add_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        OWNED_MEMORY char *text = proc_read("/proc/%d/task/%d/children", pid, threads.items[i]);

        pids_add_listed(text, pids);
    }
}

bool pids_can_list_children(void)
{
    return access("/proc/thread-self/children", R_OK) == 0;
}

bool pids_has(const struct pids *pids, pid_t pid)
{
    for (size_t i = 0; i < pids->count; i++)
        if (pids->items[i] == pid)
            return true;
    return false;
}
