#include "knob/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "knob/journal.h"
#include "platform/process.h"
#include "system/lock.h"
#include "system/user.h"

#define TRIES 3
#define PAUSE_US 200000

/* Inherited descriptors would keep an agent alive, and a shell waiting for our output. */
static void close_inherited(int kept, int also_kept)
{
    int null = open("/dev/null", O_RDWR);

    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    platform_close_others(kept, also_kept);
}

/* The watchdog must survive whatever ends spectax: a hang-up, killall or the OOM killer. */
static void detach(void)
{
    setsid();
    platform_name_process("knob-watchdog");
    platform_escape_oom_killer();
    for (int number = 1; number < NSIG; number++)
        if (number != SIGCHLD)
            signal(number, SIG_IGN);
}

static void watch(int liveness_fd)
{
    SCOPED(strlist) changes = {0};
    char byte = 0;

    detach();
    close_inherited(liveness_fd, lock_fd());
    file_write_all(liveness_fd, &byte, 1);
    while (read(liveness_fd, &byte, 1) < 0 && errno == EINTR)
        continue;
    for (int try = 1; !journal_restore(&changes, &(struct error){0}) && try < TRIES; try++)
        usleep(PAUSE_US);
}

static bool start(struct watchdog *watchdog, struct error *err)
{
    AS_ROOT;
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    ssize_t got = -1;
    char byte;

    if (pid == 0) {
        close(ends[0]);
        watch(ends[1]);
        _exit(0);
    }
    file_close(&ends[1]);
    while (pid > 0 && (got = read(ends[0], &byte, 1)) < 0 && errno == EINTR)
        continue;
    if (got == 1) {
        *watchdog = (struct watchdog){pid, ends[0]};
        return true;
    }
    error_set(err, ERROR_FAILED, "cannot start the watchdog: %s",
              got ? strerror(errno) : "it exited immediately");
    file_close(&ends[0]);
    if (pid > 0)
        child_wait(pid);
    return false;
}

bool watchdog_ensure(struct watchdog *watchdog, struct error *err)
{
    if (watchdog->pid && waitpid(watchdog->pid, NULL, WNOHANG) == 0)
        return true;
    if (watchdog->pid)
        close(watchdog->liveness_fd);
    watchdog->pid = 0;
    return start(watchdog, err);
}

void watchdog_stop(struct watchdog *watchdog)
{
    if (!watchdog->pid)
        return;
    close(watchdog->liveness_fd);
    child_wait(watchdog->pid);
    watchdog->pid = 0;
}
