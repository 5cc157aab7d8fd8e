/* The kernel modules that a guest needs. A bare .deb has no modules.dep, so each is asked itself.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strlist.h"

struct module {
    char *name;
    struct buffer bytes;
};

struct modules {
    char *folder; /* NULL: none was found, and the kernel had better have all built in */
    struct strlist paths;
    struct strlist built_in;
    struct module *loaded; /* each after those that it depends on */
    size_t loaded_count;
};

/* Looks beside the image, then in the system's folder. */
void modules_find(const char *image, const char *release, struct modules *modules);
/* Fails when a driver that every guest needs is neither built in nor a module. */
bool modules_check(const struct modules *modules, struct error *err);
bool modules_load(struct modules *modules, bool with_disks, struct error *err);
void modules_clear(struct modules *modules);
