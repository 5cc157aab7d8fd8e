/* The names that container runtimes and kubelet keep in files. Nothing else of a file is kept. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

/* Caches what it reads. Each name is the cache's, and holds until the next call. */
struct runtime_names;

struct runtime_names *runtime_names_new(void);
void runtime_names_free(struct runtime_names *names);
DEFINE_OWNED(runtime_names)

/* The container's name, or a short id. `user` is the uid of a rootless container's owner, or -1. */
const char *runtime_names_container(struct runtime_names *names, const char *id, long user);
/* NAMESPACE/NAME, or a short id. */
const char *runtime_names_pod(struct runtime_names *names, const char *uid);
/* Whether containerd has a task whose cgroup is /NAMESPACE/ID, as `ctr run` makes. */
bool runtime_names_has_task(struct runtime_names *names, const char *cgroup);
