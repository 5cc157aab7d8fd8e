#include "plan/each.h"

#include "base/text.h"
#include "catalog/mechanisms.h"
#include "plan/cells.h"
#include "plan/switches.h"

#define PREFIX "no-"

const char *each_mechanism(const char *level)
{
    return text_after(level, PREFIX);
}

const char *each_off_words(const char *mechanism, unsigned arch)
{
    const struct factor *factor =
        mechanism && catalog_mechanism(mechanism) ? catalog_factor(mechanism) : NULL;
    const struct level *off = factor ? catalog_level(factor, "off") : NULL;

    if (!off)
        return NULL;
    return arch == ARCH_ARM64 ? off->boot_arm64 : factor->off_alone ?: off->boot;
}

size_t each_sibling(const struct plan *plan, size_t cell, const char *level)
{
    size_t axis = plan_find_axis(plan, "each");
    size_t indices[PLAN_MOST_AXES];

    if (axis == NOT_FOUND)
        return NOT_FOUND;
    memcpy(indices, plan_cell(plan, cell), plan->axis_count * sizeof(size_t));
    indices[axis] = strlist_find(&plan->axes[axis].values, level);
    return plan_find_cell(plan, indices);
}

void each_spell_levels(struct axis *axis)
{
    SCOPED(strlist) named = axis->values;

    axis->values = (struct strlist){0};
    strlist_add_all(&axis->values, LIST(EACH_ALL_OFF, EACH_ALL_ON));
    for (size_t i = 0; i < named.count; i++)
        if (text_index(LIST(EACH_ALL_OFF, EACH_ALL_ON), named.items[i]) < 0)
            strlist_format(&axis->values, PREFIX "%s",
                           each_mechanism(named.items[i]) ?: named.items[i]);
}

bool each_is_open(const struct plan *plan)
{
    size_t axis = plan_find_axis(plan, "each");

    return axis != NOT_FOUND && plan->axes[axis].values.count == 2;
}

bool each_settle(struct plan *plan, const struct strlist *running, struct error *err)
{
    struct axis *axis = &plan->axes[plan_find_axis(plan, "each")];

    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const char *name = catalog_mechanisms[i].name;

        if (strlist_has(running, name) && plan_find_axis(plan, name) == NOT_FOUND &&
            (each_off_words(name, ARCH_X86) || each_off_words(name, ARCH_ARM64)) &&
            switches_may_boot(plan, catalog_factor(name)))
            strlist_format(&axis->values, PREFIX "%s", name);
    }
    if (!each_is_open(plan))
        return cells_list(plan, err);
    error_hint(err, "'spectax factors' lists what can be forced on");
    return fail(err, ERROR_UNAVAILABLE,
                "each has nothing to rank: no mechanism that has a switch runs here by default");
}
