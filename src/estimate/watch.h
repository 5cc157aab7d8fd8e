/* Watches processes that already run. They are never stopped, traced or changed. */
#pragma once

#include "agent/observe/tracker.h"
#include "base/progress.h"
#include "estimate/observations.h"

struct watch_target {
    enum tracker_scope scope; /* TRACK_CHOSEN or TRACK_MACHINE */
    struct pids roots;        /* processes, which stand for their descendants too */
    struct strlist cgroups;   /* directories */
    char *title;
};

/* Each adds to the target, and refuses what does not exist and what is someone else's. */
/* `list` has process ids and programs' names, with commas between them. */
bool watch_target_process(struct watch_target *target, const char *list, struct error *err);
bool watch_target_unit(struct watch_target *target, const char *unit, struct error *err);
bool watch_target_container(struct watch_target *target, const char *name, struct error *err);
bool watch_target_cgroup(struct watch_target *target, const char *path, struct error *err);
void watch_target_machine(struct watch_target *target);
void watch_target_clear(struct watch_target *target);

/*
 * Fills everything in `observations` but the machine. An interrupt, or the end of the last process,
 * ends it early with a warning. An idle target fails, unless it is the whole machine.
 */
bool watch(const struct watch_target *target, double duration_s, const struct progress *progress,
           struct observations *observations, struct error *err);

/* The same in steps, for a display that goes on. It borrows the target. NULL except on Linux. */
struct watcher;

struct watcher *watcher_new(const struct watch_target *target);
void watcher_free(struct watcher *watcher);
DEFINE_OWNED(watcher)
/* Returns false if it ended early: `wake_fd`, which may be -1, is readable, or as `watch` does. */
bool watcher_run(struct watcher *watcher, double duration_s, int wake_fd);
/* Takes what was seen since the last call. */
void watcher_take(struct watcher *watcher, struct observations *observations);
