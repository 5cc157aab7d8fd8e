/* The kernel that a guest boots when none is named. */
#include <fcntl.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "machine/snapshot.h"
#include "venue/guest/debian.h"
#include "venue/guest/guest.h"

/* The running kernel, else the newest, of those that give the plan's files in a way that is wanted.
 */
static char *best_of(const struct strlist *images, const struct plan *plan, bool takes_copies,
                     const char *running)
{
    OWNED_MEMORY char *newest = NULL;
    const char *best = NULL;

    for (size_t i = 0; i < images->count; i++) {
        SCOPED(kernel)
        kernel = {.path = xstrdup(images->items[i]), .image_fd = -1, .initramfs_fd = -1};

        kernel_inspect(&kernel);
        if (!kernel_is_ready(&kernel) || kernel.target != &target_amd64 ||
            !kernel.modules.directory ||
            (!takes_copies && share_choose(plan, &(struct kernels){&kernel, 1}) == SHARE_COPIES))
            continue;
        if (text_equal(kernel.release, running))
            return xstrdup(images->items[i]);
        if (!newest || strverscmp(kernel.release, newest) > 0) {
            memory_replace(&newest, TAKE(kernel.release));
            best = images->items[i];
        }
    }
    return best ? xstrdup(best) : NULL;
}

/* Ubuntu lets only root read its kernels, but anyone may download the same package. */
static char *choose_package(const char *boot, const char *running, const struct progress *progress)
{
    OWNED_MEMORY char *image = xformat("%s/vmlinuz-%s", boot, running);
    OWNED_MEMORY char *system = machine_read("/etc/os-release");

    if (access(image, F_OK) == 0 && faccessat(AT_FDCWD, image, R_OK, AT_EACCESS) < 0) {
        progress_note(progress, "only root may read %s, so the guest boots a copy from its package",
                      image);
        return xformat("linux-image-%s", running);
    }
    return xstrdup(strstr(system, "UBUNTU_CODENAME=") ? "linux-image-generic"
                                                      : "linux-image-amd64");
}

char *guest_default_kernel(const struct plan *plan, const char *running,
                           const struct progress *progress)
{
    OWNED_MEMORY char *boot = machine_path("/boot");
    OWNED_MEMORY char *modules = machine_path("/usr/lib/modules");
    OWNED_MEMORY char *apt = child_find_tool("apt-get", "apt", &(struct error){0});
    SCOPED(strlist) installed = {0};
    SCOPED(strlist) cached = {0};

    file_glob_in(boot, "vmlinuz-*", &installed);
    file_glob_in(modules, "*/vmlinuz", &installed);

    char *best = best_of(&installed, plan, false, running)
                     ?: apt ? NULL
                            : best_of(&installed, plan, true, running);
    if (best)
        return best;

    OWNED_MEMORY char *package = choose_package(boot, running, progress);
    /* Fetching another kernel for one comparison does not change what later runs boot. */
    best = debian_cached_image(package);
    if (!best && text_equal(package, "linux-image-amd64")) {
        debian_list_cached(&cached);
        best = best_of(&cached, plan, false, running);
    }
    return best ?: xformat("debian:%s", package);
}
