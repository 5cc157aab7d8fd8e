#include "venue/guest/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "system/user.h"

#define BLOCK_BYTES 4096
/* Room to write in. The image is sparse, so what stays unused costs nothing. */
#define SPARE_BYTES (UINT64_C(4) << 30)
#define SPARE_FILES 200000

static bool resolve(const struct strlist *directories, struct strlist *resolved, struct error *err)
{
    for (size_t i = 0; i < directories->count; i++) {
        OWNED_MEMORY char *real = realpath(directories->items[i], NULL);

        if (!real || !file_is_directory(real))
            return fail(err, ERROR_USAGE, "--stage %s: %s", directories->items[i],
                        strerror(real ? ENOTDIR : errno));
        if (text_index(LIST("/", "/proc", "/sys", "/dev"), real) >= 0)
            return fail(err, ERROR_USAGE, "--stage %s: name the directory that the workload uses",
                        real);
        strlist_add_once(resolved, real);
    }
    strlist_sort(resolved);
    return true;
}

bool stages_check(const struct strlist *directories, struct error *err)
{
    SCOPED(strlist) resolved = {0};

    return resolve(directories, &resolved, err);
}

static int open_nameless(uint64_t bytes, struct error *err)
{
    OWNED_MEMORY char *directory = user_directory(USER_CACHE, err);
    if (!directory)
        return -1;

    OWNED_MEMORY char *path = xformat("%s/stage-XXXXXX", directory);
    int fd = file_make_directories(directory, 0755) ? mkostemp(path, O_CLOEXEC) : -1;
    if (fd >= 0 && (unlink(path) < 0 || ftruncate(fd, (off_t)bytes) < 0))
        file_close(&fd);
    if (fd < 0)
        error_set(err, ERROR_FAILED, "cannot make a disk in %s: %s", directory, strerror(errno));
    return fd;
}

static bool build(struct stage *stage, struct error *err)
{
    struct tree_size size = file_measure_tree(stage->directory);
    uint64_t bytes = size.bytes + size.files * BLOCK_BYTES;
    struct stat status;

    if (stat(stage->directory, &status) < 0)
        return fail(err, ERROR_FAILED, "%s", strerror(errno));
    stage->mode = status.st_mode & 07777;
    stage->disk = open_nameless(2 * bytes + SPARE_BYTES, err);
    if (stage->disk < 0)
        return false;

    OWNED_MEMORY char *inodes = xformat("%" PRIu64, 2 * size.files + SPARE_FILES);
    OWNED_MEMORY char *extended =
        xformat("root_owner=%u:%u,lazy_itable_init=1", status.st_uid, status.st_gid);
    OWNED_MEMORY char *disk = xformat("/proc/self/fd/%d", stage->disk);
    return child_run_tool(
        &(struct tool){.argv = LIST("mke2fs", "-qF", "-text4", "-b4096", "-m0", "-O^has_journal",
                                    "-N", inodes, "-E", extended, "-d", stage->directory, disk),
                       .package = "e2fsprogs",
                       .kept_fd = &stage->disk},
        err);
}

bool stages_build(const struct strlist *directories, struct stages *stages, struct error *err)
{
    SCOPED(strlist) resolved = {0};

    if (!resolve(directories, &resolved, err))
        return false;
    for (size_t i = 0; i < resolved.count; i++) {
        struct stage *stage = &stages->items[stages->count++];

        *stage = (struct stage){.directory = xstrdup(resolved.items[i]), .disk = -1};
        if (!build(stage, err))
            return fail_within(err, "--stage %s", stage->directory);
    }
    return true;
}

void stages_clear(struct stages *stages)
{
    for (; stages->count; stages->count--) {
        free(stages->items[stages->count - 1].directory);
        file_close(&stages->items[stages->count - 1].disk);
    }
}
