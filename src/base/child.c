#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cpus.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "platform/process.h"

/* Runs in the child, and returns only on failure. */
static bool exec_child(const struct child *child, pid_t parent)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    setpgid(0, 0);
    if (!child->survives_parent && (!platform_die_with_parent() || getppid() != parent))
        return false;
    for (int fd = 0; fd < 3; fd++)
        if (child->stdio[fd] != fd && dup2(child->stdio[fd] < 0 ? null : child->stdio[fd], fd) < 0)
            return false;
    for (size_t i = 0; i < child->kept_count; i++)
        if (fcntl(child->kept_fds[i], F_SETFD, 0) < 0)
            return false;
    if (child->cpus && !cpus_pin(child->cpus, &(struct error){0}))
        return false;
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    return (!child->prepare || child->prepare()) &&
           (!child->directory || chdir(child->directory) == 0) &&
           execv(child->path, (char *const *)child->argv) == 0;
}

pid_t child_start(const struct child *child, struct error *err)
{
    int report[2] = {-1, -1};
    pid_t parent = getpid();
    pid_t pid = pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    int cause = pid < 0 ? errno : 0;

    if (pid == 0) {
        exec_child(child, parent);
        cause = errno;
        file_write_all(report[1], &cause, sizeof(cause));
        _exit(127);
    }
    file_close(&report[1]);
    while (pid > 0 && read(report[0], &cause, sizeof(cause)) < 0 && errno == EINTR)
        continue;
    file_close(&report[0]);
    if (!cause)
        return pid;
    if (pid > 0)
        child_wait(pid);
    error_set(err, ERROR_FAILED, "cannot start %s: %s", child->argv[0], strerror(cause));
    return -1;
}

int child_wait(pid_t pid)
{
    int status = 0;

    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

void child_kill(pid_t pid)
{
    kill(-pid, SIGKILL);
    child_wait(pid);
}

char *child_describe_status(int status)
{
    if (WIFSIGNALED(status))
        return xformat("was killed by signal %d (%s)", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
    return xformat("exited with status %d", WEXITSTATUS(status));
}

char *child_find_tool(const char *name, const char *package, struct error *err)
{
    char *path = file_find_program(name, getenv("PATH"));

    if (!path)
        path = file_find_program(name, "/usr/local/sbin:/usr/sbin:/sbin");
    if (!path) {
        error_hint(err, "install it; Debian and Ubuntu have it in the package %s", package);
        error_set(err, ERROR_UNAVAILABLE, "%s is not installed", name);
    }
    return path;
}

static bool read_until_closed(int fd, struct buffer *into, struct error *err)
{
    char chunk[65536];

    while (interrupt_check(err)) {
        struct pollfd watched[] = {{fd, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};

        if (poll(watched, COUNT(watched), -1) <= 0 || !watched[0].revents)
            continue;
        ssize_t got = read(fd, chunk, sizeof(chunk));
        if (got <= 0)
            return true;
        buffer_add(into, chunk, (size_t)got);
    }
    return false;
}

static void read_from_start(int fd, size_t limit, struct buffer *into)
{
    if (lseek(fd, 0, SEEK_SET) == 0)
        file_read_fd(fd, limit, into);
}

/* A pipe can be polled for Ctrl-C. A file never makes us wait for a daemon that inherits it. */
static bool open_output(const struct tool *tool, int ends[2])
{
    if (!tool->ignores_interrupt)
        return pipe2(ends, O_CLOEXEC) == 0;
    ends[0] = file_in_memory("output", NULL, 0);
    ends[1] = fcntl(ends[0], F_DUPFD_CLOEXEC, 0);
    return ends[1] >= 0;
}

bool child_run_tool(const struct tool *tool, struct error *err)
{
    OWNED_MEMORY char *path =
        tool->path ? xstrdup(tool->path) : child_find_tool(tool->argv[0], tool->package, err);
    if (!path)
        return false;

    OWNED_FD int messages_fd = file_in_memory("messages", NULL, 0);
    int ends[2];
    if (messages_fd < 0 || !open_output(tool, ends))
        return fail(err, ERROR_FAILED, "cannot start %s: %s", tool->argv[0], strerror(errno));

    OWNED_FD int output_fd = ends[0];
    struct child child = {
        .argv = tool->argv,
        .path = path,
        .directory = tool->directory,
        .stdio = {tool->input_fd ? *tool->input_fd : -1, ends[1], messages_fd},
        .kept_fds = tool->kept_fd,
        .kept_count = tool->kept_fd != NULL,
    };
    pid_t pid = child_start(&child, err);
    close(ends[1]);
    if (pid < 0)
        return false;

    SCOPED(buffer) shown = {0};
    struct buffer *output = tool->output ?: &shown;
    if (!tool->ignores_interrupt && !read_until_closed(output_fd, output, err)) {
        child_kill(pid);
        return false;
    }

    int status = child_wait(pid);
    if (tool->ignores_interrupt)
        read_from_start(output_fd, SIZE_MAX, output);
    if (status == 0)
        return true;

    OWNED_MEMORY char *line = text_shell_line(tool->argv);
    OWNED_MEMORY char *ending = child_describe_status(status);
    read_from_start(messages_fd, 1 << 20, &shown);
    error_add_output(err, shown.data, shown.length);
    return fail(err, ERROR_FAILED, "%.200s %s", tool->path ? line : tool->argv[0], ending);
}
