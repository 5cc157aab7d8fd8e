#include "system/free_memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "machine/snapshot.h"

static double number_in(const char *path, const char *label, double otherwise)
{
    OWNED_MEMORY char *text = machine_read(path);
    const char *found = strstr(text ?: "", label);
    char *end = NULL;
    double number = found ? strtod(found + strlen(label), &end) : 0;

    return found && end != found + strlen(label) ? number : otherwise;
}

/* Only anonymous memory counts as used, since the page cache gives way. */
static double left_in_cgroup(void)
{
    OWNED_MEMORY char *groups = machine_read("/proc/self/cgroup");
    char *group = strstr(groups ?: "", "0::/");
    double left = INFINITY;

    if (!group)
        return left;
    group += strlen("0::");
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';

        OWNED_MEMORY char *limit = xformat("/sys/fs/cgroup%s/memory.max", group);
        OWNED_MEMORY char *use = xformat("/sys/fs/cgroup%s/memory.stat", group);
        left = fmin(left, number_in(limit, "", INFINITY) - number_in(use, "anon ", 0));
    }
    return left;
}

double free_memory_available(void)
{
    return fmin(1024 * number_in("/proc/meminfo", "MemAvailable:", INFINITY), left_in_cgroup());
}

double free_memory_committed(void)
{
    return 1024 * number_in("/proc/meminfo", "Committed_AS:", 0);
}
