/* An experiment file's `programs`. */
#include "experiment/sections.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "plan/build.h"

static int newest_first(const void *left, const void *right)
{
    return strverscmp(*(char *const *)right, *(char *const *)left);
}

static bool list_folders(const struct node *search, struct buffer *path, struct error *err)
{
    SCOPED(strlist) patterns = {0};

    buffer_add_text(path, getenv("PATH") ?: "/usr/bin:/bin");
    if (!node_texts(search, &patterns, err))
        return false;
    for (size_t i = 0; i < patterns.count; i++) {
        SCOPED(strlist) folders = {0};

        file_glob(patterns.items[i], &folders);
        if (folders.count)
            qsort(folders.items, folders.count, sizeof(char *), newest_first);
        for (size_t at = 0; at < folders.count; at++)
            buffer_format(path, ":%s", folders.items[at]);
    }
    return true;
}

/* The path is absolute, since scripts may cd. */
static char *find(const char *name, const char *search_path)
{
    OWNED_MEMORY char *path = file_find_program(name, search_path);
    OWNED_MEMORY char *here = path && *path != '/' ? realpath(".", NULL) : NULL;

    if (!path || access(path, X_OK) < 0)
        return NULL;
    return here ? xformat("%s/%s", here, path) : TAKE(path);
}

/* The user has named a build of their own, or several to compare. */
static bool check_given(char **paths, size_t count, const char *search_path, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        char *path = find(paths[i], search_path);

        if (!path)
            return fail(err, ERROR_USAGE, "there is no program %s", paths[i]);
        memory_replace(&paths[i], path);
    }
    return true;
}

static bool locate(const struct node *program, const struct strlist *names, const char *search_path,
                   struct plan *plan, struct error *err)
{
    const char *name = names->items[0];
    size_t axis = plan_find_axis(plan, name);
    OWNED_MEMORY char *path = plan_constant(plan, name) ? xstrdup(plan_constant(plan, name)) : NULL;

    if (axis != NOT_FOUND)
        return check_given(plan->axes[axis].values.items, plan->axes[axis].values.count,
                           search_path, err);
    if (path && !check_given(&path, 1, search_path, err))
        return false;
    for (size_t i = 0; i < names->count && !path; i++)
        path = find(names->items[i], search_path);
    if (path)
        return plan_set_constant(plan, name, path);
    error_hint(err, "install the package %s, or name the program with --param %s=PATH",
               program->text, name);
    return fail(err, ERROR_UNAVAILABLE, "%s needs %s, which is not installed", program->file, name);
}

static bool apply_one(const struct node *program, bool is_first, struct buffer *search_path,
                      struct plan *plan, struct error *err)
{
    SCOPED(strlist) names = {0};

    strlist_split(&names, program->key, "| ");

    const char *name = *strlist_view(&names) ?: "";
    if (!node_expect(program, NODE_TEXT, err))
        return false;
    if (!plan_check_own_name(name, err) || !plan_check_room_for_constant(plan, err))
        return node_blame(program, err);
    if (!locate(program, &names, buffer_text(search_path), plan, err))
        return false;

    const char *path = defaults_single_value(plan, name);
    if (is_first && path) {
        OWNED_MEMORY char *rest = buffer_take(search_path);

        buffer_format(search_path, "%.*s:%s", (int)(file_base_name(path) - 1 - path), path, rest);
    }
    return true;
}

bool programs_apply(const struct node *programs, const struct node *search, struct plan *plan,
                    struct error *err)
{
    SCOPED(buffer) search_path = {0};

    if (!node_expect(programs, NODE_MAP, err) || !list_folders(search, &search_path, err))
        return false;
    for (size_t i = 0; i < programs->count; i++)
        if (!apply_one(&programs->items[i], i == 0, &search_path, plan, err))
            return false;
    return true;
}
