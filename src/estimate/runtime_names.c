#include "estimate/runtime_names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "machine/snapshot.h"

#define LARGEST_FILE ((size_t)8 << 20)
#define LONGEST_NAME 255
/* A watch may last for days on a host where containers come and go. */
#define MOST_CACHED 20000

struct runtime_names {
    json_t *known; /* a hash table of what has been read, and of what was not found */
};

struct runtime_names *runtime_names_new(void)
{
    struct runtime_names *names = xcalloc(1, sizeof(*names));

    names->known = json_object();
    return names;
}

void runtime_names_free(struct runtime_names *names)
{
    if (names)
        json_decref(names->known);
    free(names);
}

static const char *recall(const struct runtime_names *names, const char *key)
{
    return json_text_at(names->known, key, NULL);
}

static const char *remember(struct runtime_names *names, const char *key, const char *text)
{
    OWNED_MEMORY char *name = xformat("%.*s", LONGEST_NAME, text);

    text_make_printable(name, strlen(name), false);
    json_object_set_new_nocheck(names->known, key, json_text(name));
    return recall(names, key);
}

static void make_room(struct runtime_names *names)
{
    if (json_object_size(names->known) > MOST_CACHED)
        json_object_clear(names->known);
}

/* Root also reads files in users' homes, so a pipe or a device must not hold it up. */
static bool read_regular(const char *path, struct buffer *text)
{
    struct stat status;

    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        (size_t)status.st_size > LARGEST_FILE)
        return false;

    OWNED_FD int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd >= 0 && file_read_fd(fd, LARGEST_FILE, text);
}

static json_t *read_json(const char *path)
{
    SCOPED(buffer) text = {0};

    return read_regular(path, &text)
               ? json_parse(buffer_text(&text), text.length, 0, &(struct json_parsing){0})
               : NULL;
}

static void read_lines(const char *system_path, struct strlist *lines)
{
    OWNED_MEMORY char *path = machine_path(system_path);
    SCOPED(buffer) text = {0};

    if (read_regular(path, &text))
        strlist_split(lines, buffer_text(&text), "\n");
}

/* Not getpwuid, which may ask a daemon or the network. */
static char *home_of(long user)
{
    OWNED_MEMORY char *uid = xformat("%ld:", user);
    SCOPED(strlist) lines = {0};

    read_lines("/etc/passwd", &lines);
    for (size_t i = 0; i < lines.count; i++) {
        const char *fields[6] = {lines.items[i]};

        for (size_t n = 1; n < COUNT(fields) && strchr(fields[n - 1], ':'); n++)
            fields[n] = strchr(fields[n - 1], ':') + 1;
        if (fields[5] && text_after(fields[2], uid))
            return xmemdup(fields[5], strcspn(fields[5], ":"));
    }
    return NULL;
}

/* Where podman, CRI-O and buildah keep their containers, if a storage.conf moves them. */
static void add_graph_root(const char *configuration, struct strlist *stores)
{
    SCOPED(strlist) lines = {0};

    read_lines(configuration, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        const char *value = text_after(text_trim(lines.items[i]), "graphroot");

        value = value ? value + strspn(value, " \t=\"'") : "";
        if (*value == '/')
            strlist_adopt(stores, xmemdup(value, strcspn(value, "\"'")));
    }
}

static void add_data_root(const char *configuration, struct strlist *stores)
{
    OWNED_MEMORY char *path = machine_path(configuration);
    OWNED_JSON json_t *settings = read_json(path);
    const char *root = json_text_at(settings, "data-root", "");

    if (*root == '/')
        strlist_add(stores, root);
}

static void list_stores(long user, struct strlist *stores)
{
    OWNED_MEMORY char *home = user > 0 ? home_of(user) : NULL;

    strlist_add_all(stores, LIST("/var/lib/containers/storage", "/run/containers/storage",
                                 "/var/lib/docker", "/var/snap/docker/common/var-lib-docker"));
    add_graph_root("/etc/containers/storage.conf", stores);
    add_data_root("/etc/docker/daemon.json", stores);
    if (!home)
        return;

    OWNED_MEMORY char *podman = xformat("%s/.config/containers/storage.conf", home);
    OWNED_MEMORY char *docker = xformat("%s/.config/docker/daemon.json", home);
    strlist_format(stores, "%s/.local/share/containers/storage", home);
    strlist_format(stores, "/run/user/%ld/containers", user);
    strlist_format(stores, "%s/.local/share/docker", home);
    add_graph_root(podman, stores);
    add_data_root(docker, stores);
}

/* The key has the user in it, so that one user's files cannot rename another's containers. */
static char *container_key(const char *id, long user)
{
    return xformat("container %ld %s", user, id);
}

/* One file lists all containers, so it is read again only when it has changed. */
static void read_container_list(struct runtime_names *names, const char *path, long user)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return;

    OWNED_MEMORY char *file_key = xformat("file %ld %s", user, path);
    OWNED_MEMORY char *stamp =
        xformat("%llu %lld %lld.%ld", (unsigned long long)status.st_ino, (long long)status.st_size,
                (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    if (text_equal(recall(names, file_key) ?: "", stamp))
        return;
    remember(names, file_key, stamp);

    OWNED_JSON json_t *list = read_json(path);
    for (size_t i = 0; i < json_array_size(list) && i < MOST_CACHED / 2; i++) {
        const json_t *one = json_array_get(list, i);
        const char *name = json_string_value(json_array_get(json_object_get(one, "names"), 0));
        OWNED_MEMORY char *key = container_key(json_text_at(one, "id", ""), user);

        /* A service keeps its name for the whole watch. */
        if (name && *name && !recall(names, key))
            remember(names, key, name);
    }
}

const char *runtime_names_container(struct runtime_names *names, const char *id, long user)
{
    OWNED_MEMORY char *key = container_key(id, user);
    SCOPED(strlist) stores = {0};

    if (recall(names, key))
        return recall(names, key);
    make_room(names);
    list_stores(user, &stores);
    for (size_t i = 0; i < stores.count; i++) {
        OWNED_MEMORY char *store = machine_path(stores.items[i]);
        OWNED_MEMORY char *docker_path = xformat("%s/containers/%s/config.v2.json", store, id);
        OWNED_JSON json_t *docker = read_json(docker_path);
        const char *name = json_text_at(docker, "Name", "");
        SCOPED(strlist) lists = {0};

        name += *name == '/';
        if (*name)
            return remember(names, key, name);
        /* DRIVER-containers/containers.json, and volatile-containers.json for `run --rm`. */
        file_glob_in(store, "*-containers/*containers.json", &lists);
        for (size_t at = 0; at < lists.count; at++)
            read_container_list(names, lists.items[at], user);
        if (recall(names, key))
            return recall(names, key);
    }

    OWNED_MEMORY char *short_id = xformat("%.12s", id);
    return remember(names, key, short_id);
}

/* kubelet makes /var/log/pods/NAMESPACE_NAME_UID before a pod starts. No name has a '_' in it. */
static void read_pod_logs(struct runtime_names *names)
{
    OWNED_MEMORY char *logs = machine_path("/var/log/pods");
    SCOPED(strlist) paths = {0};

    file_glob_in(logs, "?*_?*_?*", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        OWNED_MEMORY char *name = xstrdup(file_base_name(paths.items[i]));
        OWNED_MEMORY char *key = xformat("pod %s", strrchr(name, '_') + 1);

        *strrchr(name, '_') = '\0';
        *strchr(name, '_') = '/';
        if (!recall(names, key))
            remember(names, key, name);
    }
}

const char *runtime_names_pod(struct runtime_names *names, const char *uid)
{
    OWNED_MEMORY char *key = xformat("pod %s", uid);

    if (recall(names, key))
        return recall(names, key);
    make_room(names);
    read_pod_logs(names);

    OWNED_MEMORY char *short_id = xformat("pod-%.8s", uid);
    return recall(names, key) ?: remember(names, key, short_id);
}

bool runtime_names_has_task(struct runtime_names *names, const char *cgroup)
{
    OWNED_MEMORY char *key = xformat("/run/containerd/io.containerd.runtime.v2.task%s", cgroup);

    if (!recall(names, key)) {
        OWNED_MEMORY char *path = machine_path(key);

        make_room(names);
        remember(names, key, file_is_directory(path) ? "yes" : "");
    }
    return *recall(names, key) != '\0';
}
