#include "knob/reach.h"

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
#include "knob/user.h"
#include "machine/snapshot.h"

#define FILE_LIMIT ((size_t)1 << 30)
#define STAND_IN_KERNEL "/kernel"

bool reach_is_stand_in(void)
{
    OWNED_MEMORY char *root = machine_path("");

    return *root != '\0';
}

bool reach_is_privileged(void)
{
    AS_ROOT;
    OWNED_MEMORY char *root = machine_path("");

    return *root ? access(root, W_OK) == 0 : geteuid() == 0;
}

static char *folder_of(const char *path)
{
    size_t length = (size_t)(file_base_name(path) - path);

    return xmemdup(path, length > 1 ? length - 1 : length);
}

/* The real path of the file or, if it is still to be made, of its nearest folder. */
static char *resolve_existing(const char *path)
{
    struct stat status;

    if (lstat(path, &status) == 0 || errno != ENOENT)
        return realpath(path, NULL);

    OWNED_MEMORY char *folder = folder_of(path);
    return resolve_existing(folder);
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

char *reach_path(const char *path)
{
    AS_ROOT;
    OWNED_MEMORY char *root = machine_path("");
    OWNED_MEMORY char *whole = machine_path(path);

    if (!*root || stays_inside(root, whole))
        return TAKE(whole);
    errno = EXDEV;
    return NULL;
}

bool reach_exists(const char *path)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = machine_path(path);
    struct stat status;

    return lstat(whole, &status) == 0;
}

bool reach_read_bytes(const char *path, struct buffer *into)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = machine_path(path);

    return file_read(whole, FILE_LIMIT, into);
}

char *reach_read(const char *path)
{
    SCOPED(buffer) content = {0};

    return reach_read_bytes(path, &content) ? xstrdup(buffer_text(&content)) : NULL;
}

void reach_glob(const char *folder, const char *pattern, struct strlist *paths)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = machine_path(folder);
    SCOPED(strlist) found = {0};

    file_glob_in(whole, pattern, &found);
    for (size_t i = 0; i < found.count; i++)
        strlist_add(paths, found.items[i] + strlen(whole) - strlen(folder));
}

/* Returns the wait status, or -1. */
static int run(const char *program, const char *const *argv, int output_fd, int messages_fd,
               struct error *err)
{
    struct child child = {.argv = argv, .path = program, .stdio = {-1, output_fd, messages_fd}};
    pid_t pid = child_start(&child, err);

    return pid < 0 ? -1 : child_wait(pid);
}

static bool tell_stand_in_kernel(const char *path, const char *value)
{
    OWNED_MEMORY char *program = reach_path(STAND_IN_KERNEL);
    int status =
        program ? run(program, LIST("kernel", path, value), -1, -1, &(struct error){0}) : -1;

    errno = status >= 0 && WIFEXITED(status) ? WEXITSTATUS(status) : EIO;
    return status == 0;
}

bool reach_write_value(const char *path, const char *value)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = reach_path(path);
    OWNED_MEMORY char *line = xformat("%s\n", value);

    if (!whole)
        return false;
    if (reach_is_stand_in() && reach_exists(STAND_IN_KERNEL))
        return tell_stand_in_kernel(path, value);

    OWNED_FD int fd = open(whole, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return fd >= 0 && file_write_all(fd, line, strlen(line));
}

static bool cannot(const char *verb, const char *path, struct error *err)
{
    if (errno != EXDEV)
        return fail(err, ERROR_FAILED, "cannot %s %s: %s", verb, path, strerror(errno));
    error_hint(err, "SPECTAX_ROOT must be the absolute path of a folder other than /, with no "
                    "links or mounts that lead out of it");
    return fail(err, ERROR_USAGE, "will not %s %s: it lies outside the stand-in root", verb, path);
}

static bool sync_folder_of(const char *whole)
{
    OWNED_MEMORY char *folder = folder_of(whole);
    OWNED_FD int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    return fd >= 0 && fsync(fd) == 0;
}

static bool write_new(const char *whole, const void *bytes, size_t length, unsigned mode)
{
    unlink(whole);

    OWNED_FD int fd = open(whole, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* FAT has no modes. */
    return fd >= 0 && (fchmod(fd, (mode_t)mode) == 0 || errno == EPERM) &&
           file_write_all(fd, bytes, length) && fsync(fd) == 0;
}

static char *draft_of(const char *path)
{
    return xformat("%s.spectax-new", path);
}

void reach_remove_draft(const char *path)
{
    AS_ROOT;
    OWNED_MEMORY char *draft = draft_of(path);
    OWNED_MEMORY char *whole = reach_path(draft);

    if (whole)
        unlink(whole);
}

bool reach_replace(const char *path, const void *bytes, size_t length, unsigned mode,
                   struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = reach_path(path);
    if (!whole)
        return cannot("write", path, err);

    OWNED_MEMORY char *draft = draft_of(whole);
    if (write_new(draft, bytes, length, mode) && rename(draft, whole) == 0 && sync_folder_of(whole))
        return true;
    cannot("write", path, err);
    unlink(draft);
    return false;
}

bool reach_overwrite(const char *path, const void *bytes, size_t length, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = reach_path(path);
    OWNED_FD int fd = whole ? open(whole, O_WRONLY | O_CLOEXEC) : -1;

    return (fd >= 0 && file_write_all(fd, bytes, length) && fsync(fd) == 0) ||
           cannot("write", path, err);
}

bool reach_remove(const char *path, struct error *err)
{
    AS_ROOT;
    /* A link is removed and not followed, so only its folder must be within reach. */
    OWNED_MEMORY char *folder = folder_of(path);
    OWNED_MEMORY char *whole_folder = reach_path(folder);
    if (!whole_folder)
        return cannot("remove", path, err);

    OWNED_MEMORY char *whole = machine_path(path);
    reach_remove_draft(path);
    return (remove(whole) == 0 ? sync_folder_of(whole) : errno == ENOENT || !reach_exists(path)) ||
           cannot("remove", path, err);
}

bool reach_make_folder(const char *path, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = reach_path(path);
    mode_t mask = umask(022);
    bool made = whole && file_make_folders(whole, 0755) && sync_folder_of(whole);

    umask(mask);
    return made || cannot("create", path, err);
}

bool reach_link(const char *path, const char *target, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = reach_path(path);

    return (whole && symlink(target, whole) == 0 && sync_folder_of(whole)) ||
           cannot("create", path, err);
}

/* Not by PATH, which is the user's and may lead out of a stand-in. */
static char *find_tool(const char *name)
{
    for (const char *const *folder =
             LIST("/usr/sbin", "/usr/bin", "/sbin", "/bin", "/usr/local/sbin", "/usr/local/bin");
         *folder; folder++) {
        OWNED_MEMORY char *path = xformat("%s/%s", *folder, name);
        OWNED_MEMORY char *whole = reach_path(path);

        if (whole && access(whole, X_OK) == 0)
            return TAKE(whole);
    }
    return NULL;
}

bool reach_has_tool(const char *name)
{
    OWNED_MEMORY char *program = find_tool(name);

    return program != NULL;
}

static void read_from_start(int fd, struct buffer *into)
{
    if (lseek(fd, 0, SEEK_SET) == 0)
        file_read_fd(fd, FILE_LIMIT, into);
}

bool reach_run(const char *const *argv, struct buffer *output, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *program = strchr(argv[0], '/') ? reach_path(argv[0]) : find_tool(argv[0]);
    OWNED_FD int output_fd = file_in_memory("output", NULL, 0);
    OWNED_FD int messages_fd = file_in_memory("messages", NULL, 0);
    SCOPED(buffer) messages = {0};

    if (!program)
        return fail(err, ERROR_UNAVAILABLE, "%s is not installed", argv[0]);

    int status = run(program, argv, output_fd, messages_fd, err);
    if (output)
        read_from_start(output_fd, output);
    if (status <= 0)
        return status == 0;

    OWNED_MEMORY char *line = text_shell_line(argv);
    OWNED_MEMORY char *ending = child_describe_status(status);
    read_from_start(messages_fd, &messages);
    error_add_output(err, messages.data, messages.length);
    return fail(err, ERROR_FAILED, "%.200s %s", line, ending);
}
