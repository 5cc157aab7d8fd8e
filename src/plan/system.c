#include "plan/system.h"

#include "base/parse.h"
#include "system/site.h"

enum {
    CHANGE_SYSTEM,
    TUNE,
    REBOOT,
    KEXEC,
    SETTLE,
    YES,
};

static const struct option_row rows[] = {
    {"--change-system", NULL, CHANGE_SYSTEM,
     "allow switching SMT, RHEL 7's debugfs files and FreeBSD's sysctls, as root"},
    {"--tune", NULL, TUNE,
     "also select the performance governor and turn turbo off during the study (needs "
     "--change-system or --reboot)"},
    {"--reboot", NULL, REBOOT,
     "allow rebooting this machine through one-time boot entries, as root"},
    {"--kexec", NULL, KEXEC, "with --reboot, use kexec and leave the boot loader alone"},
    {"--settle", "T", SETTLE,
     "wait at most this long for the machine to become idle after each boot (default 2m)"},
    /* The last row, because it is also a table of its own. */
    [YES] = {"--yes", NULL, YES, "do not ask before the first reboot"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct system_plan *system = target;

    system->change_system |= key == CHANGE_SYSTEM;
    system->tune |= key == TUNE;
    system->reboot |= key == REBOOT;
    system->venue = key == REBOOT ? "reboot" : system->venue;
    system->kexec |= key == KEXEC;
    system->yes |= key == YES;
    return key != SETTLE || parse_duration(value, &system->settle_s, err);
}

const struct option_table system_plan_options = {rows, apply};
const struct option_table system_plan_yes_option = {&rows[YES], apply};

bool system_plan_check(const struct system_plan *system, const struct guest_plan *guest,
                       struct error *err)
{
    if (!guest_plan_check(guest, err))
        return false;
    if (system->reboot && guest->enabled)
        return fail(err, ERROR_USAGE, "give --guest or --reboot, not both");
    if (!system->reboot && (system->kexec || system->settle_s > 0))
        return fail(err, ERROR_USAGE, "--kexec and --settle need --reboot");
    if (system->tune && !system_plan_is_intrusive(system)) {
        error_hint(err, "add --change-system, and run it as root");
        return fail(err, ERROR_UNAVAILABLE,
                    "--tune changes the whole machine, which needs consent");
    }
    return true;
}

bool system_plan_is_intrusive(const struct system_plan *system)
{
    return system->change_system || system->reboot;
}

json_t *system_plan_to_json(const struct system_plan *system)
{
    if (!system_plan_is_intrusive(system) && !system->venue)
        return json_null();
    return json_pack("{ss* sb sb sb sb sf so}", "venue", system->venue, "change_system",
                     system->change_system, "tune", system->tune, "reboot", system->reboot, "kexec",
                     system->kexec, "settle_s", system->settle_s, "knobs",
                     json_bytes_list(&system->knob_factors));
}

bool system_plan_from_json(struct system_plan *system, const json_t *object)
{
    const struct venue_kind *venue = venue_kind_named(json_text_at(object, "venue", ""));

    /* Consent is recorded on its own, and no venue's name may stand in for it. */
    venue = venue && !venue->restarts_host ? venue : NULL;
    system->change_system = json_is_true(json_object_get(object, "change_system"));
    system->tune = json_is_true(json_object_get(object, "tune"));
    system->reboot = json_is_true(json_object_get(object, "reboot"));
    system->venue = system->reboot ? "reboot" : venue ? venue->name : NULL;
    system->kexec = json_is_true(json_object_get(object, "kexec"));
    system->settle_s = json_number_value(json_object_get(object, "settle_s"));
    return json_to_bytes_list(json_object_get(object, "knobs"), &system->knob_factors) &&
           (system->change_system || !system->knob_factors.count);
}
