#include "system/root.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "machine/snapshot.h"
#include "system/user.h"

#define FILE_LIMIT ((size_t)1 << 30)
#define STAND_IN_KERNEL "/kernel"

bool root_is_available(void)
{
    AS_ROOT;
    OWNED_MEMORY char *root = machine_path("");

    return *root ? access(root, W_OK) == 0 : geteuid() == 0;
}

/* The real path of the file or, if it is still to be made, of its nearest directory. */
static char *resolve_existing(const char *path)
{
    struct stat status;

    if (lstat(path, &status) == 0 || errno != ENOENT)
        return realpath(path, NULL);

    OWNED_MEMORY char *directory = file_parent(path);
    return resolve_existing(directory);
}

static bool stays_inside(const char *root, const char *path)
{
    OWNED_MEMORY char *real_root = *root == '/' ? realpath(root, NULL) : NULL;
    OWNED_MEMORY char *real = real_root ? resolve_existing(path) : NULL;
    const char *rest = real ? text_after(real, real_root) : NULL;
    struct statvfs of_root;
    struct statvfs of_path;

    return rest && (*rest == '/' || !*rest) && !text_equal(real_root, "/") &&
           statvfs(real_root, &of_root) == 0 && statvfs(real, &of_path) == 0 &&
           of_root.f_fsid == of_path.f_fsid && of_root.f_blocks == of_path.f_blocks;
}

char *root_path(const char *path)
{
    AS_ROOT;
    OWNED_MEMORY char *root = machine_path("");
    OWNED_MEMORY char *whole = machine_path(path);

    if (!*root || stays_inside(root, whole))
        return TAKE(whole);
    errno = EXDEV;
    return NULL;
}

bool root_exists(const char *path)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = machine_path(path);
    struct stat status;

    return lstat(whole, &status) == 0;
}

bool root_read_bytes(const char *path, struct buffer *into)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = machine_path(path);

    return file_read(whole, FILE_LIMIT, into);
}

char *root_read(const char *path)
{
    SCOPED(buffer) content = {0};

    return root_read_bytes(path, &content) ? xstrdup(buffer_text(&content)) : NULL;
}

char *root_read_value(const char *path)
{
    char *content = root_read(path);

    return content ? text_trim(content) : NULL;
}

void root_glob(const char *directory, const char *pattern, struct strlist *paths)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = machine_path(directory);
    SCOPED(strlist) found = {0};

    file_glob_in(whole, pattern, &found);
    for (size_t i = 0; i < found.count; i++)
        strlist_add(paths, found.items[i] + strlen(whole) - strlen(directory));
}

static bool tell_stand_in_kernel(const char *path, const char *value)
{
    OWNED_MEMORY char *program = root_path(STAND_IN_KERNEL);
    struct child child = {
        .argv = LIST("kernel", path, value), .path = program, .stdio = {-1, -1, -1}};
    pid_t pid = program ? child_start(&child, &(struct error){0}) : -1;
    int status = pid < 0 ? -1 : child_wait(pid);

    errno = status >= 0 && WIFEXITED(status) ? WEXITSTATUS(status) : EIO;
    return status == 0;
}

bool root_write_value(const char *path, const char *value)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = root_path(path);
    OWNED_MEMORY char *line = xformat("%s\n", value);

    if (!whole)
        return false;
    if (machine_is_stand_in() && root_exists(STAND_IN_KERNEL))
        return tell_stand_in_kernel(path, value);

    OWNED_FD int fd = open(whole, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return fd >= 0 && file_write_all(fd, line, strlen(line));
}

static bool cannot(const char *verb, const char *path, struct error *err)
{
    if (errno != EXDEV)
        return fail(err, ERROR_FAILED, "cannot %s %s: %s", verb, path, strerror(errno));
    error_hint(err, "SPECTAX_ROOT must be the absolute path of a directory other than /, with no "
                    "links or mounts that lead out of it");
    return fail(err, ERROR_USAGE, "will not %s %s: it lies outside the stand-in root", verb, path);
}

void root_remove_temporary(const char *path)
{
    AS_ROOT;
    OWNED_MEMORY char *temporary = xformat("%s" FILE_TEMPORARY_SUFFIX, path);
    OWNED_MEMORY char *whole = root_path(temporary);

    if (whole)
        unlink(whole);
}

bool root_replace(const char *path, const void *bytes, size_t length, unsigned mode,
                  struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = root_path(path);
    mode_t mask = umask(0);
    bool written = whole && file_replace(whole, bytes, length, mode);

    umask(mask);
    return written || cannot("write", path, err);
}

bool root_overwrite(const char *path, const void *bytes, size_t length, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = root_path(path);
    OWNED_FD int fd = whole ? open(whole, O_WRONLY | O_CLOEXEC) : -1;

    return (fd >= 0 && file_write_all(fd, bytes, length) && fsync(fd) == 0) ||
           cannot("write", path, err);
}

bool root_remove(const char *path, struct error *err)
{
    AS_ROOT;
    /* A link is removed and not followed, so only its directory must be inside a stand-in. */
    OWNED_MEMORY char *directory = file_parent(path);
    OWNED_MEMORY char *whole_directory = root_path(directory);
    if (!whole_directory)
        return cannot("remove", path, err);

    OWNED_MEMORY char *whole = machine_path(path);
    root_remove_temporary(path);
    return (remove(whole) == 0 ? file_sync_parent(whole) : errno == ENOENT || !root_exists(path)) ||
           cannot("remove", path, err);
}

bool root_make_directory(const char *path, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = root_path(path);
    mode_t mask = umask(022);
    bool made = whole && file_make_directories(whole, 0755) && file_sync_parent(whole);

    umask(mask);
    return made || cannot("create", path, err);
}

bool root_link(const char *path, const char *target, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = root_path(path);

    return (whole && symlink(target, whole) == 0 && file_sync_parent(whole)) ||
           cannot("create", path, err);
}

/* PATH is not searched: the user controls it, and it may lead out of a stand-in. */
static char *find_tool(const char *name)
{
    for (const char *const *directory =
             LIST("/usr/sbin", "/usr/bin", "/sbin", "/bin", "/usr/local/sbin", "/usr/local/bin");
         *directory; directory++) {
        OWNED_MEMORY char *path = xformat("%s/%s", *directory, name);
        OWNED_MEMORY char *whole = root_path(path);

        if (whole && access(whole, X_OK) == 0)
            return TAKE(whole);
    }
    return NULL;
}

bool root_has_tool(const char *name)
{
    OWNED_MEMORY char *program = find_tool(name);

    return program != NULL;
}

bool root_run(const char *const *argv, struct buffer *output, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *program = strchr(argv[0], '/') ? root_path(argv[0]) : find_tool(argv[0]);
    struct tool tool = {.argv = argv, .path = program, .output = output, .ignores_interrupt = true};

    return program ? child_run_tool(&tool, err)
                   : fail(err, ERROR_UNAVAILABLE, "%s is not installed", argv[0]);
}
