/* Knobs that are FreeBSD's sysctls. */
#include <stdlib.h>

#include "knob/backend.h"
#include "knob/reach.h"
#include "knob/user.h"
#include "machine/system.h"
#include "platform/sysctl.h"

static void find_sysctl(const struct knob *knob, struct strlist *places)
{
    if (machine_is_freebsd())
        strlist_add(places, knob->place);
}

static bool write_sysctl(const char *place, const char *value)
{
    AS_ROOT;
    OWNED_MEMORY char *path = xformat(SYSCTL_FOLDER "%s", place);

    return reach_is_stand_in() ? reach_write_value(path, value)
                               : platform_write_sysctl(place, (int)strtol(value, NULL, 10));
}

const struct knob_backend sysctl_backend = {find_sysctl, machine_sysctl, write_sysctl};
