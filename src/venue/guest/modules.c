#include "venue/guest/modules.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "venue/guest/unpack.h"

#define MODULE_LIMIT ((size_t)256 << 20)
#define DEEPEST_DEPENDENCY 16

static const char *const always_needed[] = {
    "virtio_pci", "virtio_console", "9pnet_virtio", "9p", "overlay", NULL,
};
static const char *const needed_for_disks[] = {"virtio_blk", "ext4", NULL};
/* ext4 may ask for it by name when it mounts, which `depends=` does not show. */
static const char checksum_module[] = "crc32c_generic";

/* As for the kernel, '-' and '_' are the same. */
static bool is_file_of(const char *path, const char *name)
{
    const char *file = file_base_name(path);

    for (; *name; name++, file++)
        if (*file != *name && !(*file && strchr("-_", *file) && strchr("-_", *name)))
            return false;
    return text_after(file, ".ko") != NULL;
}

static const char *find_file(const struct strlist *paths, const char *name)
{
    for (size_t i = 0; i < paths->count; i++)
        if (is_file_of(paths->items[i], name))
            return paths->items[i];
    return NULL;
}

static char *find_folder(const char *image, const char *release)
{
    int length = (int)(file_base_name(image) - image);
    SCOPED(strlist) places = {0};

    strlist_format(&places, "%.*s../lib/modules/%s", length, image, release);
    strlist_format(&places, "%.*s../usr/lib/modules/%s", length, image, release);
    strlist_format(&places, "%.*slib/modules/%s", length, image, release);
    strlist_format(&places, "%.*s../%s", length, image, release);
    strlist_format(&places, "/lib/modules/%s", release);
    for (size_t i = 0; i < places.count; i++) {
        OWNED_MEMORY char *tree = xformat("%s/kernel", places.items[i]);

        if (file_is_folder(tree))
            return xstrdup(places.items[i]);
    }
    return NULL;
}

void modules_find(const char *image, const char *release, struct modules *modules)
{
    modules->folder = find_folder(image, release);
    if (!modules->folder)
        return;

    OWNED_MEMORY char *list_path = xformat("%s/modules.builtin", modules->folder);
    SCOPED(buffer) list = {0};
    file_read(list_path, MODULE_LIMIT, &list);
    strlist_split(&modules->built_in, buffer_text(&list), "\n");

    FTS *tree = fts_open((char *[]){modules->folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (FTSENT *entry; tree && (entry = fts_read(tree));)
        if (strstr(entry->fts_name, ".ko"))
            strlist_add(&modules->paths, entry->fts_path);
    if (tree)
        fts_close(tree);
}

static bool check_has(const struct modules *modules, const char *const *names, struct error *err)
{
    for (; modules->folder && *names; names++) {
        if (find_file(&modules->paths, *names) || find_file(&modules->built_in, *names))
            continue;
        error_hint(err, "use a generic kernel, such as --kernel debian:linux-image-amd64");
        return fail(err, ERROR_UNAVAILABLE, "the kernel has no %s driver, which a guest needs",
                    *names);
    }
    return true;
}

bool modules_check(const struct modules *modules, struct error *err)
{
    return check_has(modules, always_needed, err);
}

static void list_dependencies(const struct buffer *bytes, struct strlist *names)
{
    static const char key[] = "depends=";
    const char *end = bytes->data + bytes->length;

    /* The key may open the .modinfo section, so no NUL need stand before it; "_depends=" differs.
     */
    for (const char *at = bytes->data;
         at && (at = memmem(at, (size_t)(end - at), key, strlen(key))); at++)
        if (at > bytes->data && at[-1] != '_')
            strlist_split(names, at + strlen(key), ",");
}

static bool load(struct modules *modules, const char *name, int depth, struct error *err)
{
    const char *path = find_file(&modules->paths, name);
    SCOPED(buffer) stored = {0};
    SCOPED(buffer) bytes = {0};
    SCOPED(strlist) dependencies = {0};

    for (size_t i = 0; path && i < modules->loaded_count; i++)
        if (is_file_of(path, modules->loaded[i].name))
            return true;
    if (!path || depth > DEEPEST_DEPENDENCY)
        return true;
    if (!file_read(path, MODULE_LIMIT, &stored))
        return fail(err, ERROR_FAILED, "cannot read %s: %s", path, strerror(errno));
    if (!unpack(stored.data, stored.length, &bytes, err))
        return fail_within(err, "%s", path);

    list_dependencies(&bytes, &dependencies);
    for (size_t i = 0; i < dependencies.count; i++)
        if (!load(modules, dependencies.items[i], depth + 1, err))
            return false;
    *APPEND(modules->loaded, modules->loaded_count) = (struct module){xstrdup(name), bytes};
    bytes = (struct buffer){0};
    return true;
}

static bool load_all(struct modules *modules, const char *const *names, struct error *err)
{
    if (!check_has(modules, names, err))
        return false;
    for (; *names; names++)
        if (!load(modules, *names, 0, err))
            return false;
    return true;
}

bool modules_load(struct modules *modules, bool with_disks, struct error *err)
{
    return load_all(modules, always_needed, err) &&
           (!with_disks ||
            (load(modules, checksum_module, 0, err) && load_all(modules, needed_for_disks, err)));
}

void modules_clear(struct modules *modules)
{
    for (size_t i = 0; i < modules->loaded_count; i++) {
        free(modules->loaded[i].name);
        buffer_clear(&modules->loaded[i].bytes);
    }
    free(modules->loaded);
    free(modules->folder);
    strlist_clear(&modules->paths);
    strlist_clear(&modules->built_in);
    *modules = (struct modules){0};
}
