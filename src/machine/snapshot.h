/* The kernel's files that describe a machine, as read here or sent by a guest. */
#pragma once

#include "base/strlist.h"

#define VULNERABILITIES_DIRECTORY "/sys/devices/system/cpu/vulnerabilities/"
/* Where a stand-in root has a file for each sysctl. A snapshot uses the same paths. */
#define SYSCTL_DIRECTORY "/sysctl/"

struct snapshot {
    struct strlist paths;
    struct strlist contents;
    struct strlist unread_paths; /* among `paths`, with "" as their content */
    struct strlist unread_reasons;
    bool stand_in;   /* it was read from $SPECTAX_ROOT */
    bool is_partial; /* it is a copy, which may lack files that the machine has */
};

/* Glob patterns for all that machine_describe reads. Ends with NULL. */
extern const char *const snapshot_patterns[];

/* Whether $SPECTAX_ROOT names a directory that stands in for "/". */
bool machine_is_stand_in(void);
/* Where a system file is: below the stand-in root, if there is one. */
char *machine_path(const char *path);
/* A system file's trimmed content, or "". */
char *machine_read(const char *path);
/* Adds the system files that match a pattern, as paths for machine_read. */
void machine_glob(const char *pattern, struct strlist *paths);
/* A FreeBSD sysctl or loader variable, trimmed, or NULL with the cause in errno. */
char *machine_sysctl(const char *name);
char *machine_kenv(const char *name);

void snapshot_add(struct snapshot *snapshot, const char *path, const char *content);
/* Without the white space around it; "" when there is no such file. */
const char *snapshot_get(const struct snapshot *snapshot, const char *path);
void snapshot_clear(struct snapshot *snapshot);
