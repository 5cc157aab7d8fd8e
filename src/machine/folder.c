#include "machine/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "catalog/vulnerabilities.h"

#define FILE_LIMIT ((size_t)8 << 20)
#define MOST_VULNERABILITIES 256

char *folder_read(const char *root, const char *path, size_t limit)
{
    OWNED_MEMORY char *joined = xformat("%s%s", root, path);
    OWNED_MEMORY char *real_root = realpath(root, NULL);
    OWNED_MEMORY char *real = realpath(joined, NULL);
    SCOPED(buffer) content = {0};
    struct stat facts;

    if (!real_root || !real || stat(real, &facts) != 0)
        return NULL;

    const char *below = text_after(real, real_root);
    if (!S_ISREG(facts.st_mode) || !below || (*below != '/' && real_root[1])) {
        errno = EINVAL;
        return NULL;
    }
    return file_read(real, limit, &content) ? text_plain(buffer_text(&content), content.length)
                                            : NULL;
}

/* Returns how many vulnerability files could be read. */
static size_t take_snapshot(const char *root, struct snapshot *snapshot)
{
    SCOPED(strlist) paths = {0};
    size_t count = 0;

    for (const char *const *pattern = snapshot_patterns; *pattern; pattern++)
        file_glob_in(root, *pattern, &paths);
    for (size_t i = 0; i < paths.count && count < MOST_VULNERABILITIES; i++) {
        const char *path = paths.items[i] + strlen(root);
        bool is_vulnerability = text_after(path, VULNERABILITIES_DIRECTORY) != NULL;
        OWNED_MEMORY char *content = folder_read(root, path, is_vulnerability ? 4096 : FILE_LIMIT);

        if (!content) {
            strlist_add(&snapshot->unread_reasons, strerror(errno));
            strlist_add(&snapshot->unread_paths, path);
        }
        snapshot_add(snapshot, path, content ?: "");
        count += is_vulnerability && content && *content;
    }
    return count;
}

/* An old kernel has no file for its architecture, and sos may have been told to skip /proc/sys. */
static void add_uname(const char *root, struct snapshot *snapshot)
{
    OWNED_MEMORY char *line = folder_read(root, FOLDER_UNAME, 4096);
    SCOPED(strlist) words = {0};

    strlist_split(&words, line ?: "", " \n");
    /* Of two files with one path, the first counts. */
    if (words.count > 2)
        snapshot_add(snapshot, "/proc/sys/kernel/osrelease", words.items[2]);
    for (size_t i = 3; i < words.count; i++)
        if (catalog_arch(words.items[i]))
            snapshot_add(snapshot, "/proc/sys/kernel/arch", words.items[i]);
}

bool folder_describe(const char *root, struct machine *machine)
{
    SCOPED(snapshot) snapshot = {.is_partial = true};

    if (!take_snapshot(root, &snapshot))
        return false;
    add_uname(root, &snapshot);
    machine_describe(&snapshot, machine);
    return true;
}
