#include "estimate/service_name.h"

#include <stdlib.h>

#include "base/text.h"
#include "estimate/cgroup_path.h"

const char *const service_kind_names[] = {"program", "unit", "container", "pod", NULL};

struct service_namer {
    int unused;
};

struct service_namer *service_namer_new(void)
{
    return xcalloc(1, sizeof(struct service_namer));
}

void service_namer_free(struct service_namer *namer)
{
    free(namer);
}

char *service_name_of(struct service_namer *namer, const char *cgroups, enum service_kind *kind)
{
    struct cgroup_owners best = {0};

    (void)namer;
    *kind = SERVICE_PROGRAM;
    for (const char *at = cgroups; (at = strstr(at, ":/")); at += strcspn(at, "\n")) {
        struct cgroup_owners owners;

        cgroup_path_parse(at + 1, &owners);
        if (cgroup_owners_kind(&owners) >= *kind) {
            best = owners;
            *kind = cgroup_owners_kind(&owners);
        }
    }
    if (best.container_is_id)
        best.container[12] = '\0';
    if (*kind == SERVICE_PROGRAM)
        return NULL;
    return text_printable(*best.pod ? best.pod : *best.container ? best.container : best.unit);
}
