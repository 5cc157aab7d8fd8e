#include "estimate/service_name.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/snapshot.h"

const char *const service_kind_names[] = {"program", "unit", "container", "pod", NULL};

struct service_namer {
    struct runtime_names *names;
    char *own_root; /* of the container that this whole system runs in, or NULL */
};

/* The path in a line that reads ID:CONTROLLERS:PATH, or NULL. */
static const char *path_in(const char *line)
{
    for (int field = 0; field < 2; field++) {
        line += strcspn(line, ":\n");
        if (*line++ != ':')
            return NULL;
    }
    return *line == '/' ? line : NULL;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

/* Only systemd's own hierarchy is sure to follow a process that has left its unit. */
static bool is_systemds(const char *line)
{
    const char *controllers = strchr(line, ':');

    return text_after(controllers, "::") || text_after(controllers, ":name=systemd:");
}

/* In a container with no cgroup namespace, every process would bear that container's name. */
static char *find_own_root(void)
{
    OWNED_MEMORY char *file = machine_path("/proc/1/cgroup");
    SCOPED(buffer) text = {0};

    file_read(file, (size_t)1 << 16, &text);
    for (const char *line = buffer_text(&text); *line; line = next_line(line)) {
        const char *path = path_in(line) ?: "";
        struct cgroup_owners owners;

        cgroup_path_parse(path, &owners);
        if (cgroup_owners_kind(&owners) < SERVICE_CONTAINER)
            continue;

        char *root = xmemdup(path, strcspn(path, "\n"));
        if (text_ends_with(root, "/init.scope"))
            *strrchr(root, '/') = '\0';
        return root;
    }
    return NULL;
}

struct service_namer *service_namer_new(void)
{
    struct service_namer *namer = xcalloc(1, sizeof(*namer));

    namer->names = runtime_names_new();
    namer->own_root = find_own_root();
    return namer;
}

void service_namer_free(struct service_namer *namer)
{
    if (!namer)
        return;
    runtime_names_free(namer->names);
    free(namer->own_root);
    free(namer);
}

char *service_name_of(struct service_namer *namer, const char *cgroups, enum service_kind *kind)
{
    struct cgroup_owners best = {0};

    *kind = SERVICE_PROGRAM;
    /* Under cgroup v1, a runtime may move a process in some hierarchies only. */
    for (const char *line = cgroups; *line; line = next_line(line)) {
        const char *path = path_in(line);
        struct cgroup_owners owners;

        if (!path)
            continue;
        if (namer->own_root)
            path = text_after(path, namer->own_root) ?: path;
        cgroup_path_owners(path, namer->names, &owners);

        enum service_kind found = cgroup_owners_kind(&owners);
        if (found > *kind && (found != SERVICE_UNIT || is_systemds(line))) {
            best = owners;
            *kind = found;
        }
    }
    return cgroup_owners_name(&best, *kind, namer->names);
}
