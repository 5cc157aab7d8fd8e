/* In place of guests, and of watching processes with perf and BPF. */
#include "estimate/watch.h"
#include "venue/guest/image.h"
#include "venue/venue.h"

static bool refuse_guest(struct plan *plan, const struct site *site, bool dry_run,
                         const struct progress *progress, struct error *err)
{
    (void)plan;
    (void)site;
    (void)dry_run;
    (void)progress;
    return fail(err, ERROR_UNAVAILABLE, "--guest is Linux-only");
}

static struct venue *open_no_guest(const struct plan *plan, const struct progress *progress,
                                   struct error *err)
{
    (void)plan;
    refuse_guest(NULL, NULL, false, progress, err);
    return NULL;
}

const struct venue_ops guest_venue = {.probe = refuse_guest, .open = open_no_guest};

bool guest_has_qemu(void)
{
    return false;
}

char *image_identify(const char *path, const struct target **target, struct error *err)
{
    (void)target;
    error_set(err, ERROR_UNAVAILABLE, "reading the kernel image %s is Linux-only", path);
    return NULL;
}

bool watch(const struct watch_target *target, double duration_s, const struct progress *progress,
           struct observations *observations, struct error *err)
{
    (void)target;
    (void)duration_s;
    (void)progress;
    (void)observations;
    return fail(err, ERROR_UNAVAILABLE, "watching processes is Linux-only");
}

struct watcher *watcher_new(const struct watch_target *target)
{
    (void)target;
    return NULL;
}

void watcher_free(struct watcher *watcher)
{
    (void)watcher;
}

bool watcher_run(struct watcher *watcher, double duration_s, int wake_fd)
{
    (void)watcher;
    (void)duration_s;
    (void)wake_fd;
    return false;
}

void watcher_take(struct watcher *watcher, struct observations *observations)
{
    (void)watcher;
    (void)observations;
}

struct counter *counter_open(enum counter_scope scope, struct error *err)
{
    (void)scope;
    error_set(err, ERROR_UNAVAILABLE, "counting system calls is Linux-only");
    return NULL;
}

void counter_free(struct counter *counter)
{
    (void)counter;
}

/* The numbers that spectax counts are Linux's. */
const char *syscall_name(long number)
{
    (void)number;
    return NULL;
}
