/* A guest's first files, in cpio's "newc" format: see early-userspace/buffer-format.rst. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "venue/guest/guest.h"

#define COPY_LIMIT ((size_t)512 << 20)

enum {
    CONSOLE_MAJOR = 5,
    CONSOLE_MINOR = 1,
};

static void align(struct buffer *archive)
{
    buffer_add_repeated(archive, '\0', -archive->length % 4);
}

static void add_entry(struct buffer *archive, const char *path, mode_t mode, const char *bytes,
                      size_t length)
{
    bool is_console = S_ISCHR(mode);
    /* inode, mode, uid, gid, links, time, size, device, the node's device, name size, checksum */
    const size_t fields[] = {
        archive->length,
        mode,
        geteuid(),
        getegid(),
        1,
        0,
        length,
        0,
        0,
        is_console ? CONSOLE_MAJOR : 0,
        is_console ? CONSOLE_MINOR : 0,
        strlen(path) + 1,
        0,
    };

    buffer_add_text(archive, "070701");
    for (size_t i = 0; i < COUNT(fields); i++)
        buffer_format(archive, "%08zx", fields[i]);
    buffer_add(archive, path, strlen(path) + 1);
    align(archive);
    buffer_add(archive, bytes, length);
    align(archive);
}

static void describe_user(struct guest_setup *setup)
{
    OWNED_MEMORY gid_t *groups = xcalloc(NGROUPS_MAX, sizeof(gid_t));
    int group_count = getgroups(NGROUPS_MAX, groups);
    char host_name[HOST_NAME_MAX + 1] = "";
    mode_t mask = umask(0);

    umask(mask);
    setup->how.umask = mask;
    setup->how.uid = geteuid();
    setup->how.gid = getegid();
    getrlimit(RLIMIT_NOFILE, &setup->how.open_files);
    getrlimit(RLIMIT_STACK, &setup->how.stack_bytes);
    if (group_count > 0)
        buffer_add(&setup->groups, groups, (size_t)group_count * sizeof(gid_t));
    if (gethostname(host_name, HOST_NAME_MAX) == 0)
        setup->host_name = xstrdup(host_name);
}

static void add_setup(struct buffer *archive, const struct stages *stages, enum share share,
                      bool network)
{
    SCOPED(guest_setup) setup = {.how = {.share = share, .network = network}};
    SCOPED(buffer) message = {0};

    describe_user(&setup);
    for (size_t i = 0; i < stages->count; i++) {
        strlist_add(&setup.stages, stages->items[i].directory);
        buffer_add(&setup.stage_modes, &stages->items[i].mode, sizeof(mode_t));
    }
    guest_setup_encode(&setup, &message);
    add_entry(archive, GUEST_SETUP_PATH, S_IFREG | 0600, message.data, message.length);
}

/* The kernel creates no parent directories, and accepts one that exists already. */
static void add_directories_above(struct buffer *archive, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        OWNED_MEMORY char *directory = xmemdup(path, (size_t)(slash - path));

        add_entry(archive, directory, S_IFDIR | 0755, NULL, 0);
    }
}

static bool add_copies(struct buffer *archive, const struct plan *plan, struct error *err)
{
    OWNED_MEMORY char *directory = xformat("%s/", plan->folder ?: "");
    SCOPED(strlist) paths = {0};

    add_directories_above(archive, directory);
    share_list_copies(plan, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        SCOPED(buffer) bytes = {0};
        struct stat status;

        if (stat(paths.items[i], &status) < 0 || !S_ISREG(status.st_mode))
            continue;
        if (!file_read(paths.items[i], COPY_LIMIT, &bytes))
            return fail(err, ERROR_FAILED, "cannot copy %s into the guest: %s", paths.items[i],
                        strerror(errno));
        add_directories_above(archive, paths.items[i]);
        add_entry(archive, paths.items[i], S_IFREG | (status.st_mode & 0777), bytes.data,
                  bytes.length);
    }
    return true;
}

int initramfs_open(const struct plan *plan, const struct kernel *kernel, enum share share,
                   const struct stages *stages, struct error *err)
{
    const struct modules *modules = &kernel->modules;
    const struct target *target = kernel->target;
    SCOPED(buffer) archive = {0};

    if (share == SHARE_COPIES && !add_copies(&archive, plan, err))
        return -1;
    add_entry(&archive, "/tmp", S_IFDIR | 01777, NULL, 0);
    add_entry(&archive, "/dev", S_IFDIR | 0755, NULL, 0);
    add_entry(&archive, "/dev/console", S_IFCHR | 0600, NULL, 0);
    add_entry(&archive, "/init", S_IFREG | 0755, target->agent,
              (size_t)(target->agent_end - target->agent));
    add_setup(&archive, stages, share, plan->guest.network);
    add_entry(&archive, GUEST_MODULES_PATH, S_IFDIR | 0755, NULL, 0);
    for (size_t i = 0; i < modules->loaded_count; i++) {
        const struct module *module = &modules->loaded[i];
        OWNED_MEMORY char *path = xformat(GUEST_MODULES_PATH "/%03zu-%s", i, module->name);

        add_entry(&archive, path, S_IFREG | 0600, module->bytes.data, module->bytes.length);
    }
    add_entry(&archive, "TRAILER!!!", 0, NULL, 0);

    int fd = file_in_memory("initramfs", archive.data, archive.length);
    if (fd < 0)
        error_set(err, ERROR_FAILED, "cannot make the initramfs: %s", strerror(errno));
    return fd;
}
