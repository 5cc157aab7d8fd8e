#include "estimate/opt_in.h"

#include "base/file.h"
#include "base/text.h"
#include "machine/machine.h"
#include "platform/speculation.h"
#include "system/user.h"

#define LARGEST_CACHE ((size_t)64 << 10)

static json_t *measure(const char *key)
{
    return text_equal(key, "ibpb_curve")
               ? opt_in_measure_ibpb()
               : opt_in_measure_slowdown(text_equal(key, "ssbd") ? PR_SPEC_STORE_BYPASS
                                                                 : PR_SPEC_INDIRECT_BRANCH);
}

/* The prices in the file, if they are of this machine, or else a fresh document. */
static json_t *read_cache(const char *path, const struct machine *machine)
{
    OWNED_MEMORY char *identity =
        xformat("%s; %s; %s; %s; spectax " SPECTAX_VERSION, machine->cpu, machine->microcode,
                machine->kernel, machine->boot_params);
    SCOPED(buffer) text = {0};
    OWNED_JSON json_t *cache = path && file_read(path, LARGEST_CACHE, &text)
                                   ? json_loads(buffer_text(&text), 0, NULL)
                                   : NULL;

    return text_equal(json_text_at(cache, "machine", ""), identity)
               ? TAKE(cache)
               : json_pack("{so}", "machine", json_text(identity));
}

/* It is only a cache, so a failure costs no more than measuring again. */
static void write_cache(const char *folder, const char *path, const json_t *cache)
{
    SCOPED(buffer) text = {0};

    json_add_line(&text, cache, 0);
    if (file_make_directories(folder, 0700))
        file_replace(path, text.data, text.length, 0666);
}

void opt_in_add_prices(struct observations *observations, const struct strlist *with)
{
    static const struct {
        const char *mechanism;
        const char *key;
        enum opt_in asked_by;
    } prices[] = {
        {"ssbd", "ssbd", OPT_IN_SSBD},
        {"stibp", "stibp", OPT_IN_IB},
        {"ibpb", "ibpb_curve", OPT_IN_IB},
    };
    SCOPED(machine) machine = {0};

    /* A guest's CPU and kernel are not the ones that a child of ours would run on. */
    if (!text_equal(observations->basis, "measured") || !observations->primitives)
        return;
    machine_from_json(observations->machine, &machine);

    OWNED_MEMORY char *folder =
        machine.stand_in ? NULL : user_directory(USER_CACHE, &(struct error){0});
    OWNED_MEMORY char *path = folder ? xformat("%s/opt-in-prices.json", folder) : NULL;
    OWNED_JSON json_t *cache = read_cache(path, &machine);
    for (size_t i = 0; i < COUNT(prices); i++) {
        const char *key = prices[i].key;

        if (json_object_get(observations->primitives, key) ||
            !strlist_has(&machine.conditional_mechanisms, prices[i].mechanism) ||
            !(observations->whole.opted_in_s[prices[i].asked_by] > 0 ||
              strlist_has(with, prices[i].mechanism)))
            continue;
        if (!json_object_get(cache, key) && json_object_set_new(cache, key, measure(key)) == 0 &&
            path)
            write_cache(folder, path, cache);
        json_object_set(observations->primitives, key, json_object_get(cache, key));
    }
}
