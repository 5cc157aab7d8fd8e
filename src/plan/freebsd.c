#include "plan/freebsd.h"

#include "base/parse.h"
#include "base/text.h"
#include "catalog/freebsd.h"
#include "machine/system.h"

size_t freebsd_pti_axis(const struct plan *plan)
{
    size_t axis = plan_boots(plan) ? NOT_FOUND : plan_find_axis(plan, "pti");

    return axis != NOT_FOUND && machine_is_freebsd() ? axis : NOT_FOUND;
}

char *freebsd_refusal(const struct plan *plan, const char *name)
{
    const struct freebsd_factor *factor = catalog_freebsd_factor(name);

    if (!factor)
        return xstrdup("it is Linux-only");
    if (factor->switches & SWITCH_TASK || system_plan_has_knob(&plan->system, name))
        return NULL;
    return xstrdup(plan->system.change_system
                       ? "this kernel has no sysctl for it"
                       : "on FreeBSD it is a sysctl, which needs --change-system");
}

bool freebsd_check_level(const char *name, const char *level, struct error *err)
{
    const struct freebsd_factor *factor = catalog_freebsd_factor(name);

    if (factor && text_index(factor->levels, level) >= 0)
        return true;
    if (factor && !catalog_level(catalog_factor(name), level))
        return parse_choice(factor->levels, level, err);
    return fail(err, ERROR_UNAVAILABLE, "%s is Linux-only", factor ? level : "it");
}

static const char *find_linux_only_option(const struct plan *plan)
{
    if (plan->guest.enabled)
        return "--guest";
    if (plan->system.kexec)
        return "--kexec";
    if (plan->system.tune)
        return "--tune";
    if (plan->drop_caches && plan->system.change_system)
        return "dropping the whole system's caches";
    if (plan->observe != OBSERVE_NOTHING)
        return plan->observe == OBSERVE_PROFILE ? "--profile" : "an estimate";
    return NULL;
}

bool freebsd_check_plan(const struct plan *plan, struct error *err)
{
    const char *option = find_linux_only_option(plan);
    SCOPED(strlist) reserved = {0};

    if (option)
        return machine_require_linux(option, err);
    catalog_reserved_names(&reserved);
    for (const struct axis *axis = plan->axes; axis && axis < plan->axes + plan->axis_count;
         axis++) {
        OWNED_MEMORY char *refusal =
            strlist_has(&reserved, axis->name) ? freebsd_refusal(plan, axis->name) : NULL;

        if (!refusal)
            continue;
        error_hint(err, "FreeBSD switches pti, and with --change-system ibrs, verw and ssbd");
        return fail(err, ERROR_UNAVAILABLE, "%s cannot be switched here: %s", axis->name, refusal);
    }
    return true;
}
