#include "runner/explore.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "plan/build.h"
#include "runner/proof.h"
#include "switch/switch.h"
#include "system/kernel_log.h"

/* The state of one trial boot. */
struct trial_boot {
    struct trial_boot *earlier;
    char *words;
    bool siblings;
    struct machine machine;
    struct outcome prctls[2]; /* after asking every control for off, and for on */
};

struct explorer {
    const struct plan *plan;
    const struct site *site;
    const struct venue_ops *ops;
    const struct progress *progress;
    struct venue *venue;
    struct trial_boot *latest;
};

struct explorer *explorer_new(const struct plan *plan, const struct site *site,
                              const struct venue_ops *ops, const struct progress *progress,
                              struct error *err)
{
    struct venue *venue = ops->open(plan, progress, err);
    struct explorer *explorer = venue ? xcalloc(1, sizeof(*explorer)) : NULL;

    if (explorer)
        *explorer = (struct explorer){plan, site, ops, progress, venue, NULL};
    return explorer;
}

void explorer_free(struct explorer *explorer)
{
    if (!explorer)
        return;
    explorer->ops->close(explorer->venue);
    for (struct trial_boot *one; (one = explorer->latest);) {
        explorer->latest = one->earlier;
        free(one->words);
        machine_clear(&one->machine);
        outcome_clear(&one->prctls[0]);
        outcome_clear(&one->prctls[1]);
        free(one);
    }
    free(explorer);
}

static bool ask_prctls(struct explorer *explorer, const char *level, struct outcome *outcome,
                       struct error *err)
{
    struct job job = {.how.kind = JOB_PROBE};

    const struct factor *one;
    for (size_t i = 0; (one = catalog_factor_at(i)); i++)
        if (one->prctl_word)
            job.how.speculation[one->control] = catalog_prctl_request(catalog_level(one, level));
    return explorer->ops->run(explorer->venue, &job, 1, outcome, err);
}

static const struct trial_boot *boot_and_inspect(struct explorer *explorer, const struct boot *boot,
                                                 struct error *err)
{
    const struct venue_ops *ops = explorer->ops;
    SCOPED(snapshot) snapshot = {0};

    /* On arm64 most words are none, and the first boot says which architecture this is. */
    const char *words =
        boot_words_on(boot, explorer->latest ? catalog_arch(explorer->latest->machine.arch) : 0);
    for (const struct trial_boot *one = explorer->latest; one; one = one->earlier)
        if (text_equal(one->words, words) && one->siblings == boot->siblings)
            return one;

    struct trial_boot *trial_boot = xcalloc(1, sizeof(*trial_boot));
    OWNED_MEMORY char *doing = xformat("booting %s", words);
    trial_boot->earlier = explorer->latest;
    explorer->latest = trial_boot;
    trial_boot->words = xstrdup(words);
    trial_boot->siblings = boot->siblings;
    explorer->progress->update(doing, NAN, false);

    bool seen = (!ops->boot || ops->boot(explorer->venue, boot, err)) &&
                ops->enter(explorer->venue, &snapshot, err) &&
                ask_prctls(explorer, "off", &trial_boot->prctls[0], err) &&
                ask_prctls(explorer, "on", &trial_boot->prctls[1], err);
    ops->leave(explorer->venue);
    kernel_log_describe(&snapshot, &trial_boot->machine);
    if (!seen && *words)
        error_prefix(err, "booting with %s", words);
    return seen ? trial_boot : NULL;
}

/* Why the boot does not show the cell's level, or NULL if it does. */
static char *find_refusal(const struct explorer *explorer, const struct trial_boot *trial_boot,
                          const struct plan *plan, size_t cell)
{
    struct readback seen = {
        .stage = STAGE_BOOT,
        .site = explorer->site,
        .machine = &trial_boot->machine,
        .outcome = &trial_boot->prctls[plan_level(plan, cell, 0)->protects],
    };
    SCOPED(evidence) evidence = {0};

    if (proof_find_unreached(plan, cell, seen, &evidence) == NOT_FOUND)
        return NULL;
    return proof_describe_refusal(plan, cell, 0, evidence.refusal);
}

/* A level that the kernel has by default needs no boot of its own. */
static char *try_levels(struct explorer *explorer, const struct plan *plan, struct error *err)
{
    const struct factor *factor = catalog_factor(plan->axes[0].name);
    char no_words[] = "";
    struct boot plain = {.words = no_words, .arm64_words = no_words};
    const struct trial_boot *usual = boot_and_inspect(explorer, &plain, err);
    SCOPED(boots) boots = {0};

    if (!usual)
        return NULL;

    char *by_cpu = plan->axes[0].via == &boot_switch
                       ? boot_refusal_by_machine(factor, factor->levels, &usual->machine)
                       : NULL;
    if (by_cpu)
        return by_cpu;
    boots_list(plan, &boots);
    for (struct boot *boot = boots.items; boot < boots.items + boots.count; boot++) {
        /* Its cells are of another plan than the venue's. */
        struct boot without_cells = *boot;

        without_cells.group.count = 0;
        for (const size_t *cell = boot->group.cells; cell < boot->group.cells + boot->group.count;
             cell++) {
            OWNED_MEMORY char *by_default = find_refusal(explorer, usual, plan, *cell);

            if (!boot->siblings && !by_default)
                continue;

            const struct trial_boot *own = boot_and_inspect(explorer, &without_cells, err);
            if (!own)
                return NULL;

            char *refusal = find_refusal(explorer, own, plan, *cell);
            if (refusal)
                return refusal;
        }
    }
    return xstrdup("");
}

char *explorer_refusal(struct explorer *explorer, const struct factor *factor, struct error *err)
{
    OWNED(plan) *plan = plan_new();

    plan->guest.enabled = explorer->plan->guest.enabled;
    plan->guest.accel = explorer->plan->guest.accel;
    strlist_add(&plan->command, "true");
    if (!plan_add_axis(plan, factor->name, true, err) ||
        !plan_complete(plan, explorer->site, NULL, err))
        return NULL;

    OWNED_MEMORY char *refusal = try_levels(explorer, plan, err);
    if (!refusal || !*refusal || !factor->levels->boot_if_stibp_always_on)
        return TAKE(refusal);
    plan->stibp_always_on = true;

    OWNED_MEMORY char *second = try_levels(explorer, plan, err);
    return second && *second ? TAKE(refusal) : TAKE(second);
}
