/* Reads a directory in which each file or subdirectory is named after a host. */
#include "fleet/internal.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

static void cut_ending(char *name, const char *const *endings)
{
    for (; *endings; endings++) {
        if (text_ends_with(name, *endings)) {
            name[strlen(name) - strlen(*endings)] = '\0';
            return;
        }
    }
}

/* Only known endings go, since a host's name has dots of its own. */
static char *host_of_file(const char *name)
{
    char *host = xstrdup(name);

    cut_ending(host, LIST(".jsonl", ".json", FLEET_NOTE_ENDING, ".txt"));
    cut_ending(host, LIST(".status", ".estimate", ".result"));
    return host;
}

/* With db2 before db10. */
static bool list_names(const char *directory, struct strlist *names)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, NULL, versionsort);

    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        if (text_index(LIST(".", ".."), entries[i]->d_name) < 0)
            strlist_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

static void read_file(struct fleet *fleet, const char *host, const char *path, const char *whole)
{
    FILE *stream = fopen(whole, "re");

    if (!stream) {
        fleet_add_damaged(fleet, host, path, strerror(errno));
        return;
    }
    fleet_add_file(fleet, host, path, stream);
    fclose(stream);
}

static bool is_link(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* `path` counts from the fleet's directory. What a subdirectory holds is added to `waiting`. */
static void visit(struct fleet *fleet, const char *directory, const char *path,
                  struct strlist *waiting)
{
    OWNED_MEMORY char *whole = xformat("%s/%s", directory, path);
    const char *slash = strchr(path, '/');
    SCOPED(strlist) names = {0};
    struct stat status;
    int error = stat(whole, &status) == 0 ? 0 : errno;
    bool is_folder = !error && S_ISDIR(status.st_mode);
    OWNED_MEMORY char *host = slash       ? xmemdup(path, (size_t)(slash - path))
                              : is_folder ? xstrdup(path)
                                          : host_of_file(path);

    if (*file_base_name(path) == '.') {
        fleet_add_foreign(fleet, path, "it is hidden");
    } else if (error) {
        fleet_add_damaged(fleet, host, path, strerror(error));
    } else if (S_ISREG(status.st_mode)) {
        read_file(fleet, host, path, whole);
    } else if (!is_folder) {
        /* Opening a pipe would wait for ever. */
        fleet_add_foreign(fleet, path, "it is not a regular file");
    } else if (slash && is_link(whole)) {
        fleet_add_foreign(fleet, path, "it is a link to a directory, which is not followed");
    } else if (!list_names(whole, &names)) {
        fleet_add_damaged(fleet, host, path, strerror(errno));
    } else {
        fleet_host(fleet, host);
        for (size_t i = 0; i < names.count; i++)
            strlist_format(waiting, "%s/%s", path, names.items[i]);
    }
}

struct fleet *fleet_open(const char *directory, struct error *err)
{
    OWNED(fleet) *fleet = fleet_new(directory);
    SCOPED(strlist) names = {0};

    if (!list_names(directory, &names)) {
        error_set(err, ERROR_USAGE, "cannot open %s: %s", directory, strerror(errno));
        return NULL;
    }
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(strlist) paths = {0};

        strlist_add(&paths, names.items[i]);
        for (size_t next = 0; next < paths.count; next++)
            visit(fleet, directory, paths.items[next], &paths);
    }
    if (fleet->host_count) {
        fleet_merge(fleet);
        return TAKE(fleet);
    }
    error_hint(err, "give each host a subdirectory, or a file such as db1.jsonl");
    error_set(err, ERROR_USAGE, "%s holds no host's results", directory);
    for (size_t i = 0; i < fleet->unread_count; i++) {
        OWNED_MEMORY char *line =
            xformat("%s: %s\n", fleet->unread[i].path, fleet->unread[i].reason);

        error_add_output(err, line, strlen(line));
    }
    return NULL;
}
