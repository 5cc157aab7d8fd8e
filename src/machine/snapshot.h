/* The kernel's files that describe a machine, as read here or sent by a guest. */
#pragma once

#include "base/strlist.h"

#define VULNERABILITIES_FOLDER "/sys/devices/system/cpu/vulnerabilities/"

struct snapshot {
    struct strlist paths;
    struct strlist contents;
    struct strlist unread_paths; /* among `paths`, with "" as their content */
    struct strlist unread_reasons;
};

/* Glob patterns for all that machine_describe reads. Ends with NULL. */
extern const char *const snapshot_patterns[];

/* Where a path under /sys or /proc is: below $SPECTAX_ROOT when that names a stand-in. */
char *machine_path(const char *path);

/* One such file's trimmed content, or "". */
char *machine_read(const char *path);

void snapshot_take(struct snapshot *snapshot);
void snapshot_add(struct snapshot *snapshot, const char *path, const char *content);
/* Without the white space around it; "" when there is no such file. */
const char *snapshot_get(const struct snapshot *snapshot, const char *path);
void snapshot_clear(struct snapshot *snapshot);
