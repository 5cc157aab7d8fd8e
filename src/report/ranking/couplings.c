/* One boot parameter can move several mechanisms, and the cost is then that of them all. */
#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "report/ranking/ranking.h"

static void warn(struct warnings *warnings, const char *action, const struct strlist *moved)
{
    OWNED_MEMORY char *names = strlist_join(moved, ", ");

    if (moved->count)
        warnings_add(warnings, "coupled-switch",
                     "%s switches %s: the cost shown is their combined cost", action, names);
}

/* A level such as ibrs=retpoline is defined by the mechanism that it runs. */
static bool is_meant(const struct plan *plan, const struct comparison *effect, const char *name)
{
    for (size_t i = 0; i < 2; i++) {
        const struct level *level = plan_level(plan, effect->terms[i].cell, effect->axes[0]);

        if (level && text_equal(level->runs ?: "", name))
            return true;
    }
    return false;
}

/* A CPU model costs nothing in itself: what matters is what the kernel turns on for it. */
static void explain_cpu_model(const struct report *report, const struct comparison *effect,
                              struct warnings *warnings)
{
    SCOPED(buffer) text = {0};

    for (size_t i = 0; i < 2; i++) {
        size_t cell = effect->terms[i].cell;
        SCOPED(strlist) own = {0};

        ranks_add_only_in(report->result, cell, effect->terms[!i].cell, "", &own);

        OWNED_MEMORY char *names = strlist_join_and(&own);
        if (own.count)
            buffer_format(&text, "%sonly guest-cpu=%s runs %s", text.length ? "; " : "",
                          plan_value(report->plan, cell, effect->axes[0]), names);
    }
    if (text.length)
        warnings_add(warnings, "coupled-switch",
                     "%s. The cost shown is that of these mitigations and of the models' other "
                     "features together",
                     buffer_text(&text));
}

static void warn_of_effect(const struct report *report, const struct comparison *effect,
                           struct warnings *warnings)
{
    const struct factor *factor = catalog_factor(report->plan->axes[effect->axes[0]].name);
    SCOPED(strlist) differing = {0};
    SCOPED(strlist) moved = {0};

    if (!factor || factor->is_group)
        return;
    if (text_equal(factor->name, "guest-cpu")) {
        explain_cpu_model(report, effect, warnings);
        return;
    }
    for (size_t i = 0; i + 1 < effect->term_count; i += 2) {
        size_t cell = effect->terms[i].cell;
        size_t base = effect->terms[i + 1].cell;

        ranks_add_only_in(report->result, cell, base, factor->name, &differing);
        ranks_add_only_in(report->result, base, cell, factor->name, &differing);
    }
    for (size_t i = 0; i < differing.count; i++)
        if (!is_meant(report->plan, effect, differing.items[i]))
            strlist_add(&moved, differing.items[i]);

    bool is_mechanism =
        catalog_mechanism(factor->name) || text_equal(factor->name, catalog_smt.name);
    OWNED_MEMORY char *action =
        is_mechanism ? xformat("switching %s also", factor->name)
                     : xformat("%s=%s", factor->name,
                               plan_value(report->plan, effect->terms[0].cell, effect->axes[0]));
    /* Where the factor is no mechanism itself, one that moves is what was asked for. */
    if (moved.count > (text_equal(factor->name, "cmdline") || catalog_vulnerability(factor->name)))
        warn(warnings, action, &moved);
}

/* The kernel has one return thunk, and Safe RET's takes the place of unret's. */
static void warn_of_replaced_thunk(const struct result *result, struct warnings *warnings)
{
    bool seen[2] = {false, false};

    for (size_t cell = 0; cell < result->plan->cell_count; cell++) {
        SCOPED(strlist) running = {0};

        json_to_bytes_list(json_object_get(result->cells[cell].evidence, "mechanisms"), &running);
        seen[strlist_has(&running, "unret")] |= strlist_has(&running, "safe-ret");
    }
    if (seen[false] && seen[true])
        warnings_add(warnings, "thunk-replaced", CATALOG_UNRET_REPLACED);
}

void ranking_warn_of_couplings(const struct report *report, struct warnings *warnings)
{
    warn_of_replaced_thunk(report->result, warnings);
    for (size_t i = 0; i < report->comparisons.count && report->result->blocks; i++)
        if (report->comparisons.items[i].kind == COMPARE_EFFECT)
            warn_of_effect(report, &report->comparisons.items[i], warnings);
    for (size_t i = 0; i < report->ranking_count; i++) {
        for (size_t place = 0; place < report->rankings[i].count; place++) {
            const struct rank *rank = &report->rankings[i].ranks[place];
            OWNED_MEMORY char *action = xformat("switching %s also", rank->mechanism);
            SCOPED(strlist) moved = {0};

            strlist_add_all(&moved, strlist_view(&rank->takes_along));
            strlist_add_all(&moved, strlist_view(&rank->brings_in));
            warn(warnings, action, &moved);
        }
    }
}
