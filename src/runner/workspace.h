/* A run's scratch directory and free port, for which {dir} and {port} stand. */
#pragma once

#include "base/progress.h"
#include "plan/plan.h"

struct workspace {
    /* A copy of the stored plan, which never changes, with {dir} and {port} defined. */
    struct plan *plan;
    const char *dir; /* NULL unless spectax made it */
    const char *port;
    /* Under --slice on the host, each lane has its own, with a directory inside this one's. */
    struct workspace *lanes;
    size_t lane_count;
};

/* `dir` and `port` are those of an earlier boot, or NULL. */
void workspace_init(struct workspace *workspace, const struct plan *plan, const char *dir,
                    const char *port);
/*
 * Makes what the plan uses. {dir} is
 * held as base/scratch.h says, and a guest gets it as a disk.
 */
bool workspace_open(struct workspace *workspace, const struct progress *progress,
                    struct error *err);
/* The lane's own if it has one, and otherwise this one. */
struct workspace *workspace_of_lane(struct workspace *workspace, size_t lane);
/* Before a server starts again: one without SO_REUSEADDR could not have its last port yet. */
bool workspace_renew_port(struct workspace *workspace, struct error *err);
void workspace_clear(struct workspace *workspace);

/* Whether the path is in a directory that systems empty when they start. */
bool workspace_is_lost_at_boot(const char *path);
/* Fails where another user has taken part of such a path, as anyone can after a reboot. */
bool workspace_check_owners(const char *path, struct error *err);
