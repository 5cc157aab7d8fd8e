/* Finds the cgroups of a running unit or container by walking /sys/fs/cgroup. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* Each adds the directories, and returns a new title such as "unit nginx.service", or NULL. */

/* ".service" may be left out. A template's name, as in "postgresql", stands for its instances. */
char *cgroup_search_unit(const char *unit, struct strlist *directories, struct error *err);
/* `name` is a container's name, the start of its id, or a pod's NAMESPACE/NAME. */
char *cgroup_search_container(const char *name, struct strlist *directories, struct error *err);
