/* virtiofsd, for kernels without 9p. It has no read-only mode, so it gets a read-only view. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "venue/guest/share.h"

static const char *find_daemon(void)
{
    static const char *const places[] = {"/usr/libexec/virtiofsd", "/usr/lib/qemu/virtiofsd",
                                         "/usr/lib/virtiofsd"};

    for (size_t i = 0; i < COUNT(places); i++)
        if (access(places[i], X_OK) == 0)
            return places[i];
    return NULL;
}

/* For a child. Every mount becomes read-only in a namespace of its own, which nothing else sees. */
static bool enter_read_only_view(void)
{
    /* mount_setattr's, which older C libraries do not declare. */
    enum {
        READ_ONLY = 1,
        RECURSIVE = 0x8000
    };
    uint64_t attributes[4] = {READ_ONLY};

    return unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           syscall(SYS_mount_setattr, AT_FDCWD, "/", RECURSIVE, attributes, sizeof(attributes)) ==
               0;
}

/* QEMU's own daemon, dropped in QEMU 8, and its successor in Rust take different options. */
static const char *const *options_of(const char *daemon)
{
    /* Overlayfs cannot cross the submounts that the Rust daemon would announce. */
    static const char *const rust[] = {"--shared-dir=/",    "--sandbox=chroot",
                                       "--cache=always",    "--no-announce-submounts",
                                       "--log-level=error", NULL};
    static const char *const old_rust[] = {"--shared-dir=/", "--sandbox=chroot", "--cache=always",
                                           "--log-level=error", NULL};
    static const char *const qemu[] = {"-o", "source=/",     "-o", "sandbox=chroot",
                                       "-o", "cache=always", "-o", "log_level=err",
                                       NULL};
    SCOPED(buffer) help = {0};

    child_run_tool(&(struct tool){.argv = LIST(daemon, "--help"), .path = daemon, .output = &help},
                   &(struct error){0});
    return strstr(buffer_text(&help), "--no-announce-submounts") ? rust
           : strstr(buffer_text(&help), "--shared-dir")          ? old_rust
           : strstr(buffer_text(&help), "-o source=")            ? qemu
                                                                 : NULL;
}

bool virtiofs_is_possible(void)
{
    const char *daemon = find_daemon();
    pid_t pid = daemon && geteuid() == 0 && options_of(daemon) ? fork() : -1;

    if (pid == 0)
        _exit(!enter_read_only_view());
    return pid > 0 && child_wait(pid) == 0;
}

/* The socket's name is in a private directory and gone at once, so nobody else can connect. */
static bool connect_privately(int listener, int client)
{
    char directory[] = "/tmp/spectax-share-XXXXXX";
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (listener < 0 || client < 0 || !mkdtemp(directory))
        return false;
    snprintf(address.sun_path, sizeof(address.sun_path), "%s/socket", directory);

    bool connected = bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0 &&
                     listen(listener, 1) == 0 &&
                     connect(client, (struct sockaddr *)&address, sizeof(address)) == 0;
    unlink(address.sun_path);
    rmdir(directory);
    return connected;
}

int virtiofs_start(int log, pid_t *daemon, struct error *err)
{
    OWNED_FD int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    SCOPED(strlist) argv = {0};
    const char *path = find_daemon();

    if (!path || !connect_privately(listener, client)) {
        error_set(err, ERROR_FAILED, "cannot start virtiofsd: %s", strerror(errno));
        file_close(&client);
        return -1;
    }

    strlist_add(&argv, path);
    strlist_format(&argv, "--fd=%d", listener);
    strlist_add_all(&argv, options_of(path));

    struct child child = {
        .argv = strlist_view(&argv),
        .path = path,
        .stdio = {-1, log, log},
        .kept_fds = &listener,
        .kept_count = 1,
        .prepare = enter_read_only_view,
    };
    pid_t pid = child_start(&child, err);
    if (pid < 0)
        file_close(&client);
    else
        *daemon = pid;
    return client;
}
