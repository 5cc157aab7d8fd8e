/* Names the service that a process belongs to, from its cgroup and the runtimes' state files. */
#pragma once

#include "estimate/cgroup_path.h"

/* By enum service_kind. Ends with NULL. */
extern const char *const service_kind_names[];

/* Caches what it reads. It reads files only: it opens no socket and runs no program. */
struct service_namer;

struct service_namer *service_namer_new(void);
void service_namer_free(struct service_namer *namer);
DEFINE_OWNED(service_namer)

/*
 * `cgroups` is the text of /proc/PID/cgroup. Returns a new printable name, or NULL where the cgroup
 * names no service. The kind is then SERVICE_PROGRAM, and the caller uses the program's name.
 */
char *service_name_of(struct service_namer *namer, const char *cgroups, enum service_kind *kind);
