#include "campaign/kernels.h"

#include "base/file.h"
#include "base/text.h"
#include "machine/snapshot.h"
#include "machine/system.h"
#include "system/root.h"
#include "system/user.h"
#include "venue/guest/image.h"

#define IMAGE_PREFIX "vmlinuz-"

char *kernels_release(const char *name)
{
    if (!name || !*name)
        return os_read(FACT_RELEASE);
    return xstrdup(text_after(name, "/boot/" IMAGE_PREFIX) ?: text_after(name, IMAGE_PREFIX) ?: name);
}

/* Arch names its files by the package, and not by the release. */
static char *file_suffix(const char *release)
{
    OWNED_MEMORY char *path = xformat("/usr/lib/modules/%s/pkgbase", release);
    OWNED_MEMORY char *package = machine_read(path);

    return xstrdup(*package ? package : release);
}

bool kernels_is_image(const char *release, const char *path)
{
    OWNED_MEMORY char *suffix = file_suffix(release);
    OWNED_MEMORY char *in_own_directory = xformat("/%s/linux", release);
    const char *after_dash = strchr(file_base_name(path), '-');

    return (after_dash && text_equal(after_dash + 1, suffix)) ||
           text_ends_with(path, in_own_directory);
}

static char *in_boot(const char *prefix, const char *release, const char *ending)
{
    OWNED_MEMORY char *suffix = file_suffix(release);
    OWNED_MEMORY char *path = xformat("/boot/%s%s%s", prefix, suffix, ending);

    return !strchr(release, '/') && root_exists(path) ? TAKE(path) : NULL;
}

char *kernels_image(const char *release)
{
    return in_boot(IMAGE_PREFIX, release, "") ?: in_boot("vmlinux-", release, "")
                                              ?: in_boot("Image-", release, "");
}

char *kernels_initrd(const char *release)
{
    return in_boot("initrd.img-", release, "") ?: in_boot("initramfs-", release, ".img")
                                               ?: in_boot("initrd-", release, "");
}

char *kernels_newer(void)
{
    OWNED_MEMORY char *running = kernels_release(NULL);
    SCOPED(strlist) images = {0};

    root_glob("/boot", IMAGE_PREFIX "[0-9]*", &images);
    for (size_t i = images.count; i--;) {
        OWNED_MEMORY char *release = kernels_release(images.items[i]);

        if (strverscmp(release, running) > 0)
            return TAKE(release);
    }
    return NULL;
}

bool kernels_refuse(const char *release, const char *where, struct error *err)
{
    SCOPED(strlist) images = {0};
    SCOPED(strlist) releases = {0};

    root_glob("/boot", IMAGE_PREFIX "*", &images);
    for (size_t i = 0; i < images.count; i++)
        strlist_adopt(&releases, kernels_release(images.items[i]));

    OWNED_MEMORY char *list = strlist_join(&releases, ", ");
    error_hint(err, "--reboot boots installed kernels only; /boot has %s",
               releases.count ? list : "none");
    return fail(err, ERROR_UNAVAILABLE, "the kernel %s is not installed %s", release, where);
}

struct strlist bls_values(const char *entry, const char *key)
{
    SCOPED(strlist) lines = {0};
    struct strlist values = {0};

    strlist_split(&lines, entry, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *line = text_trim(lines.items[i]);

        if (text_after(line, key) && strspn(line + strlen(key), " \t"))
            strlist_add(&values, text_trim(line + strlen(key)));
    }
    return values;
}

char *bls_image_release(const char *directory, const char *entry)
{
    AS_ROOT;
    SCOPED(strlist) images = bls_values(entry, "linux");
    OWNED_MEMORY char *path =
        xformat("%s/../../%s", directory, images.count ? images.items[0] : "");
    OWNED_MEMORY char *whole = machine_path(path);
    const struct target *target;

    return image_identify(whole, &target, &(struct error){0});
}

static bool boots_release(const char *directory, const char *entry, const char *release)
{
    SCOPED(strlist) images = bls_values(entry, "linux");
    SCOPED(strlist) versions = bls_values(entry, "version");

    if (!images.count)
        return false;
    if (kernels_is_image(release, images.items[0]) || strlist_has(&versions, release))
        return true;

    /* Pop!_OS names the release nowhere but in the image. */
    OWNED_MEMORY char *inside = versions.count ? NULL : bls_image_release(directory, entry);
    return inside && text_equal(inside, release);
}

char *bls_find(const char *directory, const char *release, const char *ignored)
{
    SCOPED(strlist) paths = {0};

    root_glob(directory, "*.conf", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        OWNED_MEMORY char *entry = root_read(paths.items[i]);

        if (entry && !text_equal(file_base_name(paths.items[i]), ignored) &&
            boots_release(directory, entry, release))
            return TAKE(entry);
    }
    return NULL;
}
