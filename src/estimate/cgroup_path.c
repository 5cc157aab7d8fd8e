#include "estimate/cgroup_path.h"

#include <stdlib.h>

#include "base/text.h"

#define HEX_DIGITS "0123456789abcdef"

static void set_once(char slot[CGROUP_NAME_SIZE], const char *text, size_t length)
{
    if (*slot)
        return;
    memcpy(slot, text, length);
    slot[length] = '\0';
}

/* The length of the text between a prefix and a suffix, which starts at `*middle`, or 0. */
static size_t between(const char *name, const char *prefix, const char *suffix, const char **middle)
{
    *middle = text_after(name, prefix);
    return *middle && text_ends_with(*middle, suffix) ? strlen(*middle) - strlen(suffix) : 0;
}

void cgroup_unescape_unit(char *name)
{
    char *to = name;

    for (const char *from = name; *from; to++) {
        bool is_escape = text_after(from, "\\x") && strspn(from + 2, HEX_DIGITS) >= 2 &&
                         !text_after(from, "\\x00");

        *to = is_escape ? (char)strtol((char[]){from[2], from[3], '\0'}, NULL, 16) : *from;
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
}

/*
 * kubelet's cgroupfs driver writes kubepods/[QOS/]podUID. Its systemd driver writes
 * [ROOT-]kubepods-[QOS-]podUID.slice, with '_' for each '-' of the UID.
 */
static void find_pod(const char *name, bool is_in_kubepods, struct cgroup_owners *owners)
{
    const char *slice = strstr(name, "kubepods-");
    const char *marker = slice ? strstr(slice, "-pod") : NULL;
    const char *uid = marker ? marker + 4 : is_in_kubepods ? text_after(name, "pod") : NULL;
    size_t length = uid ? strspn(uid, HEX_DIGITS "-_") : 0;

    /* A static pod's UID is a hash of 32 digits, and any other is a UUID. */
    if (length < 32 || (marker ? !text_after(uid + length, ".slice") : uid[length] != '\0'))
        return;
    set_once(owners->pod, uid, length);
    for (char *at = owners->pod; (at = strchr(at, '_'));)
        *at = '-';
}

/* ID, RUNTIME-ID, RUNTIME-ID.scope or SLICE:RUNTIME:ID. */
static const char *container_id_in(const char *name)
{
    size_t end = strlen(name) - (text_ends_with(name, ".scope") ? strlen(".scope") : 0);

    if (end < CONTAINER_ID_LENGTH)
        return NULL;

    const char *id = name + end - CONTAINER_ID_LENGTH;
    bool stands_alone = id == name || id[-1] == '-' || id[-1] == ':';
    return stands_alone && strspn(id, HEX_DIGITS) == CONTAINER_ID_LENGTH ? id : NULL;
}

static bool is_virtual_machine(const char *name)
{
    return text_after(name, "machine-qemu\\x2d") || text_after(name, "machine-ch\\x2d");
}

static void find_container(const char *name, const char *parent, struct cgroup_owners *owners)
{
    static const char *const forms[][2] = {
        {"lxc.payload.", ""},   {"lxc.monitor.", ""}, {"systemd-nspawn@", ".service"},
        {"machine-", ".scope"}, {"", ".libvirt-lxc"}, /* libvirt without systemd */
    };
    const char *found = container_id_in(name);

    if (found) {
        set_once(owners->container, found, CONTAINER_ID_LENGTH);
        owners->container_is_id = true;
        return;
    }
    if (text_index(LIST("lxc", "lxc.payload", "lxc.monitor"), parent) >= 0)
        set_once(owners->container, name, strlen(name));
    for (size_t i = 0; i < COUNT(forms) && !is_virtual_machine(name); i++) {
        size_t length = between(name, forms[i][0], forms[i][1], &found);

        if (length)
            set_once(owners->container, found, length);
    }
    cgroup_unescape_unit(owners->container);
}

/* A user's scopes are logins, terminals and desktop programs, which their programs name better. */
static bool is_service(const char *name, bool is_users)
{
    if (text_ends_with(name, ".service"))
        return *name != '.' && !text_after(name, "user@");
    return text_ends_with(name, ".scope") && *name != '.' && !text_equal(name, "init.scope") &&
           !text_after(name, "session-") && !text_after(name, "run-") &&
           (!is_users || is_virtual_machine(name));
}

static void find_user(const char *name, struct cgroup_owners *owners)
{
    const char *digits;
    size_t length =
        between(name, "user-", ".slice", &digits) ?: between(name, "user@", ".service", &digits);

    if (length && length <= 10 && strspn(digits, "0123456789") == length)
        owners->user = strtol(digits, NULL, 10);
}

void cgroup_path_parse(const char *path, struct cgroup_owners *owners)
{
    char names[2][CGROUP_NAME_SIZE] = {"", ""};
    bool is_in_kubepods = false;

    *owners = (struct cgroup_owners){.user = -1};
    for (size_t depth = 0; *path == '/'; depth++) {
        size_t length = strcspn(++path, "/\n");
        char *name = names[depth % 2];

        *name = '\0';
        set_once(name, path, length < CGROUP_NAME_SIZE ? length : 0);
        path += length;
        find_pod(name, is_in_kubepods, owners);
        is_in_kubepods |= text_equal(name, "kubepods");
        /* The units and users inside a container are not this machine's. */
        if (*owners->container)
            continue;
        find_container(name, names[(depth + 1) % 2], owners);
        find_user(name, owners);
        /* systemd puts '_' before a name that could clash with a controller's file. */
        if (!*owners->unit && is_service(name, owners->user >= 0)) {
            set_once(owners->unit, name + (*name == '_'), strlen(name + (*name == '_')));
            cgroup_unescape_unit(owners->unit);
        }
    }
}

void cgroup_path_owners(const char *path, struct runtime_names *names, struct cgroup_owners *owners)
{
    cgroup_path_parse(path, owners);
    if (cgroup_owners_kind(owners) != SERVICE_PROGRAM || *path != '/' || path[1] == '.')
        return;

    const char *id = path + 1 + strcspn(path + 1, "/\n");
    size_t length = *id++ == '/' && *id != '.' ? strcspn(id, "/\n") : 0;
    if (!length || length >= CGROUP_NAME_SIZE)
        return;

    OWNED_MEMORY char *task = xmemdup(path, (size_t)(id - path) + length);
    if (runtime_names_has_task(names, task))
        set_once(owners->container, id, length);
}

char *cgroup_owners_name(const struct cgroup_owners *owners, enum service_kind kind,
                         struct runtime_names *names)
{
    if (kind == SERVICE_POD)
        return xstrdup(runtime_names_pod(names, owners->pod));
    if (kind == SERVICE_CONTAINER && owners->container_is_id)
        return xstrdup(runtime_names_container(names, owners->container, owners->user));
    if (kind == SERVICE_PROGRAM)
        return NULL;
    return text_printable(kind == SERVICE_UNIT ? owners->unit : owners->container);
}

enum service_kind cgroup_owners_kind(const struct cgroup_owners *owners)
{
    if (*owners->pod)
        return SERVICE_POD;
    if (*owners->container)
        return SERVICE_CONTAINER;
    return *owners->unit ? SERVICE_UNIT : SERVICE_PROGRAM;
}
