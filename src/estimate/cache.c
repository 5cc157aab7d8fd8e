/* Keeps the results of `spectax calibrate` for later estimates. */
#include "estimate/calibration.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "result/read.h"
#include "system/user.h"

#define MOST_KEPT 32
#define LARGEST_RESULT ((size_t)256 << 20)

void calibrations_clear(struct calibrations *list)
{
    while (list->count)
        calibration_free(list->items[--list->count]);
    free(list->items);
}

static bool cannot_keep(const char *path, struct error *err)
{
    return fail(err, ERROR_FAILED, "cannot keep the calibration in %s: %s", path, strerror(errno));
}

char *cache_expect(const char *result_path, struct error *err)
{
    SCOPED(strlist) entries = {0};
    OWNED_MEMORY char *cache = user_directory(USER_CACHE, err);
    OWNED_MEMORY char *folder = cache ? xformat("%s/calibrations", cache) : NULL;
    OWNED_MEMORY char *here = *result_path == '/' ? NULL : getcwd(NULL, 0);

    if (!folder)
        return NULL;
    /* Their names sort by age. */
    file_glob_in(folder, "*.jsonl", &entries);
    for (size_t i = 0; i + MOST_KEPT <= entries.count; i++)
        unlink(entries.items[i]);

    OWNED_MEMORY char *target = xformat("%s%s%s", here ?: "", here ? "/" : "", result_path);
    OWNED_MEMORY char *entry =
        xformat("%s/%012lld-%d.jsonl", folder, (long long)time(NULL), getpid());
    if (file_make_directories(folder, 0700) && symlink(target, entry) == 0)
        return TAKE(entry);
    cannot_keep(folder, err);
    return NULL;
}

bool cache_keep(const char *entry, struct error *err)
{
    SCOPED(buffer) content = {0};

    return (file_read(entry, LARGEST_RESULT, &content) &&
            file_replace(entry, content.data, content.length, 0666)) ||
           cannot_keep(entry, err);
}

void cache_load(struct calibrations *list)
{
    SCOPED(strlist) entries = {0};
    struct error ignored;

    user_glob(USER_CACHE, "calibrations/*.jsonl", &entries);
    for (size_t i = entries.count; i--;) {
        OWNED(result) *result = result_open(entries.items[i], &ignored);
        if (!result || result->stop == STOP_NOT_YET)
            continue;

        OWNED_MEMORY char *name =
            xformat("the calibration of %.10s", result->created ?: "some day");
        struct calibration *calibration = calibration_new(result, name, &ignored);
        if (!calibration)
            continue;
        list->items = xrealloc(list->items, list->count + 1, sizeof(struct calibration *));
        list->items[list->count++] = calibration;
    }
}
