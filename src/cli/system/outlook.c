#include "cli/system/outlook.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "catalog/mechanisms.h"
#include "cli/console.h"
#include "plan/boots.h"
#include "plan/each.h"
#include "plan/switches.h"
#include "runner/places.h"
#include "venue/reboot/installed.h"
#include "venue/reboot/loader.h"
#include "venue/reboot/unit.h"

/* Shutting down, and the least wait for idleness. */
#define BESIDES_BOOTING_S 10
#define UNKNOWN_BOOT_S 120

static size_t count_reboots(const struct plan *plan)
{
    SCOPED(boots) boots = {0};

    boots_list(plan, &boots);
    return boots.count * plan->rule.runs + 1;
}

static double seconds_a_reboot(const struct plan *plan)
{
    double boot_s = unit_boot_seconds(!plan->system.kexec);

    return (boot_s > 0 ? boot_s : UNKNOWN_BOOT_S) + BESIDES_BOOTING_S;
}

static char *list_served(const struct mechanism *mechanism)
{
    SCOPED(strlist) names = {0};

    strlist_add_all(&names, mechanism->serves);
    return strlist_join(&names, ", ");
}

/* What a level leaves open, or NULL. */
static char *exposure_of(const struct factor *factor, const char *value)
{
    const struct level *level = catalog_level(factor, value);
    const char *name = factor->proof == PROOF_EACH ? each_mechanism(value) : factor->name;
    const struct mechanism *mechanism = factor->proof == PROOF_SMT ? &catalog_smt
                                        : name                     ? catalog_mechanism(name)
                                                                   : NULL;

    if (factor->proof == PROOF_KERNEL)
        return xstrdup("whatever that kernel has no fix for");
    if (factor->proof == PROOF_CMDLINE)
        return level ? NULL : xstrdup("whatever these words turn off");
    /* Levels that only a knob has are not in the factor's table. */
    if (level ? level->protects : text_index(LIST("software", "1"), value) >= 0)
        return NULL;
    if (mechanism)
        return list_served(mechanism);
    if (factor->proof == PROOF_VULNERABILITY)
        return xstrdup(factor->name);
    if (level)
        return xstrdup("every vulnerability that this CPU has");
    return strstr(value, "no_") ? xstrdup("the attack vectors that it names") : NULL;
}

static void list_exposures(const struct plan *plan, struct strlist *lines)
{
    for (const struct axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        const struct factor *factor = catalog_factor(axis->name);

        if (!factor || !(system_plan_has_knob(&plan->system, axis->name) ||
                         (switches_may_boot(plan, factor) && factor->proof != PROOF_PRCTL)))
            continue;
        for (size_t i = 0; i < axis->values.count; i++) {
            OWNED_MEMORY char *exposure = exposure_of(factor, axis->values.items[i]);

            if (exposure)
                strlist_format(lines, "%s=%s: %s", axis->name, axis->values.items[i], exposure);
        }
    }
}

void outlook_show(const struct plan *plan)
{
    if (!plan->system.reboot)
        return;

    size_t reboots = count_reboots(plan);
    double each_s = seconds_a_reboot(plan);
    OWNED_MEMORY char *each = units_duration(each_s);
    OWNED_MEMORY char *total = units_duration(each_s * (double)reboots);
    SCOPED(strlist) exposures = {0};
    console_note(
        "this machine will reboot %zu times through %s, the last time into its usual boot, "
        "and everything on it stops each time",
        reboots, loader_for(plan->system.kexec)->name);
    console_note("that takes about %s at %s a reboot, plus the samples' own time", total, each);
    list_exposures(plan, &exposures);
    for (size_t i = 0; i < exposures.count; i++) {
        OWNED_MEMORY char *line = text_printable(exposures.items[i]);

        console_note("exposed meanwhile, where the CPU is affected, under %s", line);
    }
    if (!exposures.count)
        console_note("no level turns a mitigation off for the whole machine");
    if (plan->folder && places_is_lost_at_boot(plan->folder))
        console_warn("the current folder may not outlast a reboot, and every sample runs in it");
    OWNED_MEMORY char *newer = installed_newer();
    if (newer)
        console_note("the kernel %s is installed and newer than this one: if it is the default, a "
                     "plain reboot leads there, as after a panic or at the campaign's end",
                     newer);
    if (!isnan(plan->fail_above))
        console_warn("this command ends before the first sample, so its exit status cannot follow "
                     "--fail-above");
    if (plan->setup.count && !plan->recipe)
        console_warn("what --setup leaves running ends with the first reboot; --service starts a "
                     "server in every boot");
}

json_t *outlook_to_json(const struct plan *plan)
{
    size_t reboots = count_reboots(plan);
    SCOPED(strlist) exposures = {0};

    list_exposures(plan, &exposures);
    return json_pack("{ss so sf so}", "loader", loader_for(plan->system.kexec)->name, "reboots",
                     json_count(reboots), "seconds", seconds_a_reboot(plan) * (double)reboots,
                     "exposed", json_text_list(&exposures));
}
