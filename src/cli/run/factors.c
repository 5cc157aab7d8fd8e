/* `spectax factors` tries each switch as a run would, so the two cannot disagree. */
#include <math.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "cli/console.h"
#include "cli/run/commands.h"
#include "cli/run/study.h"
#include "knob/reach.h"
#include "knob/request.h"
#include "plan/build.h"
#include "plan/switches.h"
#include "runner/explore.h"
#include "venue/reboot/campaign.h"

/* JSON has them all. */
#define MOST_ITEMS_SHOWN 5

static json_t *describe(const struct plan *plan, const struct factor *factor, const char *reason)
{
    SCOPED(strlist) switches = {0};
    SCOPED(strlist) levels = {0};

    catalog_switch_names(switches_of(factor), &switches);
    switches_list_levels(plan, factor, &levels);
    return json_pack("{sb so so so ss}", "available", !*reason, "switches",
                     json_text_list(&switches), "levels", json_text_list(&levels), "reason",
                     json_text(reason), "summary", factor->summary);
}

/* What the real machine's switches allow is read from it. Nothing is tried there. */
static char *find_system_reason(const struct factor *factor, const struct plan *plan)
{
    bool may_turn = plan->system.change_system && switches_of(factor) & SWITCH_KNOB;
    OWNED_MEMORY char *no_knob = may_turn ? knob_refusal(factor->name) : NULL;
    struct error cause = {0};

    if (may_turn && !no_knob)
        return xstrdup(reach_is_privileged() ? "" : "its knob needs root");
    if (!switches_may_boot(plan, factor))
        return TAKE(no_knob);
    if (!campaign_check_machine(plan->system.kexec, &cause))
        return xstrdup(cause.message);

    SCOPED(machine) machine = {0};
    machine_describe_this(&machine);
    return explore_refusal_by_cpu(factor, &machine) ?: xstrdup("");
}

/* "" when the factor is available; NULL when that could not be found out. */
static char *find_reason(const struct factor *factor, const struct plan *plan,
                         struct explorer *explorer, struct error *err)
{
    char *refusal = switches_refusal(plan, factor->name);
    struct error cause = {0};

    if (!explorer && !(switches_of(factor) & SWITCH_TASK)) {
        char *reason = find_system_reason(factor, plan);

        if (reason)
            memory_replace(&refusal, reason);
        return refusal;
    }
    if (refusal)
        return refusal;
    if (factor->proof == PROOF_KERNEL || factor->proof == PROOF_CMDLINE)
        return xstrdup("");
    /* An allocator is the same file in a guest as here. */
    if (explorer && factor->proof != PROOF_MAPS)
        return explorer_refusal(explorer, factor, err);
    console_observer.progress(factor->name, NAN, false);
    if (study_can_switch(factor->name, &(struct guest_plan){0}, &cause))
        return xstrdup("");
    if (cause.kind != ERROR_UNAVAILABLE) {
        *err = cause;
        return NULL;
    }

    char *by_system = explorer ? NULL : find_system_reason(factor, plan);
    if (by_system && !*by_system &&
        (plan->system.change_system || factor->prctl_needs_word ||
         !(factor->switches & SWITCH_TASK)))
        return by_system;
    free(by_system);
    return xstrdup(cause.message);
}

static struct explorer *explore_guest(struct plan *plan, struct error *err)
{
    /* A built-in needs no share, so its guest boots sooner. */
    return plan_use_workload(plan, "syscall", false, err) && study_settle(plan, NULL, false, err)
               ? explorer_new(plan, &guest_venue, &console_observer, err)
               : NULL;
}

static json_t *describe_all(struct plan *plan, struct error *err)
{
    OWNED_JSON json_t *factors = json_object();
    OWNED(explorer) *explorer = plan->guest.enabled ? explore_guest(plan, err) : NULL;
    bool has_no_guest = plan->guest.enabled && !explorer;

    if (has_no_guest && err->kind != ERROR_UNAVAILABLE)
        return NULL;
    for (size_t i = 0; i < catalog_factor_count; i++) {
        const struct factor *factor = &catalog_factors[i];
        OWNED_MEMORY char *reason =
            has_no_guest ? xstrdup(err->message) : find_reason(factor, plan, explorer, err);

        if (!reason)
            return NULL;
        json_object_set_new(factors, factor->name, describe(plan, factor, reason));
    }
    return TAKE(factors);
}

static char *join(const json_t *factor, const char *key)
{
    SCOPED(strlist) items = {0};

    json_to_bytes_list(json_object_get(factor, key), &items);

    SCOPED(strlist) shown = {0};
    for (size_t i = 0; i < items.count && i <= MOST_ITEMS_SHOWN; i++)
        strlist_add(&shown, i < MOST_ITEMS_SHOWN ? items.items[i] : "...");
    return strlist_join(&shown, ",");
}

static void print_table(json_t *factors)
{
    struct style style = console_style();
    SCOPED(table) table = {0};
    SCOPED(buffer) text = {0};
    const char *name;
    json_t *factor;

    table_add_column(&table, "factor", COLUMN_LEFT);
    table_add_column(&table, "levels", COLUMN_LEFT);
    table_add_column(&table, "switches", COLUMN_LEFT);
    table_add_column(&table, "available", COLUMN_LEFT);
    json_object_foreach (factors, name, factor) {
        const char *reason = json_text_at(factor, "reason", "");

        table_add(&table, TONE_PLAIN, name);
        table_adopt(&table, TONE_PLAIN, join(factor, "levels"));
        table_adopt(&table, TONE_PLAIN, join(factor, "switches"));
        table_adopt(&table, *reason ? TONE_PLAIN : TONE_GOOD,
                    *reason ? xformat("no: %s", reason)
                            : xformat("yes: %s", json_text_at(factor, "summary", "")));
    }
    table_render(&table, &style, &text);
    buffer_add_text(&text, "\n");
    layout_paragraph(&text, &style, TONE_PLAIN, 0,
                     "A name of your own is a factor too: --vary n=1,9 -- gzip -c -{n} FILE");
    console_print(&text);
}

static int command_factors(struct request *request)
{
    OWNED(plan) *plan = plan_new();
    struct error err = {0};

    if (!request_apply(request, &guest_plan_options, &plan->guest, &err) ||
        !request_apply(request, &system_plan_options, &plan->system, &err) ||
        !guest_plan_check(&plan->guest, &err) ||
        !system_plan_check(&plan->system, plan->guest.enabled, &err))
        return console_fail(&err);
    interrupt_install();
    OWNED_JSON json_t *factors = describe_all(plan, &err);
    if (!factors)
        return console_fail(&err);
    if (console_is_json())
        console_print_json(json_pack("{si sO}", "format", JSON_OUTPUT_FORMAT, "factors", factors));
    else
        print_table(factors);
    return EXIT_DONE;
}

const struct command factors_command = {
    .name = "factors",
    .operands = "",
    .options = OPTION_TABLES(&guest_plan_options, &system_plan_options),
    .run = command_factors,
    .summary = "what can be switched here, and if not, why",
    .examples = LIST("spectax factors", "spectax factors --guest --guest-cpu EPYC"),
};
