/* What the path of a cgroup says about its owner, as systemd, kubelet and the runtimes write it. */
#pragma once

#include <stdbool.h>

#include "estimate/runtime_names.h"

/* Where a cgroup lies inside several, the later kind wins. */
enum service_kind {
    SERVICE_PROGRAM,
    SERVICE_UNIT,
    SERVICE_CONTAINER,
    SERVICE_POD
};

#define CONTAINER_ID_LENGTH 64
#define CGROUP_NAME_SIZE 256

struct cgroup_owners {
    /* Each is "" where the path names none. Of nested ones, it is the outermost. */
    char unit[CGROUP_NAME_SIZE];      /* without systemd's \x2d escapes */
    char container[CGROUP_NAME_SIZE]; /* an id, or the name that LXC or systemd-machined gave */
    char pod[CGROUP_NAME_SIZE];       /* its UID */
    bool container_is_id;
    long user; /* the uid of the systemd user slice that it lies in, or -1 */
};

/* `path` is as in /proc/PID/cgroup, and ends at a newline or a NUL. */
void cgroup_path_parse(const char *path, struct cgroup_owners *owners);
/* The same, and also finds the containers of containerd that a path alone does not show. */
void cgroup_path_owners(const char *path, struct runtime_names *names,
                        struct cgroup_owners *owners);
enum service_kind cgroup_owners_kind(const struct cgroup_owners *owners);
/* A new printable name for the owner of that kind, which the path has. NULL for a program. */
char *cgroup_owners_name(const struct cgroup_owners *owners, enum service_kind kind,
                         struct runtime_names *names);
/* Undoes the \x2d escapes of a unit's name, in place. */
void cgroup_unescape_unit(char *name);
