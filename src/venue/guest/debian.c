#include "venue/guest/debian.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/random.h"
#include "base/text.h"
#include "system/user.h"

/* Drivers for hardware that no guest has: most of a package's size. */
static const char *const unneeded_modules[] = {
    "sound",        "drivers/gpu", "drivers/media",   "drivers/net/ethernet", "drivers/usb",
    "drivers/scsi", "drivers/iio", "drivers/staging", "drivers/net/wireless", "drivers/infiniband",
};

const char *const debian_part_prefixes[] = {"linux-image-unsigned-",
                                            "linux-binary-unsigned-",
                                            "linux-image-",
                                            "linux-binary-",
                                            "linux-modules-",
                                            "linux-base-",
                                            NULL};

static char *kernels_directory(struct error *err)
{
    OWNED_MEMORY char *cache = user_directory(USER_CACHE, err);

    return cache ? xformat("%s/kernels", cache) : NULL;
}

static char *image_in(const char *tree)
{
    SCOPED(strlist) images = {0};

    file_glob_in(tree, "boot/vmlinuz-*", &images);
    file_glob_in(tree, "usr/lib/modules/*/vmlinuz", &images);
    return images.count ? xstrdup(images.items[0]) : NULL;
}

void debian_list_cached(struct strlist *images)
{
    OWNED_MEMORY char *directory = kernels_directory(&(struct error){0});
    SCOPED(strlist) trees = {0};

    if (directory)
        file_glob_in(directory, "*", &trees);
    for (size_t i = 0; i < trees.count; i++) {
        char *image = image_in(trees.items[i]);

        if (image)
            strlist_adopt(images, image);
    }
}

static char *entry_path(const char *directory, const char *package)
{
    OWNED_MEMORY char *name = text_replace(package, "/", "@");

    return xformat("%s/%s", directory, name);
}

char *debian_cached_image(const char *package)
{
    OWNED_MEMORY char *directory = kernels_directory(&(struct error){0});
    OWNED_MEMORY char *tree = directory ? entry_path(directory, package) : NULL;

    return tree ? image_in(tree) : NULL;
}

char *debian_unpacked_image_path(const char *image)
{
    OWNED_MEMORY char *directory = kernels_directory(&(struct error){0});
    OWNED_MEMORY char *real = directory ? realpath(directory, NULL) : NULL;
    const char *rest = real ? text_after(image, real) ?: text_after(image, directory) : NULL;
    const char *entry_end = rest && *rest == '/' ? strchr(rest + 1, '/') : NULL;

    if (!entry_end)
        return NULL;
    return xformat("%.*s/unpacked-%s", (int)(entry_end - image), image, file_base_name(image));
}

/* A package's file, and those beside it that hold the other parts of the same kernel. */
static void list_parts_beside(const char *deb_path, struct strlist *debs)
{
    const char *name = file_base_name(deb_path);
    const char *rest = NULL;

    strlist_add(debs, deb_path);
    for (const char *const *prefix = debian_part_prefixes; *prefix && !rest; prefix++)
        rest = text_after(name, *prefix);
    for (const char *const *prefix = debian_part_prefixes; *prefix && rest; prefix++) {
        OWNED_MEMORY char *part =
            xformat("%.*s%s%s", (int)(name - deb_path), deb_path, *prefix, rest);

        if (!text_after(*prefix, "linux-image-") && access(part, F_OK) == 0)
            strlist_add_once(debs, part);
    }
}

static bool extract(const char *name, const struct strlist *debs, const char *tree,
                    struct error *err)
{
    SCOPED(strlist) unneeded = {0};

    /* The first file is the one that was named, so it has the last word. */
    for (size_t i = debs->count; i--;)
        if (!child_run_tool(&(struct tool){.argv = LIST("dpkg-deb", "-x", debs->items[i], tree),
                                           .package = "dpkg"},
                            err))
            return false;

    OWNED_MEMORY char *image = image_in(tree);
    if (!image) {
        error_hint(err, "if it depends on linux-binary and linux-modules packages, put their files "
                        "beside it, or write debian:PACKAGE");
        return fail(err, ERROR_USAGE, "%s contains no kernel image", name);
    }
    for (size_t i = 0; i < 2 * COUNT(unneeded_modules); i++) {
        OWNED_MEMORY char *pattern =
            xformat("%slib/modules/*/kernel/%s", i % 2 ? "usr/" : "", unneeded_modules[i / 2]);

        file_glob_in(tree, pattern, &unneeded);
    }
    /* A link in the package must not lead the pruning out of it. */
    OWNED_MEMORY char *inside = realpath(tree, NULL);
    for (size_t i = 0; inside && i < unneeded.count; i++) {
        OWNED_MEMORY char *real = realpath(unneeded.items[i], NULL);
        const char *rest = real ? text_after(real, inside) : NULL;

        if (rest && *rest == '/')
            file_remove_tree(real);
    }
    return true;
}

/* An entry appears whole or not at all. The next run removes what a killed one left in `work`. */
static bool fill_entry(const char *directory, const char *name, const char *deb_path,
                       struct error *err)
{
    OWNED_MEMORY char *work = xformat("%s/.work", directory);
    OWNED_MEMORY char *tree = xformat("%s/tree", work);
    OWNED_MEMORY char *entry = entry_path(directory, name);
    SCOPED(strlist) debs = {0};

    if (!file_remove_tree(work) || !file_remove_tree(entry) || mkdir(work, 0755) < 0)
        return fail(err, ERROR_FAILED, "cannot write in %s: %s", directory, strerror(errno));

    if (deb_path)
        list_parts_beside(deb_path, &debs);

    bool filled = (deb_path || apt_download_kernel(name, work, &debs, err)) &&
                  extract(deb_path ? file_base_name(deb_path) : name, &debs, tree, err) &&
                  (rename(tree, entry) == 0 ||
                   fail(err, ERROR_FAILED, "cannot make %s: %s", entry, strerror(errno)));
    file_remove_tree(work);
    return filled;
}

static char *cached_or_filled(const char *name, const char *deb_path,
                              const struct progress *progress, struct error *err)
{
    char *image = debian_cached_image(name);
    if (image)
        return image;

    OWNED_MEMORY char *directory = kernels_directory(err);
    if (!directory)
        return NULL;
    OWNED_FD int lock =
        file_make_directories(directory, 0755) ? open(directory, O_RDONLY | O_CLOEXEC) : -1;
    if (lock < 0) {
        error_set(err, ERROR_FAILED, "cannot make %s: %s", directory, strerror(errno));
        return NULL;
    }
    /* Another spectax may be fetching the same one. */
    flock(lock, LOCK_EX);
    image = debian_cached_image(name);
    if (image || !interrupt_check(err))
        return image;

    if (deb_path)
        progress_note(progress, "unpacking %s into %s", file_base_name(deb_path), directory);
    else
        progress_note(progress, "fetching Debian's %s into %s (once; nothing is installed)", name,
                      directory);
    return fill_entry(directory, name, deb_path, err) ? debian_cached_image(name) : NULL;
}

char *debian_fetch(const char *package, const struct progress *progress, struct error *err)
{
    return apt_target_of(package, err) ? cached_or_filled(package, NULL, progress, err) : NULL;
}

char *debian_unpack(const char *deb_path, const struct progress *progress, struct error *err)
{
    OWNED_MEMORY char *absolute = realpath(deb_path, NULL);
    SCOPED(strlist) debs = {0};
    uint64_t mixed = 0;

    list_parts_beside(absolute ?: deb_path, &debs);
    for (const char *const *path = strlist_view(&debs); *path; path++) {
        struct stat status;

        if (!absolute || stat(*path, &status) < 0) {
            error_set(err, ERROR_USAGE, "cannot read %s: %s", *path, strerror(errno));
            return NULL;
        }

        /* A package that is built again under the same name is another kernel. */
        const uint64_t identity[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                                     (uint64_t)status.st_ctim.tv_sec,
                                     (uint64_t)status.st_ctim.tv_nsec};
        for (size_t i = 0; i < COUNT(identity); i++)
            mixed = random_stream(mixed, identity[i]).state;
    }

    /* The dot keeps a private build from becoming the default kernel. */
    OWNED_MEMORY char *name = xformat(".deb-%016" PRIx64, mixed);
    char *image = cached_or_filled(name, absolute, progress, err);
    if (!image && strstr(err->output, "not a Debian format archive"))
        error_set(err, ERROR_USAGE, "%s is not a Debian package", deb_path);
    return image;
}
