#include "switch/choice.h"

#include "base/parse.h"
#include "base/text.h"
#include "catalog/factors.h"
#include "catalog/knob_switches.h"

/* From the gentlest to the most intrusive. */
static const struct switch_ops *const switches[] = {
    &task_switch, &procctl_switch, &preload_switch, &knob_switch, &boot_switch,
};

static const struct switch_ops *switch_by_proof(const struct factor *factor)
{
    return factor->proof == PROOF_PRCTL  ? &task_switch
           : factor->proof == PROOF_MAPS ? &preload_switch
                                         : &boot_switch;
}

/* FreeBSD's row for the factor; or on Linux, where the catalog says it all, NULL. */
static const struct freebsd_factor *freebsd_row(const struct factor *factor,
                                                const struct site *site)
{
    static const char *const no_levels[] = {NULL};
    static const struct freebsd_factor linux_only = {.levels = no_levels};

    return site->machine.os == OS_FREEBSD ? catalog_freebsd_factor(factor->name) ?: &linux_only
                                          : NULL;
}

/* Whether the switch can have anything to do with this level on this system. */
static bool applies(const struct switch_ops *ops, const struct factor *factor, const char *level,
                    const struct site *site)
{
    const struct freebsd_factor *row = freebsd_row(factor, site);

    if (!row)
        return ops == &knob_switch || ops == switch_by_proof(factor);
    return text_index(row->levels, level) >= 0 &&
           (ops == &knob_switch || ops == &boot_switch ||
            (ops == &procctl_switch && row->switches & SWITCH_TASK));
}

void switch_offer_all(const struct switch_ops *ops, const struct factor *factor,
                      const struct strlist *levels, const struct site *site,
                      struct refusal *refusal)
{
    refusal_clear(refusal);
    for (size_t i = 0; i < levels->count; i++) {
        SCOPED(refusal) one = {0};

        if (!applies(ops, factor, levels->items[i], site))
            switch_refuse(&one, REFUSAL_OTHER_SWITCH, "it is Linux-only");
        else
            ops->offer(factor, levels->items[i], site, &one);
        if (one.code <= refusal->code)
            continue;
        refusal->code = one.code;
        memory_replace(&refusal->reason, TAKE(one.reason));
    }
}

const struct switch_ops *switch_choose(const struct factor *factor, const struct strlist *levels,
                                       const struct site *site, struct refusal *refusal)
{
    const struct switch_ops *nearest = NULL;
    SCOPED(strlist) needs = {0};

    for (size_t i = 0; i < COUNT(switches); i++) {
        SCOPED(refusal) one = {0};

        switch_offer_all(switches[i], factor, levels, site, &one);
        if (!one.code) {
            refusal_clear(refusal);
            return switches[i];
        }
        if (one.code == REFUSAL_NEEDS_FLAG)
            strlist_add_once(&needs, one.reason);
        if (one.code == REFUSAL_UNREACHABLE && !nearest) {
            nearest = switches[i];
            switch_refuse(refusal, one.code, "%s", one.reason);
        }
    }
    if (nearest)
        return nearest;

    OWNED_MEMORY char *flags = strlist_join(&needs, ", or ");
    if (needs.count)
        switch_refuse(refusal, REFUSAL_NEEDS_FLAG, "switching needs %s", flags);
    else
        switch_refuse(refusal, REFUSAL_OTHER_SWITCH, "%s",
                      freebsd_row(factor, site) ? "it is Linux-only"
                                                : "these levels need different ways of switching, "
                                                  "which cannot be mixed in one factor");
    return NULL;
}

const struct switch_ops *switch_recorded(const struct factor *factor,
                                         const struct venue_kind *venue, bool is_knob)
{
    if (!factor)
        return &own_switch;
    if (is_knob)
        return &knob_switch;
    return !venue->boots_kernels && text_equal(factor->name, "pti") ? &procctl_switch
                                                                    : switch_by_proof(factor);
}

void switch_list_levels(const struct factor *factor, const struct site *site, const char *workload,
                        struct strlist *names)
{
    const struct freebsd_factor *on_freebsd = freebsd_row(factor, site);
    bool has_boot_line = factor->switches & site->venue->switches & SWITCH_BOOT;

    if (on_freebsd && on_freebsd->switches) {
        strlist_add_all(names, on_freebsd->levels);
        return;
    }
    for (const struct level *level = factor->levels; level->name; level++) {
        SCOPED(refusal) refusal = {0};

        if (level->workload && !text_equal(level->workload, workload ?: ""))
            continue;
        if (level->knob_only && !knob_switch.offer(factor, level->name, site, &refusal))
            continue;
        if (factor->proof != PROOF_PRCTL || !level->boot || has_boot_line)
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

bool switch_check_level(const struct factor *factor, const char *level, const struct site *site,
                        const char *workload, struct error *err)
{
    const struct level *row = catalog_level(factor, level);
    SCOPED(strlist) names = {0};

    switch_list_levels(factor, site, workload, &names);
    if (strlist_has(&names, level) || (row && !row->workload) || factor->proof == PROOF_KERNEL ||
        factor->proof == PROOF_GUEST_CPU || (factor->takes_paths && *level == '/'))
        return true;
    if (factor->proof == PROOF_CMDLINE)
        return catalog_check_cmdline(level, err);
    if (factor->proof == PROOF_ANY)
        return catalog_parse_mitigations(level, &(struct mitigations_options){0}, err);
    if (factor->proof != PROOF_EACH)
        return parse_choice(strlist_view(&names), level, err);
    strlist_clear(&names);
    each_list_mechanisms(&names);
    return parse_choice(strlist_view(&names), each_mechanism(level) ?: level, err);
}
