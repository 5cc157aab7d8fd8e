#include "result/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "result/read.h"
#include "system/user.h"

#define LINKS "elsewhere"
/* A link outlives its file for a while, since the file's disk may only be unmounted. */
#define DEAD_LINK_KEPT_S ((time_t)30 * 86400)
#define LARGEST_WITHOUT_SAMPLES (1 << 20)

static void remove_dead_links(const char *folder)
{
    SCOPED(strlist) links = {0};
    struct stat status;

    file_glob_in(folder, "*", &links);
    for (size_t i = 0; i < links.count; i++)
        if (lstat(links.items[i], &status) == 0 &&
            time(NULL) - status.st_mtime > DEAD_LINK_KEPT_S && stat(links.items[i], &status) < 0 &&
            errno == ENOENT)
            unlink(links.items[i]);
}

void saved_results_link(const char *path)
{
    OWNED_MEMORY char *state = user_directory(USER_STATE, &(struct error){0});
    OWNED_MEMORY char *target = realpath(path, NULL);

    if (!state || !target)
        return;

    OWNED_MEMORY char *folder = xformat("%s/" LINKS, state);
    /* One path gets one link, however often a result is written there. */
    OWNED_MEMORY char *link =
        xformat("%s/%08lx-%.100s", folder, crc32(0, (const Bytef *)target, (uInt)strlen(target)),
                file_base_name(target));
    if (file_make_directories(folder, 0700) && symlink(target, link) == 0)
        remove_dead_links(folder);
}

/* The time is near the start of the first line. A file that lacks it has that of its last write. */
static void read_created(struct saved_result *saved)
{
    OWNED_FD int fd = open(saved->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char start[256] = "";
    const char *key =
        fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 ? strstr(start, "\"created\":") : NULL;
    const char *value = key ? strchr(key + strlen("\"created\":"), '"') : NULL;
    size_t length = sizeof(saved->created) - 1;
    struct tm parts;

    if (value && strspn(value + 1, "0123456789-T:Z") == length)
        memcpy(saved->created, value + 1, length);
    else if (!gmtime_r(&saved->modified.tv_sec, &parts) ||
             !strftime(saved->created, sizeof(saved->created), "%FT%TZ", &parts))
        *saved->created = '\0';
}

static bool is_later(struct timespec one, struct timespec other)
{
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct saved_result *a = left;
    const struct saved_result *b = right;

    if (!text_equal(a->created, b->created))
        return strcmp(b->created, a->created);
    return is_later(b->modified, a->modified) - is_later(a->modified, b->modified)
               ?: strcmp(b->path, a->path);
}

void saved_results_find(struct saved_results *list)
{
    OWNED_JSON json_t *seen = json_object();
    SCOPED(strlist) paths = {0};
    SCOPED(strlist) links = {0};

    user_glob(USER_STATE, "*.jsonl", &paths);
    user_glob(USER_STATE, LINKS "/*", &links);
    for (size_t i = 0; i < links.count; i++) {
        char *target = realpath(links.items[i], NULL);

        if (target)
            strlist_adopt(&paths, target);
    }
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;

        if (stat(paths.items[i], &status) < 0 || !S_ISREG(status.st_mode))
            continue;

        OWNED_MEMORY char *identity = xformat("%llu %llu", (unsigned long long)status.st_dev,
                                              (unsigned long long)status.st_ino);
        if (json_object_get(seen, identity))
            continue;
        json_object_set_new(seen, identity, json_true());

        struct saved_result *saved = APPEND(list->items, list->count);
        saved->path = xstrdup(paths.items[i]);
        saved->size = status.st_size;
        saved->modified = status.st_mtim;
        read_created(saved);
    }
    if (list->count)
        qsort(list->items, list->count, sizeof(*list->items), compare_newest_first);
}

void saved_results_clear(struct saved_results *list)
{
    while (list->count)
        free(list->items[--list->count].path);
    free(list->items);
}

/* Puts the time of the last write before each path, so that they sort by it. */
static void list_by_age(struct strlist *stamped)
{
    SCOPED(strlist) paths = {0};

    user_glob(USER_STATE, "*.jsonl", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;

        if (stat(paths.items[i], &status) == 0)
            strlist_format(stamped, "%012lld%09ld%s", (long long)status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec, paths.items[i]);
    }
    strlist_sort(stamped);
}

static bool is_unfinished(const char *path)
{
    OWNED(result) *result = result_open(path, &(struct error){0});

    return result && result->stop == STOP_NOT_YET;
}

/* Version 0.1.0 kept the file of a command that failed at once. */
static bool never_started(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0 || status.st_size > LARGEST_WITHOUT_SAMPLES)
        return false;

    OWNED(result) *result = result_open(path, &(struct error){0});
    return result && result_never_started(result);
}

char *result_find_newest(bool unfinished, struct error *err)
{
    OWNED_MEMORY char *folder = user_directory(USER_STATE, err);
    SCOPED(strlist) stamped = {0};

    if (!folder)
        return NULL;
    list_by_age(&stamped);
    for (size_t i = stamped.count; i--;) {
        const char *path = strchr(stamped.items[i], '/');

        if (unfinished ? is_unfinished(path) : !never_started(path))
            return xstrdup(path);
    }
    error_hint(err, "name the file, if it was written with -o");
    error_set(err, ERROR_USAGE, "there is no %sresult in %s", unfinished ? "unfinished " : "",
              folder);
    return NULL;
}

char *result_find_last_written(struct error *err)
{
    SCOPED(saved_results) saved = {0};
    const struct saved_result *last = NULL;

    saved_results_find(&saved);
    for (size_t i = 0; i < saved.count; i++)
        if ((!last || is_later(saved.items[i].modified, last->modified)) &&
            !never_started(saved.items[i].path))
            last = &saved.items[i];
    if (last)
        return xstrdup(last->path);
    error_hint(err, "name the file");
    error_set(err, ERROR_USAGE, "there is no saved result");
    return NULL;
}
