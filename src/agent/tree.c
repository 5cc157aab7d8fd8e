#include "agent/tree.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/allocator.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"
#include "base/text.h"
#include "platform/process.h"

#define GRACE_NS NS_PER_S
/* A process that another user owns, or one stuck in the kernel, may never exit. */
#define GIVE_UP_NS (5 * NS_PER_S)

static struct tree spared;
static time_t began;

void tree_clear(struct tree *list)
{
    free(list->items);
    *list = (struct tree){0};
}

static bool has(const struct tree *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].pid == pid)
            return true;
    return false;
}

void tree_list(pid_t parent, struct tree *found)
{
    SCOPED(tree) all = {0};

    platform_list_processes(&all.items, &all.count);
    for (size_t next = 0;; parent = found->items[next++].pid) {
        for (size_t i = 0; i < all.count; i++)
            if (all.items[i].parent == parent && !has(&spared, all.items[i].pid))
                *APPEND(found->items, found->count) = all.items[i];
        if (next == found->count || found->count > all.count)
            return;
    }
}

static void forget(pid_t pid)
{
    for (size_t i = 0; i < spared.count; i++)
        if (spared.items[i].pid == pid)
            spared.items[i] = spared.items[--spared.count];
}

void tree_reap(pid_t pid)
{
    int status;

    if (waitpid(pid, &status, WUNTRACED) == pid && !WIFSTOPPED(status))
        forget(pid);
}

/* Returns whether any child is left. Mostly none is, which saves reading /proc. */
static bool reap_ended(void)
{
    int status;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        /* A traced process stops on its way out, even when it is killed. */
        if (WIFSTOPPED(status))
            platform_continue_traced(pid, status, false);
        else
            forget(pid);
    }
    return pid == 0;
}

void tree_spare(pid_t pid)
{
    APPEND(spared.items, spared.count)->pid = pid;
}

void tree_spare_children(void)
{
    SCOPED(tree) found = {0};

    if (reap_ended())
        tree_list(getpid(), &found);
    for (size_t i = 0; i < found.count; i++)
        *APPEND(spared.items, spared.count) = found.items[i];
}

/* Sends `number` once, or with SIGKILL until all are gone. Returns how many lived at first. */
static size_t signal_and_wait(int number, int64_t wait_ns, struct tree *ended)
{
    int64_t deadline_ns = clock_now_ns() + wait_ns;
    size_t alive = 0;

    for (bool first = true; reap_ended() && clock_now_ns() < deadline_ns; first = false) {
        SCOPED(tree) found = {0};

        tree_list(getpid(), &found);
        if (!found.count)
            break;
        for (size_t i = 0; ended && i < found.count; i++)
            if (!has(ended, found.items[i].pid))
                *APPEND(ended->items, ended->count) = found.items[i];
        for (size_t i = 0; i < found.count && (first || number == SIGKILL); i++) {
            kill(found.items[i].pid, number);
            alive += first && found.items[i].alive;
        }
        usleep(1000);
    }
    return alive;
}

size_t tree_end_leftovers(void)
{
    return signal_and_wait(SIGKILL, GIVE_UP_NS, NULL);
}

void tree_begin(void)
{
    tree_clear(&spared);
    began = time(NULL);
    platform_become_reaper();
}

/* A System V segment outlives a creator that was killed early, as in initdb's first phase. */
static void remove_shared_memory(const struct tree *ended)
{
    OWNED_MEMORY int *ids = NULL;
    size_t count = 0;

    platform_list_shared_memory(&ids, &count);
    for (size_t i = 0; i < count; i++) {
        struct shmid_ds segment;

        /* An older segment comes from another process that had the same id. */
        if (shmctl(ids[i], IPC_STAT, &segment) == 0 && !segment.shm_nattch &&
            segment.shm_ctime >= began && has(ended, segment.shm_cpid))
            shmctl(ids[i], IPC_RMID, NULL);
    }
}

void tree_end_all(void)
{
    SCOPED(tree) ended = {0};

    tree_clear(&spared);
    signal_and_wait(SIGTERM, GRACE_NS, &ended);
    signal_and_wait(SIGKILL, GIVE_UP_NS, &ended);
    if (ended.count)
        remove_shared_memory(&ended);
}

static void note_file(const char *path, struct strlist *lines)
{
    OWNED_MEMORY char *status = proc_read("%s", path);

    for (const char *at = status; (at = strstr(at, "\nSpeculation")); at++) {
        OWNED_MEMORY char *line = xmemdup(at + 1, strcspn(at + 1, "\n"));

        strlist_add_once(lines, line);
    }
}

void tree_note_speculation(pid_t pid, struct strlist *lines)
{
    OWNED_MEMORY char *path = xformat("/proc/%d/status", pid);

    note_file(path, lines);
}

void tree_note_levels(pid_t root, const struct job *job, struct outcome *outcome)
{
    SCOPED(tree) found = {0};
    SCOPED(strlist) paths = {0};
    bool speculation = job_sets_speculation(job);

    if (speculation || job->how.find_allocators)
        tree_list(root, &found);
    for (size_t i = 0; i < found.count; i++) {
        OWNED_MEMORY char *pattern = xformat("/proc/%d/task/*/status", found.items[i].pid);

        if (speculation)
            file_glob(pattern, &paths);
        if (job->how.find_allocators && found.items[i].alive)
            allocator_note(found.items[i].pid, &outcome->allocators);
    }
    for (size_t i = 0; i < paths.count; i++)
        note_file(paths.items[i], &outcome->speculation_lines);
}
