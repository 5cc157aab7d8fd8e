#include "venue/guest/kernel.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/snapshot.h"
#include "venue/guest/apt.h"
#include "venue/guest/debian.h"
#include "venue/guest/image.h"
#include "venue/guest/modules.h"

#define DEFAULT_KERNEL "debian:linux-image-amd64"

/* Returns its release. One that spectax picks itself must be known to have its drivers. */
static char *check_image(const char *image, bool needs_modules, struct error *err)
{
    OWNED_MEMORY char *release = image_release(image, err);
    SCOPED(modules) modules = {0};

    if (!release)
        return NULL;
    modules_find(image, release, &modules);
    if (!modules_check(&modules, err)) {
        error_prefix(err, "%s", release);
        return NULL;
    }
    return modules.folder || !needs_modules ? TAKE(release) : NULL;
}

/* The one that this machine runs, else the newest. */
static char *best_of(const struct strlist *images)
{
    OWNED_MEMORY char *newest = NULL;
    const char *best = NULL;
    struct utsname running = {0};

    uname(&running);
    for (size_t i = 0; i < images->count; i++) {
        OWNED_MEMORY char *release = check_image(images->items[i], true, &(struct error){0});

        if (release && text_equal(release, running.release))
            return xstrdup(images->items[i]);
        if (release && (!newest || strverscmp(release, newest) > 0)) {
            memory_replace(&newest, TAKE(release));
            best = images->items[i];
        }
    }
    return best ? xstrdup(best) : NULL;
}

static char *choose_default(void)
{
    OWNED_MEMORY char *boot = machine_path("/boot");
    SCOPED(strlist) installed = {0};
    SCOPED(strlist) cached = {0};

    file_glob_in(boot, "vmlinuz-*", &installed);
    debian_list_cached(&cached);
    return best_of(&installed) ?: best_of(&cached) ?: xstrdup(DEFAULT_KERNEL);
}

bool kernel_settle(char **kernel, bool dry_run, const struct observer *observer, struct error *err)
{
    if (!*kernel)
        *kernel = choose_default();

    const char *package = text_after(*kernel, "debian:");
    bool is_deb = !package && text_ends_with(*kernel, ".deb") && access(*kernel, R_OK) == 0;
    if (dry_run && (package || is_deb))
        return is_deb || apt_check_name(package, err);

    OWNED_MEMORY char *image = package  ? debian_fetch(package, observer, err)
                               : is_deb ? debian_unpack(*kernel, observer, err)
                                        : realpath(*kernel, NULL) ?: xstrdup(*kernel);
    OWNED_MEMORY char *release = image ? check_image(image, false, err) : NULL;
    if (release)
        memory_replace(kernel, TAKE(image));
    return release != NULL;
}
