/*
 * cgroup v1 takes a CPU that goes offline out of every cpuset permanently, and moves the tasks of a
 * cpuset that is left empty to its parent.
 */
#include <errno.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/proc.h"
#include "base/text.h"
#include "knob/backend.h"
#include "system/mounts.h"
#include "system/root.h"

#define MOST_CPUS 8192

/* Parents come first, because a child may have only its parent's CPUs. */
static void add_below(const char *directory, const char *file, struct strlist *places)
{
    SCOPED(strlist) children = {0};

    root_glob(directory, "*/", &children);
    for (size_t i = 0; i < children.count; i++) {
        char *child = children.items[i];

        child[strlen(child) - 1] = '\0';
        strlist_format(places, "%s/%s", child, file);
        add_below(child, file, places);
    }
}

static void find_cpus(const struct knob *knob, struct strlist *places)
{
    SCOPED(mounts) mounts = {0};

    (void)knob;
    mounts_list(&mounts);
    for (size_t i = 0; i < mounts.count; i++) {
        const struct mount *mount = &mounts.items[i];

        if (text_equal(mount->type, "cgroup") && strstr(mount->options, ",cpuset,"))
            add_below(mount->point, strstr(mount->options, ",noprefix,") ? "cpus" : "cpuset.cpus",
                      places);
    }
}

const struct knob_backend cpuset_cpus_backend = {find_cpus, root_read_value, root_write_value};

static bool has_first_thread(const char *cpus)
{
    OWNED_MEMORY bool *members = xcalloc(MOST_CPUS, sizeof(bool));

    if (!parse_ranges(cpus, members, MOST_CPUS, &(struct error){0}))
        return false;
    for (long cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (!members[cpu])
            continue;

        OWNED_MEMORY char *path =
            xformat("/sys/devices/system/cpu/cpu%ld/topology/thread_siblings_list", cpu);
        OWNED_MEMORY char *siblings = root_read(path);
        if (siblings && strtol(siblings, NULL, 10) == cpu)
            return true;
    }
    return false;
}

/* Only those of cpusets that turning SMT off would empty. */
static void find_tasks(const struct knob *knob, struct strlist *places)
{
    SCOPED(strlist) cpusets = {0};

    find_cpus(knob, &cpusets);
    for (size_t i = 0; i < cpusets.count; i++) {
        const char *place = cpusets.items[i];
        OWNED_MEMORY char *cpus = root_read_value(place);

        if (cpus && *cpus && !has_first_thread(cpus))
            strlist_format(places, "%.*stasks", (int)(file_base_name(place) - place), place);
    }
}

/* "id@start": the time tells the task from a later one with its id. NULL once it is gone. */
static char *identify(long task)
{
    OWNED_MEMORY char *path = xformat("/proc/%ld/stat", task);
    OWNED_MEMORY char *line = root_read(path);
    struct proc_stat stat;

    if (!line || !proc_parse_stat(line, &stat))
        return NULL;
    return xformat("%ld@%lld", task, (long long)stat.start_time);
}

static char *read_tasks(const char *place)
{
    OWNED_MEMORY char *text = root_read(place);
    SCOPED(strlist) ids = {0};
    SCOPED(strlist) tasks = {0};

    if (!text)
        return NULL;
    strlist_split(&ids, text, "\n");
    for (size_t i = 0; i < ids.count; i++) {
        char *task = identify(strtol(ids.items[i], NULL, 10));

        if (task)
            strlist_adopt(&tasks, task);
    }
    return strlist_join(&tasks, " ");
}

static bool write_tasks(const char *place, const char *value)
{
    SCOPED(strlist) tasks = {0};
    int cause = 0;

    strlist_split(&tasks, value, " ");
    for (size_t i = 0; i < tasks.count; i++) {
        long id = strtol(tasks.items[i], NULL, 10);
        OWNED_MEMORY char *now = identify(id);
        OWNED_MEMORY char *number = xformat("%ld", id);

        if (now && text_equal(now, tasks.items[i]))
            cause = root_write_value(place, number) || errno == ESRCH ? cause : errno;
    }
    errno = cause;
    return !cause;
}

const struct knob_backend cpuset_tasks_backend = {find_tasks, read_tasks, write_tasks};
