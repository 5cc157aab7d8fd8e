#include "runner/preload.h"

#include "agent/allocator.h"
#include "base/file.h"
#include "base/text.h"
#include "plan/allocator.h"

#define FACTOR "allocator"

static bool refuse(const struct plan *plan, size_t cell, const char *why, struct refusal *refusal)
{
    refusal->axis = plan_find_axis(plan, FACTOR);
    refusal->reason =
        xformat(FACTOR "=%s cannot be reached: %s", plan_value(plan, cell, refusal->axis), why);
    return false;
}

static char *library_of(const struct plan *plan, size_t cell, struct error *err)
{
    size_t axis = plan_find_axis(plan, FACTOR);

    return axis == NOT_FOUND ? xstrdup("") : allocator_find(plan_value(plan, cell, axis), err);
}

bool preload_is_installed(const struct plan *plan, size_t cell, struct refusal *refusal)
{
    struct error err = {0};
    OWNED_MEMORY char *library = library_of(plan, cell, &err);

    return library || refuse(plan, cell, err.message, refusal);
}

/* `entry` is "NAME\nFILE". */
static char *program_of(const char *entry, const char **provider)
{
    size_t length = strcspn(entry, "\n");

    *provider = entry + length + (entry[length] != '\0');
    return xmemdup(entry, length);
}

static char *objection_to(const char *entry, const char *library)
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

static char *first_objection(const struct plan *plan, size_t cell, const struct outcome *outcome,
                             size_t most)
{
    if (!outcome->allocators.count)
        return NULL;

    OWNED_MEMORY char *library = library_of(plan, cell, &(struct error){0});
    for (size_t i = 0; library && i < outcome->allocators.count && i < most; i++) {
        char *objection = objection_to(outcome->allocators.items[i], library);

        if (objection)
            return objection;
    }
    return NULL;
}

bool preload_reached(const struct plan *plan, size_t cell, const struct outcome *outcome,
                     struct refusal *refusal)
{
    if (plan_find_axis(plan, FACTOR) == NOT_FOUND)
        return true;
    if (!outcome->allocators.count)
        return refuse(plan, cell, "no memory map could be read to prove it", refusal);

    OWNED_MEMORY char *objection =
        first_objection(plan, cell, outcome, plan->service.script ? SIZE_MAX : 1);
    return !objection || refuse(plan, cell, objection, refusal);
}

char *preload_find_exception(const struct plan *plan, size_t cell, const struct outcome *outcome)
{
    return first_objection(plan, cell, outcome, SIZE_MAX);
}

void preload_add_evidence(const struct outcome *outcome, json_t *evidence)
{
    json_t *providers = outcome->allocators.count ? json_object() : NULL;

    for (size_t i = 0; i < outcome->allocators.count; i++) {
        const char *provider;
        OWNED_MEMORY char *program = program_of(outcome->allocators.items[i], &provider);
        OWNED_MEMORY char *name = text_printable(program);

        json_object_set_new(providers, name, json_path(provider));
    }
    if (providers)
        json_object_set_new(evidence, FACTOR, providers);
}
