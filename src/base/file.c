#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

void file_raise_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void file_close(int *fd)
{
    int saved = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

bool file_read_fd(int fd, size_t limit, struct buffer *into)
{
    char chunk[16384];

    for (;;) {
        ssize_t got = read(fd, chunk, sizeof(chunk));

        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got == 0;
        if ((size_t)got > limit) {
            errno = EFBIG;
            return false;
        }
        limit -= (size_t)got;
        buffer_add(into, chunk, (size_t)got);
    }
}

bool file_read(const char *path, size_t limit, struct buffer *into)
{
    OWNED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);

    return fd >= 0 && file_read_fd(fd, limit, into);
}

bool file_write_all(int fd, const void *bytes, size_t length)
{
    for (const char *at = bytes; length;) {
        ssize_t written = write(fd, at, length);

        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        at += written;
        length -= (size_t)written;
    }
    return true;
}

bool file_sync_parent(const char *path)
{
    OWNED_MEMORY char *parent = file_parent(path);
    OWNED_FD int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    /* A directory may be write-only, and some file systems cannot flush one. */
    return fd < 0 ? errno == EACCES : fsync(fd) == 0 || errno == EINVAL;
}

/* Fills the temporary file and renames it, or else removes it. */
static bool move_into_place(int fd, const char *temporary, const char *path, const void *bytes,
                            size_t length)
{
    if (fd >= 0 && file_write_all(fd, bytes, length) && fsync(fd) == 0 &&
        rename(temporary, path) == 0)
        return file_sync_parent(path);

    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool file_replace(const char *path, const void *bytes, size_t length, unsigned mode)
{
    OWNED_MEMORY char *temporary = xformat("%s" FILE_TEMPORARY_SUFFIX, path);

    unlink(temporary);

    OWNED_FD int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (mode_t)mode);
    return move_into_place(fd, temporary, path, bytes, length);
}

bool file_publish(const char *path, const void *bytes, size_t length, unsigned mode)
{
    OWNED_MEMORY char *temporary = xformat("%s.XXXXXX", path);
    OWNED_FD int fd = mkostemp(temporary, O_CLOEXEC);

    return fd >= 0 &&
           move_into_place(fchmod(fd, (mode_t)mode) == 0 ? fd : -1, temporary, path, bytes, length);
}

int file_in_memory(const char *label, const void *bytes, size_t length)
{
    int fd = memfd_create(label, MFD_CLOEXEC);

    if (fd >= 0 && (!file_write_all(fd, bytes, length) || lseek(fd, 0, SEEK_SET) < 0))
        file_close(&fd);
    return fd;
}

bool file_is_directory(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_make_directories(const char *path, unsigned mode)
{
    OWNED_MEMORY char *partial = xstrdup(path);

    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (!file_is_directory(partial) && mkdir(partial, (mode_t)mode) < 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return mkdir(path, (mode_t)mode) == 0 || (errno == EEXIST && file_is_directory(path));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

bool file_remove_tree(const char *path)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 || errno == ENOENT;
}

struct tree_size file_measure_tree(const char *path)
{
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    struct tree_size size = {0};

    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_DP || entry->fts_info == FTS_NS)
            continue;
        size.bytes += (uint64_t)entry->fts_statp->st_size;
        size.files++;
    }
    if (tree)
        fts_close(tree);
    return size;
}

void file_glob(const char *pattern, struct strlist *paths)
{
    glob_t found;

    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    strlist_add_all(paths, (const char *const *)found.gl_pathv);
    globfree(&found);
}

void file_glob_in(const char *directory, const char *pattern, struct strlist *paths)
{
    SCOPED(buffer) whole = {0};

    for (; *directory; directory++)
        buffer_format(&whole, "%s%c", strchr("*?[\\", *directory) ? "\\" : "", *directory);
    buffer_format(&whole, "%s%s", *pattern == '/' ? "" : "/", pattern);
    file_glob(whole.data, paths);
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char *file_parent(const char *path)
{
    size_t length = (size_t)(file_base_name(path) - path);

    return length ? xmemdup(path, length > 1 ? length - 1 : 1) : xstrdup(".");
}

char *file_find_program(const char *name, const char *search_path)
{
    if (strchr(name, '/'))
        return xstrdup(name);

    const char *directory = search_path ? search_path : "/usr/local/bin:/usr/bin:/bin";
    for (;;) {
        int length = (int)strcspn(directory, ":");
        OWNED_MEMORY char *path = xformat("%.*s%s/%s", length, directory, length ? "" : ".", name);

        if (access(path, X_OK) == 0 && !file_is_directory(path))
            return TAKE(path);
        if (!directory[length])
            return NULL;
        directory += length + 1;
    }
}
