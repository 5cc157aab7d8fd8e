#include "system/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "machine/snapshot.h"
#include "system/root.h"
#include "system/user.h"

#define LOCK_PATH STATE_DIRECTORY "/lock"
#define RETRY_US 50000

static int held = -1;

/* Root trusts the files in this directory, and runs a program from it. */
static bool check_directory(struct error *err)
{
    OWNED_MEMORY char *whole = machine_path(STATE_DIRECTORY);
    struct stat status;

    if (stat(whole, &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return true;
    error_hint(err, "check its contents, then run: chown root %s && chmod 755 %s", whole, whole);
    return fail(err, ERROR_UNAVAILABLE, "users other than root can write to " STATE_DIRECTORY);
}

static bool refuse_second(struct error *err)
{
    OWNED_MEMORY char *holder = root_read(LOCK_PATH);
    long pid = holder ? strtol(holder, NULL, 10) : 0;

    if (pid > 0)
        error_hint(
            err, "wait for it, or stop it with 'kill %ld', which makes it restore everything", pid);
    return fail(err, ERROR_UNAVAILABLE, "another spectax is changing this machine");
}

bool lock_take(double wait_s, struct error *err)
{
    AS_ROOT;
    int64_t start_ns = clock_now_ns();

    if (held >= 0)
        return true;
    if (!root_is_available()) {
        error_hint(err, "run it with sudo");
        return fail(err, ERROR_UNAVAILABLE, "only root can change this machine");
    }
    if (!root_make_directory(STATE_DIRECTORY, err) || !check_directory(err))
        return false;

    /* Private, or any user could take the lock and block `restore`. */
    OWNED_MEMORY char *whole = root_path(LOCK_PATH);
    OWNED_FD int fd = whole ? open(whole, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (fd < 0)
        return fail(err, ERROR_FAILED, "cannot open " LOCK_PATH ": %s", strerror(errno));
    while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
        if (clock_seconds_since(start_ns) >= wait_s)
            return refuse_second(err);
        usleep(RETRY_US);
    }

    OWNED_MEMORY char *pid = xformat("%-10d\n", (int)getpid());
    file_write_all(fd, pid, strlen(pid));
    held = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return held >= 0 || fail(err, ERROR_FAILED, "cannot keep the lock: %s", strerror(errno));
}

bool lock_check_no_campaign(struct error *err)
{
    if (!root_exists(CAMPAIGN_PATH))
        return true;
    error_hint(err, "wait until it ends, or abort it with 'spectax restore'");
    return fail(err, ERROR_UNAVAILABLE, "a reboot campaign is under way on this machine");
}

bool lock_take_for_study(struct error *err)
{
    if (held >= 0 || (lock_take(0, err) && lock_check_no_campaign(err)))
        return true;
    file_close(&held);
    return false;
}

int lock_fd(void)
{
    return held;
}
