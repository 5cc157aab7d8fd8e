#include "plan/switches.h"

#include "base/parse.h"
#include "base/text.h"

bool switches_check_levels(const struct plan *plan, const struct axis *axis,
                           const struct factor *factor, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (const struct level *level = factor->levels; level->name; level++)
        if (!level->workload || (plan->workload && text_equal(level->workload, plan->workload)))
            strlist_add(&names, level->name);
    for (size_t i = 0; i < axis->values.count; i++)
        if (!(factor->takes_paths && *axis->values.items[i] == '/') &&
            !parse_choice(strlist_view(&names), axis->values.items[i], err))
            return false;
    return true;
}

char *switches_refusal(const char *name, bool guest)
{
    const struct factor *factor = catalog_factor(name);

    if (!factor)
        return xstrdup("this version of spectax has no switch for it");
    if (!(factor->switches & (guest ? SWITCH_GUEST : SWITCH_TASK)))
        return xstrdup("only a boot line reaches it, which needs --guest");
    return NULL;
}

bool switches_check(const struct plan *plan, struct error *err)
{
    SCOPED(strlist) reserved = {0};

    catalog_reserved_names(&reserved);
    for (size_t i = 0; i < plan->axis_count; i++) {
        const char *name = plan->axes[i].name;
        OWNED_MEMORY char *refusal =
            strlist_has(&reserved, name) ? switches_refusal(name, plan->guest.enabled) : NULL;

        if (!refusal)
            continue;
        error_hint(err, catalog_factor(name)
                            ? "add --guest to boot each level in a throw-away QEMU guest"
                            : "'spectax factors' lists what can be switched; --guest --vary "
                              "mitigations measures all mechanisms together");
        return fail(err, ERROR_UNAVAILABLE, "%s cannot be switched here: %s", name, refusal);
    }
    return true;
}
