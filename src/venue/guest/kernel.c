#include "venue/guest/kernel.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "venue/guest/debian.h"
#include "venue/guest/image.h"

/* Each is held in memory while the run lasts. */
#define MOST_KERNELS 64

void kernel_clear(struct kernel *kernel)
{
    free(kernel->name);
    free(kernel->path);
    free(kernel->release);
    modules_clear(&kernel->modules);
    file_close(&kernel->image_fd);
    file_close(&kernel->initramfs_fd);
}

void kernel_inspect(struct kernel *kernel)
{
    kernel->release = image_identify(kernel->path, &kernel->target, &kernel->fault);
    if (!kernel->release)
        return;
    modules_find(kernel->path, kernel->release, &kernel->modules);
    if (!modules_check(&kernel->modules, DRIVERS_LINK, &kernel->fault))
        error_prefix(&kernel->fault, "%s", kernel->release);
}

bool kernel_is_ready(const struct kernel *kernel)
{
    return kernel->path && !kernel->fault.kind;
}

static char *image_in_directory(const char *directory, struct error *err)
{
    SCOPED(strlist) images = {0};

    for (const char *const *place =
             LIST("arch/x86/boot/bzImage", "arch/arm64/boot/Image", "boot/vmlinuz-*", "vmlinuz*");
         *place; place++)
        file_glob_in(directory, *place, &images);
    if (images.count == 1)
        return xstrdup(images.items[0]);
    error_hint(err, "name the image itself; in a build tree, 'make' leaves it under arch/*/boot");
    error_set(err, ERROR_USAGE, "the directory %s holds %s", directory,
              images.count ? "several kernel images" : "no kernel image");
    return NULL;
}

/* Fails for an obvious mistake. A kernel that exists but is unusable only records why. */
static bool locate(struct kernel *kernel, bool dry_run, const struct progress *progress,
                   struct error *err)
{
    const char *package = text_after(kernel->name, "debian:");

    if (package) {
        kernel->target = apt_target_of(package, err);
        if (!kernel->target)
            return false;
        if (!target_check(kernel->target, &kernel->fault))
            return true;
        kernel->path =
            dry_run ? debian_cached_image(package) : debian_fetch(package, progress, err);
        return kernel->path || dry_run;
    }

    OWNED_MEMORY char *expanded = home_expand(kernel->name);
    OWNED_MEMORY char *path = realpath(expanded, NULL);
    if (!path) {
        int cause = errno;

        if (text_after(kernel->name, "linux-image-") && !text_ends_with(kernel->name, ".deb"))
            error_hint(err, "for Debian's package, write debian:%s", kernel->name);
        return fail(err, ERROR_USAGE, "cannot read the kernel %s: %s", kernel->name,
                    strerror(cause));
    }
    if (file_is_directory(path))
        kernel->path = image_in_directory(path, &kernel->fault);
    else if (!text_ends_with(kernel->name, ".deb"))
        kernel->path = TAKE(path);
    else if (!dry_run)
        kernel->path = debian_unpack(kernel->name, progress, &kernel->fault);
    if (kernel->fault.kind != ERROR_INTERRUPTED)
        return true;
    *err = kernel->fault;
    return false;
}

bool kernels_find(const struct plan *plan, bool dry_run, const struct progress *progress,
                  struct kernels *kernels, struct error *err)
{
    size_t axis = plan_find_axis(plan, "kernel");
    const char *const *names =
        axis == NOT_FOUND ? LIST(plan->guest.kernel) : strlist_view(&plan->axes[axis].values);
    size_t sound = 0;

    if (axis != NOT_FOUND && plan->axes[axis].values.count > MOST_KERNELS)
        return fail(err, ERROR_USAGE, "a plan may have at most %d kernels", MOST_KERNELS);
    for (; *names; names++) {
        struct kernel *kernel = APPEND(kernels->items, kernels->count);

        *kernel = (struct kernel){.name = xstrdup(*names), .image_fd = -1, .initramfs_fd = -1};
        if (!locate(kernel, dry_run, progress, err))
            return false;
        if (kernel->path)
            kernel_inspect(kernel);
        if (kernel_is_ready(kernel))
            target_check(kernel->target, &kernel->fault);
        sound += !kernel->fault.kind;
    }
    /* Nothing is booted for a plan that cannot be carried out. */
    for (size_t i = 0; i < kernels->count; i++) {
        if (kernels->items[i].fault.kind &&
            sound < (axis != NOT_FOUND && plan->axes[axis].is_factor ? 2U : 1U)) {
            *err = kernels->items[i].fault;
            return false;
        }
    }
    return true;
}

void kernels_clear(struct kernels *kernels)
{
    for (size_t i = 0; i < kernels->count; i++)
        kernel_clear(&kernels->items[i]);
    free(kernels->items);
    *kernels = (struct kernels){0};
}

/* The file appears atomically. Without it, the next run is only a second slower. */
static void keep(const char *path, const struct buffer *bytes)
{
    OWNED_MEMORY char *directory = xmemdup(path, (size_t)(file_base_name(path) - path));
    OWNED_FD int fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0644);
    OWNED_MEMORY char *source = xformat("/proc/self/fd/%d", fd);

    if (fd >= 0 && file_write_all(fd, bytes->data, bytes->length) && fdatasync(fd) == 0 &&
        linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) < 0)
        return;
}

int kernel_open_for_boot(const struct kernel *kernel, struct error *err)
{
    OWNED_MEMORY char *kept = debian_unpacked_image_path(kernel->path);
    SCOPED(buffer) bytes = {0};
    int fd = kept ? open(kept, O_RDONLY | O_CLOEXEC) : -1;

    if (fd >= 0 || !image_read_for_boot(kernel->path, &bytes, err))
        return fd;
    if (kept && bytes.length > SELFMAG && memcmp(bytes.data, ELFMAG, SELFMAG) == 0)
        keep(kept, &bytes);
    fd = file_in_memory("kernel", bytes.data, bytes.length);
    if (fd < 0)
        error_set(err, ERROR_FAILED, "cannot load the kernel %s: %s", kernel->path,
                  strerror(errno));
    return fd;
}
