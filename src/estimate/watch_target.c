#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "estimate/cgroup_search.h"
#include "estimate/watch.h"
#include "platform/process.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define KERNEL_NAME_LENGTH 15
#define LONG_TITLE 100
#define MORE_PARTS " and more"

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

/* Every target but the whole machine is a sum of parts, which its title lists. */
static void add_part(struct watch_target *target, const char *title)
{
    const char *before = target->title;

    target->scope = TRACK_CHOSEN;
    if (!before)
        target->title = xstrdup(title);
    else if (!text_ends_with(before, MORE_PARTS))
        memory_replace(&target->title, strlen(before) < LONG_TITLE
                                           ? xformat("%s, %s", before, title)
                                           : xformat("%s" MORE_PARTS, before));
}

static bool read_status(pid_t pid, struct buffer *status)
{
    OWNED_MEMORY char *path = xformat("/proc/%d/status", pid);

    return file_read(path, (size_t)1 << 20, status);
}

static bool has_exited(const struct buffer *status)
{
    OWNED_MEMORY char *state = text_field(buffer_text(status), "State");

    return state && *state == 'Z' && number_in(status, "Threads") <= 1;
}

static bool add_process(struct watch_target *target, const char *pid, struct error *err)
{
    SCOPED(buffer) status = {0};
    uint64_t number;

    if (!parse_whole(pid, 1, INT_MAX, &number, err))
        return false;
    if (!read_status((pid_t)number, &status))
        return fail(err, ERROR_USAGE, "there is no process %d%s", (int)number,
                    errno == ENOENT || errno == ESRCH ? "" : " that this user may see");

    OWNED_MEMORY char *raw_name = text_field(buffer_text(&status), "Name");
    OWNED_MEMORY char *name = text_printable(raw_name ?: "?");
    /* A thread's id stands for its process. */
    pid_t process = (pid_t)number_in(&status, "Tgid");
    OWNED_MEMORY char *title = xformat("process %d (%s)", process, name);
    if (has_exited(&status))
        return fail(err, ERROR_USAGE, "%s has already exited", title);
    if (process == getpid())
        return fail(err, ERROR_USAGE, "%s is spectax itself", title);
    *APPEND(target->roots.items, target->roots.count) = process;
    add_part(target, title);
    return check_owner((uid_t)number_in(&status, "Uid"), title, err);
}

/* The path of a process's program, or NULL where this user may not see it. */
static char *program_of(pid_t pid)
{
    OWNED_MEMORY char *link = xformat("/proc/%d/exe", pid);
    char path[PATH_MAX] = "";

    if (readlink(link, path, sizeof(path) - 1) < 0)
        return NULL;
    /* An upgrade has replaced the file. */
    if (text_ends_with(path, " (deleted)"))
        *strrchr(path, ' ') = '\0';
    return xstrdup(path);
}

/* `name` is the process's own, of which the kernel keeps only the start. */
static bool runs_program(pid_t pid, const char *name, const char *wanted)
{
    OWNED_MEMORY char *path = program_of(pid);
    const char *file = file_base_name(path ?: "");

    if (text_equal(name, wanted) || text_equal(file, wanted) || text_equal(path ?: "", wanted))
        return true;
    /* A script has its interpreter's file, which says nothing about the rest of its name. */
    return strlen(name) == KERNEL_NAME_LENGTH && text_after(wanted, name) &&
           !text_after(file, name);
}

static bool add_program(struct watch_target *target, const char *wanted, struct error *err)
{
    OWNED_MEMORY char *resolved = strchr(wanted, '/') ? realpath(wanted, NULL) : NULL;
    OWNED_MEMORY char *shown = text_printable(wanted);
    OWNED_MEMORY char *title = xformat("program %s", shown);
    OWNED_MEMORY struct platform_process *all = NULL;
    SCOPED(strlist) others = {0};
    size_t before = target->roots.count;
    uid_t stranger = geteuid();
    size_t count = 0;

    platform_list_processes(&all, &count);
    for (size_t i = 0; i < count; i++) {
        OWNED_MEMORY char *name = proc_read("/proc/%d/comm", all[i].pid);
        SCOPED(buffer) status = {0};

        if (text_ends_with(name, "\n"))
            *strrchr(name, '\n') = '\0';
        if (all[i].pid == getpid())
            continue;
        if (!runs_program(all[i].pid, name, resolved ?: wanted)) {
            strlist_adopt(&others, text_printable(name));
        } else if (read_status(all[i].pid, &status) && !has_exited(&status)) {
            *APPEND(target->roots.items, target->roots.count) = all[i].pid;
            if (number_in(&status, "Uid") != geteuid())
                stranger = (uid_t)number_in(&status, "Uid");
        }
    }
    if (target->roots.count == before) {
        error_hint(err, "'ps -e' lists the running programs");
        for (size_t i = others.count; i--;)
            if (text_after(others.items[i], shown) && !text_equal(others.items[i], shown))
                error_hint(err, "did you mean '%s'?", others.items[i]);
        error_suggest(err, strlist_view(&others), shown);
        return fail(err, ERROR_USAGE, "there is no running program called '%s'", shown);
    }
    add_part(target, title);

    OWNED_MEMORY char *part = xformat("a process of %s", title);
    return check_owner(stranger, part, err);
}

bool watch_target_process(struct watch_target *target, const char *list, struct error *err)
{
    SCOPED(strlist) items = {0};

    parse_list(list, &items);
    for (size_t i = 0; i < items.count; i++) {
        const char *item = text_trim(items.items[i]);
        SCOPED(strlist) pids = {0};

        if (!*item)
            return fail(err, ERROR_USAGE, "a process id or a program's name is empty");
        if (item[strspn(item, "-0123456789 \n")]) {
            if (!add_program(target, item, err))
                return false;
            continue;
        }
        /* As pidof and pgrep print them. */
        strlist_split(&pids, item, " \n");
        for (size_t at = 0; at < pids.count; at++)
            if (!add_process(target, pids.items[at], err))
                return false;
    }
    return true;
}

bool watch_target_unit(struct watch_target *target, const char *unit, struct error *err)
{
    OWNED_MEMORY char *title = cgroup_search_unit(unit, &target->cgroups, err);

    if (title)
        add_part(target, title);
    return title != NULL;
}

bool watch_target_container(struct watch_target *target, const char *name, struct error *err)
{
    OWNED_MEMORY char *title = cgroup_search_container(name, &target->cgroups, err);

    if (title)
        add_part(target, title);
    return title != NULL;
}

bool watch_target_cgroup(struct watch_target *target, const char *path, struct error *err)
{
    /* As given, or as /proc/PID/cgroup and systemctl print it. */
    for (const char *const *root = LIST("", CGROUP_ROOT "/", CGROUP_ROOT "/unified/",
                                        CGROUP_ROOT "/systemd/", CGROUP_ROOT "/cpuacct/");
         *root; root++) {
        OWNED_MEMORY char *members = xformat("%s%s/cgroup.procs", *root, path);
        OWNED_MEMORY char *name = text_printable(path);
        OWNED_MEMORY char *title = xformat("cgroup %s", name);

        if (access(members, R_OK) < 0 && errno == EACCES)
            return fail(err, ERROR_USAGE, "cannot read %s: %s", members, strerror(errno));
        if (access(members, R_OK) < 0)
            continue;
        strlist_format(&target->cgroups, "%s%s", *root, path);
        add_part(target, title);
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
