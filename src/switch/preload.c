/* The memory allocator, chosen by LD_PRELOAD and proved by the processes' memory maps. */
#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "agent/allocator.h"
#include "base/file.h"
#include "base/text.h"
#include "switch/switch.h"

static const struct {
    const char *name;
    const char *const *files; /* glob patterns, best first */
    const char *package;
} allocators[] = {
    {"jemalloc", LIST("libjemalloc.so.[0-9]"), "libjemalloc2"},
    {"tcmalloc", LIST("libtcmalloc_minimal.so.[0-9]", "libtcmalloc.so.[0-9]"),
     "libtcmalloc-minimal4"},
    {"mimalloc", LIST("libmimalloc.so.[0-9]", "libmimalloc.so"), "libmimalloc-dev"},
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

/* The real path of the library, or "" for glibc's own. NULL when it is not there. */
static char *library_of(const char *level, struct error *err)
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

static bool preload_offer(const struct factor *factor, const char *level, const struct site *site,
                          struct refusal *refusal)
{
    struct error err = {0};

    (void)factor;
    (void)site;

    OWNED_MEMORY char *library = library_of(level, &err);
    return library || switch_refuse(refusal, REFUSAL_UNREACHABLE, "%s", err.message);
}

static void preload_ask(const struct factor *factor, const char *level, struct settings *settings)
{
    (void)factor;
    settings->preload = library_of(level, &(struct error){0}) ?: xstrdup("");
}

/* `entry` is "NAME\nFILE". */
static char *program_of(const char *entry, const char **provider)
{
    size_t length = strcspn(entry, "\n");

    *provider = entry + length + (entry[length] != '\0');
    return xmemdup(entry, length);
}

static char *problem_with(const char *entry, const char *library)
{
    const char *provider;
    OWNED_MEMORY char *name = program_of(entry, &provider);
    const char *found = file_base_name(provider);
    bool is_glibc = text_after(found, "libc.so") || text_after(found, "libc-2.");

    if (*library ? text_equal(found, file_base_name(library)) : is_glibc)
        return NULL;
    if (!*provider)
        return xformat("the memory map of %s does not tell which allocator it uses", name);
    if (text_equal(provider, ALLOCATOR_OWN))
        return xformat("%s is linked statically or has a malloc of its own", name);
    if (is_glibc)
        return xformat("%s takes malloc from glibc: the preload was dropped or could not be read, "
                       "or %s has no malloc",
                       name, file_base_name(library));
    return xformat("%s %s %s, which comes ahead of %s", name, *library ? "loads" : "links or loads",
                   found, *library ? file_base_name(library) : "glibc's malloc");
}

static char *first_problem(const struct outcome *outcome, const char *library, size_t most)
{
    for (size_t i = 0; i < outcome->allocators.count && i < most; i++) {
        char *problem = problem_with(outcome->allocators.items[i], library);

        if (problem)
            return problem;
    }
    return NULL;
}

static json_t *providers_to_json(const struct outcome *outcome)
{
    json_t *providers = json_object();

    for (size_t i = 0; i < outcome->allocators.count; i++) {
        const char *provider;
        OWNED_MEMORY char *program = program_of(outcome->allocators.items[i], &provider);
        OWNED_MEMORY char *name = text_printable(program);

        json_object_set_new(providers, name, json_path(provider));
    }
    return providers;
}

static char *preload_prove(const struct factor *factor, const char *level,
                           const struct readback *readback, struct evidence *evidence)
{
    const struct outcome *outcome = readback->outcome;
    bool at_start = readback->stage == STAGE_START;
    struct error err = {0};

    /* Memory maps are read only when the processes start, as reading them spoils the timing. */
    if (!outcome->allocators.count)
        return at_start ? xstrdup("no memory map could be read to prove it") : NULL;

    OWNED_MEMORY char *library = library_of(level, &err);
    if (!library)
        return xstrdup(err.message);

    size_t must_match = readback->has_server ? SIZE_MAX : 1;
    char *refusal = at_start ? first_problem(outcome, library, must_match) : NULL;
    if (refusal)
        return refusal;

    OWNED_MEMORY char *exception = first_problem(outcome, library, SIZE_MAX);
    if (exception && !evidence->doubt)
        evidence->doubt = xformat("not every process uses the chosen allocator: %s", exception);
    json_object_set_new(evidence->facts, factor->name, providers_to_json(outcome));
    return NULL;
}

static void preload_hint(const struct factor *factor, const struct site *site, struct error *err)
{
    (void)factor;
    (void)site;
    error_hint(err, "it needs a dynamically linked program that brings no allocator of its own, "
                    "and libjemalloc2, libtcmalloc-minimal4 or libmimalloc-dev");
}

const struct switch_ops preload_switch = {
    .scope = SCOPE_PROCESS,
    .offer = preload_offer,
    .ask = preload_ask,
    .prove = preload_prove,
    .hint = preload_hint,
};
