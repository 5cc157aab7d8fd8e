#include "plan/switches.h"

#include "base/parse.h"
#include "base/text.h"
#include "catalog/boot_words.h"
#include "catalog/freebsd.h"
#include "catalog/mechanisms.h"
#include "machine/system.h"
#include "plan/each.h"
#include "plan/freebsd.h"

unsigned switches_allowed(const struct plan *plan)
{
    if (plan->guest.enabled)
        return SWITCH_GUEST;
    return SWITCH_TASK | (plan->system.reboot ? SWITCH_REBOOT : 0);
}

unsigned switches_of(const struct factor *factor)
{
    const struct freebsd_factor *on_freebsd = catalog_freebsd_factor(factor->name);

    if (!machine_is_freebsd())
        return factor->switches;
    return on_freebsd ? on_freebsd->switches : 0;
}

bool switches_may_boot(const struct plan *plan, const struct factor *factor)
{
    return switches_of(factor) & switches_allowed(plan) & SWITCH_BOOT &&
           !system_plan_has_knob(&plan->system, factor->name);
}

void switches_list_levels(const struct plan *plan, const struct factor *factor,
                          struct strlist *names)
{
    const struct freebsd_factor *on_freebsd = catalog_freebsd_factor(factor->name);

    if (on_freebsd && machine_is_freebsd()) {
        strlist_add_all(names, on_freebsd->levels);
        return;
    }
    for (const struct level *level = factor->levels; level->name; level++) {
        if (level->workload && !text_equal(level->workload, plan->workload ?: ""))
            continue;
        if (level->knob_only && !system_plan_has_knob(&plan->system, factor->name))
            continue;
        if (factor->proof != PROOF_PRCTL || !level->boot || switches_may_boot(plan, factor))
            strlist_add(names, level->name);
    }
    if (factor->proof != PROOF_ANY)
        return;

    SCOPED(strlist) vectors = {0};
    catalog_vector_names(ANY_VECTOR, &vectors);
    strlist_add(names, "nosmt");
    for (size_t i = 0; i < vectors.count; i++)
        strlist_format(names, "no_%s", vectors.items[i]);
}

static bool check_each_level(const char *value, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const char *name = catalog_mechanisms[i].name;

        if (each_off_words(name, ARCH_X86) || each_off_words(name, ARCH_ARM64))
            strlist_add(&names, name);
    }
    return parse_choice(strlist_view(&names), each_mechanism(value) ?: value, err);
}

static bool check_level(const struct plan *plan, const struct factor *factor, const char *value,
                        struct error *err)
{
    SCOPED(strlist) names = {0};

    if (machine_is_freebsd())
        return freebsd_check_level(factor->name, value, err);
    switches_list_levels(plan, factor, &names);
    if (strlist_has(&names, value) || factor->proof == PROOF_KERNEL ||
        (factor->takes_paths && *value == '/'))
        return true;
    if (factor->proof == PROOF_CMDLINE)
        return catalog_check_cmdline(value, err);
    if (factor->proof == PROOF_ANY)
        return catalog_parse_mitigations(value, &(struct mitigations_options){0}, err);
    if (factor->proof == PROOF_EACH)
        return check_each_level(value, err);

    const struct level *level = catalog_level(factor, value);
    if (level && level->knob_only)
        return fail(err, ERROR_UNAVAILABLE,
                    "only RHEL 7's debugfs knob reaches '%s', which needs --change-system", value);
    if (level && level->boot)
        return fail(err, ERROR_UNAVAILABLE,
                    "only a boot line reaches '%s', which needs --guest or --reboot", value);
    return parse_choice(strlist_view(&names), value, err);
}

bool switches_check_levels(const struct plan *plan, const struct axis *axis,
                           const struct factor *factor, struct error *err)
{
    if (factor->proof == PROOF_KERNEL && plan->guest.kernel)
        return fail(err, ERROR_USAGE, "--kernel names a kernel too: give only one of them");
    if (factor->proof == PROOF_EACH && !axis->is_factor)
        return fail(err, ERROR_USAGE, "it is a comparison: write --vary each");
    if (factor->proof == PROOF_EACH && plan_find_axis(plan, "mitigations") != NOT_FOUND)
        return fail(err, ERROR_USAGE, "it sets mitigations itself: give only one of them");
    for (size_t i = 0; i < axis->values.count; i++)
        if (!check_level(plan, factor, axis->values.items[i], err))
            return false;
    return true;
}

char *switches_refusal(const struct plan *plan, const char *name)
{
    const struct factor *factor = catalog_factor(name);
    const struct mechanism *mechanism = catalog_mechanism(name);

    if (machine_is_freebsd())
        return freebsd_refusal(plan, name);
    if (!factor && mechanism && mechanism->arch & ARCH_X86)
        return xstrdup("it has no switch of its own, and goes with retpoline or ibrs");
    if (!factor)
        return xstrdup("it belongs to another architecture; --vary cmdline takes any boot word");
    if (factor->switches & switches_allowed(plan) || system_plan_has_knob(&plan->system, name))
        return NULL;
    if (!(factor->switches & SWITCH_GUEST))
        return xstrdup("only the real machine's boot line reaches it, which needs --reboot");
    return xformat("it needs --guest or --reboot for a boot line%s",
                   factor->switches & SWITCH_KNOB ? ", or --change-system where it has a knob"
                                                  : "");
}

bool switches_check(const struct plan *plan, struct error *err)
{
    SCOPED(strlist) reserved = {0};

    if (machine_is_freebsd())
        return freebsd_check_plan(plan, err);
    catalog_reserved_names(&reserved);
    for (size_t i = 0; i < plan->axis_count; i++) {
        const char *name = plan->axes[i].name;
        const struct factor *factor = catalog_factor(name);
        OWNED_MEMORY char *refusal =
            strlist_has(&reserved, name) ? switches_refusal(plan, name) : NULL;

        if (!refusal)
            continue;
        error_hint(err, factor && factor->switches & SWITCH_GUEST
                            ? "add --guest to boot each level in a throw-away QEMU guest; 'spectax "
                              "factors' lists what can be switched here"
                            : "'spectax factors' lists what can be switched; --guest --vary "
                              "mitigations measures all mechanisms together");
        return fail(err, ERROR_UNAVAILABLE, "%s cannot be switched here: %s", name, refusal);
    }
    return true;
}
