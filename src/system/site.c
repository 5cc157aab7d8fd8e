#include "system/site.h"

#include <unistd.h>

#include "base/text.h"
#include "catalog/factors.h"
#include "machine/system.h"
#include "platform/speculation.h"
#include "system/user.h"

const struct venue_kind venue_kinds[] = {
    {
        .name = "host",
        .basis = "measured",
        .switches = SWITCH_TASK,
    },
    {
        .name = "reboot",
        .flag = "--reboot",
        .basis = "measured",
        .switches = SWITCH_TASK | SWITCH_REBOOT,
        .boots_kernels = true,
        .restarts_host = true,
        .hint = "vary it without other boot factors, or see 'spectax status'",
    },
    {
        .name = "guest",
        .flag = "--guest",
        .basis = "guest",
        .switches = SWITCH_GUEST,
        .boots_kernels = true,
        .is_isolated = true,
        .hint = "try another --kernel or --guest-cpu, or vary it without other boot factors; "
                "'spectax factors --guest' lists what a guest can switch",
    },
    {0},
};

const struct venue_kind *venue_kind_named(const char *name)
{
    for (const struct venue_kind *kind = venue_kinds; kind->name; kind++)
        if (text_equal(kind->name, name))
            return kind;
    return NULL;
}

void site_open(struct site *site)
{
    /* Some of the kernel's files are readable only by root. */
    AS_ROOT;

    *site = (struct site){.venue = venue_kinds, .user = user_identity()};
    machine_describe_this(&site->machine);
    site->machine.hygiene = hygiene_survey(&site->machine);
    for (unsigned long control = 0; control < SPECULATION_CONTROLS; control++)
        site->speculation[control] = platform_read_speculation(control);
}

void site_clear(struct site *site)
{
    machine_clear(&site->machine);
}

bool site_has_kvm(const struct site *site)
{
    return site->machine.can_host_guests && access("/dev/kvm", R_OK | W_OK) == 0;
}
