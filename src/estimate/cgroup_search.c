#include "estimate/cgroup_search.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/proc.h"
#include "base/text.h"
#include "estimate/service_name.h"
#include "machine/snapshot.h"

#define DEEPEST 32
#define MOST_NAMED 5

/* A unit, container or pod that has processes. */
struct group {
    enum service_kind kind;
    char *name;
    char *id; /* tells apart containers of one name */
    char *directory;
    size_t hierarchy;
    bool is_users; /* a user's own systemd runs it */
};

struct groups {
    struct group *items;
    size_t count;
    struct runtime_names *names;
};

static void groups_clear(struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        free(groups->items[i].name);
        free(groups->items[i].id);
        free(groups->items[i].directory);
    }
    free(groups->items);
    runtime_names_free(groups->names);
}

struct walk {
    struct groups *groups;
    bool wants_units; /* or else containers and pods */
    size_t hierarchy;
    size_t mount_length;
};

/* Takes over `name`. */
static void add_group(const struct walk *walk, const char *directory, enum service_kind kind,
                      char *name, const char *id)
{
    *APPEND(walk->groups->items, walk->groups->count) = (struct group){
        .kind = kind,
        .name = name,
        .id = text_printable(id),
        .directory = xstrdup(directory),
        .hierarchy = walk->hierarchy,
        .is_users = strstr(directory, "/user@") && !text_after(file_base_name(directory), "user@"),
    };
}

static bool has_unit_suffix(const char *name)
{
    return text_ends_with(name, ".service") || text_ends_with(name, ".scope") ||
           text_ends_with(name, ".slice");
}

static char *unit_name(const char *escaped)
{
    char *name = xstrdup(escaped);

    cgroup_unescape_unit(name);
    text_make_printable(name, strlen(name), false);
    return name;
}

/* Returns whether the cgroup, or one below it, has a process. */
static bool visit(const struct walk *walk, const char *directory, const struct cgroup_owners *above,
                  size_t depth)
{
    OWNED_MEMORY char *members = proc_read("%s/cgroup.procs", directory);
    const char *base = file_base_name(directory);
    struct runtime_names *names = walk->groups->names;
    bool has_processes = *text_trim(members) != '\0';
    SCOPED(strlist) below = {0};
    struct cgroup_owners owners;

    cgroup_path_owners(directory + walk->mount_length, names, &owners);
    if (depth < DEEPEST)
        file_glob_in(directory, "*/cgroup.procs", &below);
    for (size_t i = 0; i < below.count; i++) {
        *strrchr(below.items[i], '/') = '\0';
        has_processes |= visit(walk, below.items[i], &owners, depth + 1);
    }
    if (!has_processes)
        return false;
    /* A unit inside a container belongs to another systemd. */
    if (walk->wants_units && !*above->container && has_unit_suffix(base))
        add_group(walk, directory, SERVICE_UNIT, unit_name(base + (*base == '_')), "");
    if (!walk->wants_units && *owners.container && !*above->container)
        add_group(walk, directory, SERVICE_CONTAINER,
                  cgroup_owners_name(&owners, SERVICE_CONTAINER, names), owners.container);
    if (!walk->wants_units && *owners.pod && !*above->pod)
        add_group(walk, directory, SERVICE_POD, cgroup_owners_name(&owners, SERVICE_POD, names),
                  owners.pod);
    return true;
}

static void find_groups(bool wants_units, struct groups *groups)
{
    /* cgroup v2, and then the hierarchies of v1. Only runtimes are sure to use the last. */
    static const char *const mounts[] = {"", "/systemd", "/unified", "/cpuacct"};

    groups->names = runtime_names_new();
    for (size_t i = 0; i < COUNT(mounts) - wants_units; i++) {
        OWNED_MEMORY char *system_path = xformat("/sys/fs/cgroup%s", mounts[i]);
        OWNED_MEMORY char *mount = machine_path(system_path);
        OWNED_MEMORY char *members = xformat("%s/cgroup.procs", mount);

        if (access(members, F_OK) < 0)
            continue;
        visit(&(struct walk){groups, wants_units, i, strlen(mount)}, mount,
              &(struct cgroup_owners){0}, 0);
        if (!*mounts[i])
            return;
    }
}

/* Adds the groups that match, and returns the first. Other hierarchies only repeat its own. */
static const struct group *choose(const struct groups *groups,
                                  bool (*matches)(const struct group *, const char *),
                                  const char *wanted, struct strlist *directories)
{
    const struct group *first = NULL;

    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = &groups->items[i];

        if (!matches(group, wanted) || (first && group->hierarchy != first->hierarchy))
            continue;
        first = first ?: group;
        strlist_add_once(directories, group->directory);
    }
    return first;
}

static bool has_name(const struct group *group, const char *name)
{
    return text_equal(group->name, name);
}

static bool is_system_unit(const struct group *group, const char *name)
{
    return !group->is_users && has_name(group, name);
}

static bool is_instance(const struct group *group, const char *template)
{
    return text_after(group->name, template) && text_ends_with(group->name, ".service");
}

static bool has_id(const struct group *group, const char *id)
{
    return text_equal(group->id, id);
}

static bool has_id_prefix(const struct group *group, const char *prefix)
{
    return *prefix && !prefix[strspn(prefix, "0123456789abcdef-")] && strlen(group->id) >= 32 &&
           text_after(group->id, prefix);
}

/* Suggests a name that is spelled much like `typed`, or else one that contains it. */
static void suggest(const struct groups *groups, const char *typed, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (size_t i = groups->count; i--;) {
        const char *name = groups->items[i].name;
        bool lacks_suffix = text_ends_with(name, ".service") && !text_ends_with(typed, ".service");

        strlist_adopt(&names,
                      xmemdup(name, strlen(name) - (lacks_suffix ? strlen(".service") : 0)));
        if (*typed && strstr(name, typed))
            error_hint(err, "did you mean '%s'?", name);
    }
    error_suggest(err, strlist_view(&names), typed);
}

char *cgroup_search_unit(const char *unit, struct strlist *directories, struct error *err)
{
    OWNED_MEMORY char *typed = unit_name(unit);
    OWNED_MEMORY char *name = xformat("%s%s", typed, has_unit_suffix(typed) ? "" : ".service");
    SCOPED(groups) groups = {0};

    find_groups(true, &groups);
    if (choose(&groups, is_system_unit, name, directories) ||
        choose(&groups, has_name, name, directories))
        return xformat("unit %s", name);

    /* Debian's postgresql.service has no process. It starts postgresql@15-main.service. */
    size_t stem = strlen(name) - (text_ends_with(name, ".service") ? strlen(".service") : 0);
    OWNED_MEMORY char *template =
        xformat("%.*s%s", (int)stem, name, text_ends_with(name, "@.service") ? "" : "@");
    SCOPED(strlist) instances = {0};
    const struct group *first = choose(&groups, is_instance, template, &instances);
    strlist_add_all(directories, strlist_view(&instances));
    if (first)
        return instances.count > 1 ? xformat("units %s*.service", template)
                                   : xformat("unit %s", first->name);

    error_hint(err, groups.count ? "'systemctl --state=running' lists the running units"
                                 : "systemd runs no unit here; use -p with a program's name");
    suggest(&groups, typed, err);
    error_set(err, ERROR_USAGE, "there is no running unit called '%s'", name);
    return NULL;
}

static void refuse_ambiguous(const char *typed, const struct strlist *choices, struct error *err)
{
    SCOPED(buffer) list = {0};

    for (size_t i = 0; i < choices->count && i < MOST_NAMED; i++)
        buffer_format(&list, "%s%s",
                      !i                       ? ""
                      : i + 1 < choices->count ? ", "
                                               : " or ",
                      choices->items[i]);
    error_hint(err, "did you mean %s%s?", buffer_text(&list),
               choices->count > MOST_NAMED ? " or another" : "");
    error_set(err, ERROR_USAGE, "'%s' matches %zu running containers", typed, choices->count);
}

char *cgroup_search_container(const char *name, struct strlist *directories, struct error *err)
{
    OWNED_MEMORY char *typed = text_printable(name);
    SCOPED(groups) groups = {0};
    SCOPED(strlist) ids = {0};
    SCOPED(strlist) choices = {0};

    find_groups(false, &groups);
    /* As in Docker and podman, a name wins over the start of an id. */
    for (int by_id = 0; by_id < 2 && !ids.count; by_id++)
        for (size_t i = 0; i < groups.count; i++) {
            const struct group *group = &groups.items[i];

            if ((by_id ? has_id_prefix : has_name)(group, typed) &&
                strlist_add_once(&ids, group->id))
                strlist_format(&choices, "%.12s (%s)", group->id, group->name);
        }
    if (ids.count > 1) {
        refuse_ambiguous(typed, &choices, err);
        return NULL;
    }

    const struct group *found =
        ids.count ? choose(&groups, has_id, ids.items[0], directories) : NULL;
    if (found)
        return xformat("%s %s", service_kind_names[found->kind], found->name);
    if (groups.count && geteuid() != 0)
        error_hint(err,
                   "only root can read the names of most containers: use sudo, or give the id");
    else if (groups.count)
        error_hint(err, "give a name or an id from 'podman ps' or 'docker ps', or a pod's "
                        "NAMESPACE/NAME");
    suggest(&groups, typed, err);
    error_set(err, ERROR_USAGE, "there is no running container called '%s'%s", typed,
              groups.count ? "" : "; no container is running here");
    return NULL;
}
