/* Watches processes that already run. They are never stopped, traced or changed. */
#pragma once

#include "agent/observe/tracker.h"
#include "base/progress.h"
#include "base/warnings.h"
#include "estimate/activity.h"

struct watch_target {
    enum tracker_scope scope;
    pid_t pid;
    char *cgroup; /* a directory */
    char *title;
};

/* These refuse what does not exist, and what is someone else's. */
bool watch_target_process(struct watch_target *target, const char *pid, struct error *err);
bool watch_target_cgroup(struct watch_target *target, const char *path, struct error *err);
void watch_target_machine(struct watch_target *target);
void watch_target_clear(struct watch_target *target);
/* A container's or a sandbox's processes may have SSBD or STIBP on without their owner knowing. */
void watch_warn_of_protections(const struct tracker *tracker, struct warnings *warnings);

/* An interrupt, or the end of the last process, ends it early with a warning. Idleness fails. */
bool watch(const struct watch_target *target, double duration_s, const struct progress *progress,
           struct activity *activity, struct error *err);
