#include "plan/allocator.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/text.h"

static const struct {
    const char *name;
    const char *const *files; /* glob patterns, best first */
    const char *package;
} allocators[] = {
    {"jemalloc", LIST("libjemalloc.so.[0-9]"), "libjemalloc2"},
    {"tcmalloc", LIST("libtcmalloc_minimal.so.[0-9]", "libtcmalloc.so.[0-9]"),
     "libtcmalloc-minimal4"},
    {"mimalloc", LIST("libmimalloc.so.[0-9]", "libmimalloc.so"), "libmimalloc2.0"},
};

static char *find_library(const char *const *patterns)
{
    SCOPED(strlist) folders = {0};
    SCOPED(strlist) found = {0};
    struct utsname system = {0};

    uname(&system);
    strlist_split(&folders, getenv("LD_LIBRARY_PATH") ?: "", ":");
    strlist_format(&folders, "/usr/lib/%s-linux-gnu", system.machine);
    strlist_add_all(&folders, LIST("/usr/lib64", "/usr/lib", "/usr/local/lib64", "/usr/local/lib"));
    for (size_t i = 0; i < folders.count && !found.count; i++)
        for (const char *const *pattern = patterns; *pattern; pattern++)
            file_glob_in(folders.items[i], *pattern, &found);
    return found.count ? realpath(found.items[0], NULL) : NULL;
}

static char *find_by_path(const char *path, struct error *err)
{
    OWNED_MEMORY char *real = realpath(path, NULL);

    if (real && !strpbrk(real, ": "))
        return TAKE(real);
    error_set(err, ERROR_UNAVAILABLE, "%s",
              real ? "a path with a space or a colon cannot be preloaded" : strerror(errno));
    return NULL;
}

char *allocator_find(const char *level, struct error *err)
{
    if (text_equal(level, "glibc"))
        return xstrdup("");
    for (size_t i = 0; i < COUNT(allocators); i++) {
        if (!text_equal(level, allocators[i].name))
            continue;

        char *path = find_library(allocators[i].files);
        if (!path)
            error_set(err, ERROR_UNAVAILABLE,
                      "it is not installed; Debian and Ubuntu have it in the package %s",
                      allocators[i].package);
        return path;
    }
    return find_by_path(level, err);
}
