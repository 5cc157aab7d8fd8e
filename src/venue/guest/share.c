#include "venue/guest/share.h"

#include <stdlib.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "plan/expand.h"

#define FIRST_LINE_BYTES 256

static bool all_have(const struct kernels *kernels, unsigned drivers)
{
    for (size_t i = 0; i < kernels->count; i++)
        if (kernel_is_ready(&kernels->items[i]) &&
            (!modules_have(&kernels->items[i].modules, drivers) ||
             (drivers == DRIVERS_9P && !target_has_9p(kernels->items[i].target))))
            return false;
    return true;
}

enum share share_choose(const struct plan *plan, const struct kernels *kernels)
{
    if (plan->workload && !plan->prepare.count && !plan->input && !plan->service.script)
        return SHARE_NONE;
    if (all_have(kernels, DRIVERS_9P))
        return SHARE_9P;
    return all_have(kernels, DRIVERS_VIRTIOFS) && virtiofs_is_possible() ? SHARE_VIRTIOFS
                                                                         : SHARE_COPIES;
}

/* Relative to our directory, which is the guest's too. */
static void add_path(struct strlist *paths, const struct plan *plan, const char *path)
{
    OWNED_MEMORY char *whole =
        *path == '/' ? xstrdup(path) : xformat("%s/%s", plan->folder ?: "", path);

    strlist_add_once(paths, whole);
}

void share_list_programs(const struct plan *plan, size_t cell, struct strlist *paths)
{
    OWNED_MEMORY char *name =
        plan->workload ? NULL : expand_word(plan, cell, plan->command.items[0]);
    OWNED_MEMORY char *program = name ? file_find_program(name, getenv("PATH")) : NULL;

    if (program)
        add_path(paths, plan, program);
    if (plan->prepare.count || plan->service.script)
        add_path(paths, plan, "/bin/sh");
}

static void add_interpreter(const char *program, struct strlist *paths)
{
    SCOPED(buffer) start = {0};
    SCOPED(strlist) words = {0};

    file_read(program, FIRST_LINE_BYTES, &start);
    strlist_split(&words, text_after(buffer_text(&start), "#!") ?: "", " \t\r\n");
    if (words.count)
        strlist_add_once(paths, words.items[0]);

    OWNED_MEMORY char *behind_env = words.count > 1 && text_ends_with(words.items[0], "/env")
                                        ? file_find_program(words.items[1], getenv("PATH"))
                                        : NULL;
    if (behind_env && *behind_env == '/')
        strlist_add_once(paths, behind_env);
}

/* ldd fails for a static program, which needs none. */
static void add_libraries(const char *program, struct strlist *paths)
{
    SCOPED(buffer) listing = {0};
    SCOPED(strlist) words = {0};

    if (child_run_tool(
            &(struct tool){.argv = LIST("ldd", program), .package = "libc-bin", .output = &listing},
            &(struct error){0}))
        strlist_split(&words, buffer_text(&listing), " \t\n");
    for (size_t i = 0; i < words.count; i++)
        if (*words.items[i] == '/')
            strlist_add_once(paths, words.items[i]);
}

void share_list_copies(const struct plan *plan, struct strlist *paths)
{
    SCOPED(strlist) programs = {0};

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        OWNED_MEMORY char *input = plan->input ? expand_word(plan, cell, plan->input) : NULL;

        share_list_programs(plan, cell, &programs);
        if (input)
            add_path(paths, plan, input);
    }
    for (size_t i = 0; i < programs.count; i++) {
        strlist_add_once(paths, programs.items[i]);
        add_interpreter(programs.items[i], &programs);
        add_libraries(programs.items[i], paths);
    }
    strlist_add_all(paths, LIST("/etc/ld.so.cache", "/etc/passwd", "/etc/group"));
}
