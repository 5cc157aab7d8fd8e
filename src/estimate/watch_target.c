#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "estimate/watch.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

static unsigned long number_in(const struct buffer *status, const char *name)
{
    OWNED_MEMORY char *field = text_field(buffer_text(status), name);

    return strtoul(field ?: "", NULL, 10);
}

static bool check_owner(uid_t owner, const char *title, struct error *err)
{
    struct error unused;

    if (owner == geteuid() || geteuid() == 0)
        return true;

    OWNED(counter) *counter = counter_open(COUNT_EVERYONE, &unused);
    if (counter)
        return true;
    error_hint(err, "run spectax with sudo, or give it CAP_BPF and CAP_PERFMON");
    return fail(err, ERROR_USAGE, "%s belongs to another user (uid %u)", title, owner);
}

bool watch_target_process(struct watch_target *target, const char *pid, struct error *err)
{
    SCOPED(buffer) status = {0};
    uint64_t number;

    if (!parse_whole(pid, 1, INT_MAX, &number, err))
        return false;

    OWNED_MEMORY char *path = xformat("/proc/%d/status", (int)number);
    if (!file_read(path, (size_t)1 << 20, &status))
        return fail(err, ERROR_USAGE, "there is no process %d%s", (int)number,
                    errno == ENOENT || errno == ESRCH ? "" : " that this user may see");

    OWNED_MEMORY char *raw_name = text_field(buffer_text(&status), "Name");
    OWNED_MEMORY char *name = text_printable(raw_name ?: "?");
    OWNED_MEMORY char *state = text_field(buffer_text(&status), "State");
    /* A thread's id stands for its process. */
    pid_t process = (pid_t)number_in(&status, "Tgid");
    *target = (struct watch_target){.scope = TRACK_CHOSEN};
    *APPEND(target->roots.items, target->roots.count) = process;
    target->title = xformat("process %d (%s)", process, name);
    if (state && *state == 'Z' && number_in(&status, "Threads") <= 1)
        return fail(err, ERROR_USAGE, "%s has already exited", target->title);
    if (process == getpid())
        return fail(err, ERROR_USAGE, "%s is spectax itself", target->title);
    return check_owner((uid_t)number_in(&status, "Uid"), target->title, err);
}

bool watch_target_cgroup(struct watch_target *target, const char *path, struct error *err)
{
    /* As given, or as /proc/PID/cgroup and systemctl print it. */
    for (const char *const *root = LIST("", CGROUP_ROOT "/", CGROUP_ROOT "/unified/"); *root;
         root++) {
        OWNED_MEMORY char *members = xformat("%s%s/cgroup.procs", *root, path);
        OWNED_MEMORY char *name = text_printable(path);

        if (access(members, R_OK) < 0 && errno == EACCES)
            return fail(err, ERROR_USAGE, "cannot read %s: %s", members, strerror(errno));
        if (access(members, R_OK) < 0)
            continue;
        *target = (struct watch_target){.scope = TRACK_CHOSEN};
        strlist_format(&target->cgroups, "%s%s", *root, path);
        target->title = xformat("cgroup %s", name);
        return true;
    }
    error_hint(err, "/proc/PID/cgroup names a process's group, such as "
                    "/system.slice/postgresql.service");
    return fail(err, ERROR_USAGE, "there is no cgroup '%s', here or under " CGROUP_ROOT, path);
}

void watch_target_machine(struct watch_target *target)
{
    *target = (struct watch_target){.scope = TRACK_MACHINE, .title = xstrdup("the whole machine")};
}

void watch_target_clear(struct watch_target *target)
{
    free(target->roots.items);
    strlist_clear(&target->cgroups);
    free(target->title);
}
