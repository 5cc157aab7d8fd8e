#include "plan/levels.h"

#include "base/text.h"
#include "machine/exposure.h"
#include "switch/choice.h"

const char *levels_refusal_of_name(const char *name)
{
    const struct mechanism *mechanism = catalog_factor(name) ? NULL : catalog_mechanism(name);

    if (!mechanism)
        return NULL;
    return mechanism->arch & ARCH_X86
               ? "it has no setting of its own; the kernel turns it on together with retpoline or "
                 "ibrs"
               : "it belongs to another architecture; --vary cmdline takes any boot parameter";
}

static bool refuse_axis(const struct axis *axis, const char *reason, const struct site *site,
                        struct error *err)
{
    const struct factor *factor = catalog_factor(axis->name);

    if (factor && switch_kinds_of(factor, site) & SWITCH_GUEST && !site->venue->is_isolated)
        error_hint(
            err,
            "add --guest to boot each level in a temporary QEMU virtual machine (it "
            "needs KVM to measure this CPU); 'spectax factors' lists what can be switched here");
    else
        error_hint(err, "'spectax factors' lists what can be switched here");
    error_set(err, ERROR_UNAVAILABLE, "%s cannot be switched here: %s", axis->name, reason);
    err->code = ERROR_CODE_REFUSED;
    return false;
}

static bool choose(struct axis *axis, const struct site *site, struct error *err)
{
    const struct factor *factor = catalog_factor(axis->name);
    const char *not_a_factor = levels_refusal_of_name(axis->name);
    SCOPED(refusal) refusal = {0};

    if (not_a_factor)
        return refuse_axis(axis, not_a_factor, site, err);
    if (!factor)
        axis->via = &own_switch;
    else if (axis->via)
        switch_offer_all(axis->via, factor, &axis->values, site, &refusal);
    else
        axis->via = switch_choose(factor, &axis->values, site, &refusal);
    return refusal.code <= REFUSAL_UNREACHABLE || refuse_axis(axis, refusal.reason, site, err);
}

bool levels_choose_switches(struct plan *plan, const struct site *site, struct error *err)
{
    for (size_t i = 0; i < plan->axis_count; i++) {
        if (!choose(&plan->axes[i], site, err))
            return false;
        if (plan->axes[i].via->scope == SCOPE_MACHINE)
            strlist_add_once(&plan->system.knob_factors, plan->axes[i].name);
    }
    return true;
}

struct factor levels_factor(const struct plan *plan, size_t axis)
{
    const struct factor *factor = catalog_factor(plan->axes[axis].name);

    return factor ? *factor : (struct factor){.name = plan->axes[axis].name};
}

void levels_settings(const struct plan *plan, size_t cell, struct settings *settings)
{
    settings->stibp_always_on = plan->stibp_always_on;
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        struct factor factor = levels_factor(plan, axis);

        plan->axes[axis].via->ask(&factor, plan_value(plan, cell, axis), settings);
    }
}

/* Whether the cell runs with sibling threads online, as far as the plan can tell. */
static bool has_smt(const struct plan *plan, size_t cell, const struct site *site)
{
    size_t axis = plan_find_axis(plan, "smt");
    SCOPED(settings) settings = {0};

    if (axis != NOT_FOUND)
        return !plan_level(plan, cell, axis)->protects;
    levels_settings(plan, cell, &settings);

    OWNED_MEMORY char *words = settings_boot_words(&settings, ARCH_X86);
    if (site->venue->is_isolated)
        return settings.needs_siblings && !text_has_word(words, "nosmt");
    if (!site->venue->boots_kernels)
        return site->machine.smt;

    OWNED_MEMORY char *line = exposure_apply_words(site->machine.boot_params, words);
    SCOPED(machine) booted = {0};
    exposure_predict(&site->machine, line, &booted);
    return booted.smt;
}

size_t levels_find_refused(const struct plan *plan, size_t cell, const struct site *site,
                           struct refusal *refusal)
{
    /* A shallow copy: the site as the cell's other levels leave it. */
    struct site there = *site;
    char unknown[] = "";

    for (size_t axis = 0; axis < plan->axis_count; axis++)
        if (levels_factor(plan, axis).fatal_with_smt)
            there.machine.smt = has_smt(plan, cell, site);
    if (plan_find_axis(plan, "kernel") != NOT_FOUND) {
        there.machine.kernel = unknown;
        there.machine.vulnerability_count = 0;
    }
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        struct factor factor = levels_factor(plan, axis);

        if (!plan->axes[axis].via->offer(&factor, plan_value(plan, cell, axis), &there, refusal))
            return axis;
    }
    return NOT_FOUND;
}

size_t levels_find_scope(const struct plan *plan, enum scope scope)
{
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        if (plan->axes[axis].via->scope == scope)
            return axis;
    return NOT_FOUND;
}
