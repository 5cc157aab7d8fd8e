#include "agent/allocator.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/elf.h"
#include "base/file.h"
#include "base/proc.h"
#include "base/text.h"

#define MAPS_LIMIT ((size_t)64 << 20)
#define MOST_LIBRARIES 4096

static bool defines_malloc(const char *path)
{
    static struct strlist with;
    static struct strlist without;

    if (!strlist_has(&with, path) && !strlist_has(&without, path))
        strlist_add(elf_find_symbol(path, "malloc") ? &with : &without, path);
    return strlist_has(&with, path);
}

static bool is_named(const char *path, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (text_after(file_base_name(path), *prefixes))
            return true;
    return false;
}

static bool is_loader(const char *path)
{
    return is_named(path, LIST("ld-linux", "ld-2.", "ld64.so", "ld.so"));
}

static bool is_libc(const char *path)
{
    return is_named(path, LIST("libc.so", "libc-2.", "ld-musl"));
}

static const char *file_at(const struct strlist *mappings, uintptr_t address)
{
    for (size_t i = 0; i < mappings->count; i++) {
        struct proc_mapping one = proc_parse_mapping(mappings->items[i]);

        if (one.start <= address && address < one.end)
            return one.name;
    }
    return "";
}

static uintptr_t find_loader_state(const struct strlist *mappings)
{
    for (size_t i = 0; i < mappings->count; i++) {
        struct proc_mapping one = proc_parse_mapping(mappings->items[i]);

        if (is_loader(one.name))
            return (uintptr_t)one.start + elf_find_symbol(one.name, "_r_debug");
    }
    return 0;
}

/* Addresses do not tell the order of lookup, since libraries fill gaps. The loader's list does. */
static const char *first_loaded(const char *directory, const struct strlist *mappings,
                                const struct strlist *candidates)
{
    OWNED_MEMORY char *path = xformat("%s/mem", directory);
    OWNED_FD int memory = open(path, O_RDONLY | O_CLOEXEC);
    struct r_debug state;
    struct link_map library;

    if (pread64(memory, &state, sizeof(state), (off64_t)find_loader_state(mappings)) !=
        sizeof(state))
        return "";
    library.l_next = state.r_map;
    for (int i = 0; i < MOST_LIBRARIES && library.l_next; i++) {
        if (pread64(memory, &library, sizeof(library), (off64_t)(uintptr_t)library.l_next) !=
            sizeof(library))
            break;

        const char *file = file_at(mappings, (uintptr_t)library.l_ld);
        if (strlist_has(candidates, file) || is_libc(file))
            return file;
    }
    return "";
}

/* NULL while the libraries are still being loaded. */
static char *find_provider(const char *directory, const char *program, const char *maps)
{
    OWNED_MEMORY char *image = xformat("%s/exe", directory);
    SCOPED(strlist) mappings = {0};
    SCOPED(strlist) candidates = {0};
    const char *libc = NULL;

    if (elf_is_static(image) || defines_malloc(program))
        return xstrdup(ALLOCATOR_OWN);
    strlist_split(&mappings, maps, "\n");
    for (size_t i = 0; i < mappings.count; i++) {
        struct proc_mapping one = proc_parse_mapping(mappings.items[i]);
        const char *path = one.name;

        if (is_libc(path))
            libc = path;
        else if (one.is_executable && *path == '/' && !is_loader(path) && defines_malloc(path))
            strlist_add_once(&candidates, path);
    }
    if (!libc)
        return NULL;
    if (!candidates.count)
        return xstrdup(libc);

    const char *first = first_loaded(directory, &mappings, &candidates);
    return xstrdup(!*first && candidates.count == 1 ? candidates.items[0] : first);
}

static void note(const char *directory, struct strlist *found)
{
    OWNED_MEMORY char *image = xformat("%s/exe", directory);
    OWNED_MEMORY char *maps_path = xformat("%s/maps", directory);
    SCOPED(buffer) maps = {0};
    char program[4096] = "";

    if (!file_read(maps_path, MAPS_LIMIT, &maps)) {
        if (errno == EACCES || errno == EPERM)
            strlist_add_once(found, "a process\n");
        return;
    }
    if (!maps.length || readlink(image, program, sizeof(program) - 1) < 0)
        return;

    OWNED_MEMORY char *provider = find_provider(directory, program, maps.data);
    OWNED_MEMORY char *name = proc_read("%s/comm", directory);
    OWNED_MEMORY char *entry = provider && *name ? xformat("%s%s", name, provider) : NULL;
    if (entry)
        strlist_add_once(found, entry);
}

void allocator_note(pid_t pid, struct strlist *found)
{
    OWNED_MEMORY char *directory = xformat("/proc/%d", pid);
    struct stat owner;

    if (stat(directory, &owner) < 0)
        return;
    /* In a container, root may lack the right to read another user's map. That user has it. */
    setfsgid(owner.st_gid);
    setfsuid(owner.st_uid);
    note(directory, found);
    setfsuid(geteuid());
    setfsgid(getegid());
}
