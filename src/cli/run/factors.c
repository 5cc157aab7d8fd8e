/* `spectax factors` asks each switch as a run would, so the two cannot disagree. */
#include <math.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "campaign/campaign.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/run/planning.h"
#include "plan/build.h"
#include "runner/explore.h"
#include "switch/choice.h"
#include "system/root.h"

/* JSON has them all. */
#define MOST_LEVELS_SHOWN 4

struct survey {
    struct plan *plan;
    struct site site;
    struct explorer *explorer; /* of a guest, or NULL */
    struct refusal *refusals;  /* for each factor of the catalog */
};

static void survey_clear(struct survey *survey)
{
    for (size_t i = 0; survey->refusals && i < catalog_factor_count(); i++)
        refusal_clear(&survey->refusals[i]);
    free(survey->refusals);
    explorer_free(survey->explorer);
    site_clear(&survey->site);
    plan_free(survey->plan);
}

/* The levels of a bare --vary. A factor that has none takes any text. */
static void list_usual_levels(const struct factor *factor, struct strlist *levels)
{
    strlist_add_all(levels, factor->usual
                                ?: catalog_level(factor, "on") ? LIST("off", "on")
                                                               : LIST("default"));
}

/* What a switch offers is tried where that changes nothing. False when the trial itself fails. */
static bool try_offer(struct survey *survey, const struct factor *factor,
                      const struct switch_ops *via, struct refusal *refusal, struct error *err)
{
    struct error cause = {0};

    if (via->scope == SCOPE_MACHINE) {
        if (!root_is_available())
            switch_refuse(refusal, REFUSAL_UNREACHABLE, "it needs root");
    } else if (via == &preload_switch ||
               (survey->explorer && !factor->usual && !catalog_level(factor, "on"))) {
        return true;
    } else if (survey->explorer) {
        OWNED_MEMORY char *reason = explorer_refusal(survey->explorer, factor, err);

        if (reason && *reason)
            switch_refuse(refusal, REFUSAL_UNREACHABLE, "%s", reason);
        return reason != NULL;
    } else if (via->scope == SCOPE_BOOT ||
               (survey->site.venue->restarts_host && factor->prctl_needs_word)) {
        if (!campaign_check_machine(survey->plan->system.kexec, &cause))
            switch_refuse(refusal, REFUSAL_UNREACHABLE, "%s", cause.message);
    } else if (!study_can_switch(factor->name, &survey->site, &cause)) {
        switch_refuse(refusal, REFUSAL_UNREACHABLE, "%s", cause.message);
        *err = cause;
        return cause.kind == ERROR_UNAVAILABLE;
    }
    return true;
}

static bool open_explorer(struct survey *survey, struct error *err)
{
    /* A built-in needs no shared folder, so its guest boots sooner. */
    if (plan_use_workload(survey->plan, "syscall", false, err) &&
        study_settle(survey->plan, &survey->site, NULL, false, err))
        survey->explorer = explorer_new(survey->plan, &survey->site, venue_for(survey->plan),
                                        &console_progress, err);
    return survey->explorer != NULL;
}

static bool survey_all(struct survey *survey, struct error *err)
{
    bool has_no_venue = survey->site.venue->is_isolated && !open_explorer(survey, err);

    if (has_no_venue && err->kind != ERROR_UNAVAILABLE)
        return false;
    survey->refusals = xcalloc(catalog_factor_count(), sizeof(*survey->refusals));
    for (size_t i = 0; i < catalog_factor_count(); i++) {
        const struct factor *factor = catalog_factor_at(i);
        struct refusal *refusal = &survey->refusals[i];
        SCOPED(strlist) levels = {0};

        if (has_no_venue) {
            switch_refuse(refusal, REFUSAL_UNREACHABLE, "%s", err->message);
            continue;
        }
        console_progress.update(factor->name, NAN, false);
        list_usual_levels(factor, &levels);

        const struct switch_ops *via = switch_choose(factor, &levels, &survey->site, refusal);
        if (via && !refusal->code && !try_offer(survey, factor, via, refusal, err))
            return false;
    }
    return true;
}

static json_t *survey_to_json(const struct survey *survey)
{
    json_t *factors = json_object();

    for (size_t i = 0; i < catalog_factor_count(); i++) {
        const struct factor *factor = catalog_factor_at(i);
        SCOPED(strlist) switches = {0};
        SCOPED(strlist) levels = {0};

        catalog_switch_names(switch_kinds_of(factor, &survey->site), &switches);
        switch_list_levels(factor, &survey->site, NULL, &levels);
        json_object_set_new(
            factors, factor->name,
            json_pack("{sb so so so ss}", "available", !survey->refusals[i].code, "switches",
                      json_text_list(&switches), "levels", json_text_list(&levels), "reason",
                      json_text(survey->refusals[i].reason ?: ""), "summary", factor->summary));
    }
    return json_pack("{so}", "factors", factors);
}

static void add_available(const struct survey *survey, const struct style *style,
                          struct buffer *out)
{
    SCOPED(table) table = {0};

    table_add_columns(&table, LIST("factor", "levels", "what it is"), COLUMN_LEFT);
    for (size_t i = 0; i < catalog_factor_count(); i++) {
        SCOPED(strlist) levels = {0};
        struct buffer shown = {0};

        if (survey->refusals[i].code)
            continue;
        switch_list_levels(catalog_factor_at(i), &survey->site, NULL, &levels);
        for (size_t at = 0; at < levels.count && at <= MOST_LEVELS_SHOWN; at++)
            buffer_format(&shown, "%s%s", at ? ", " : "",
                          at < MOST_LEVELS_SHOWN ? levels.items[at] : "...");
        table_add(&table, TONE_GOOD, catalog_factor_at(i)->name);
        table_adopt(&table, TONE_PLAIN, buffer_take(&shown));
        table_add(&table, TONE_PLAIN, catalog_factor_at(i)->summary);
    }
    layout_paragraph(out, style, TONE_STRONG, 0, "%s",
                     table_row_count(&table)
                         ? "You can switch these here, with 'spectax run --vary FACTOR':"
                         : "No factor can be switched here with these options.");
    if (table_row_count(&table))
        table_render(&table, style, out);
}

/* One paragraph for each reason, with the factors that it holds for. */
static void add_refused(const struct survey *survey, bool needs_flag, const struct style *style,
                        struct buffer *out)
{
    SCOPED(strlist) reasons = {0};

    for (const struct refusal *one = survey->refusals;
         one < survey->refusals + catalog_factor_count(); one++) {
        SCOPED(strlist) names = {0};

        if (!one->code || (one->code == REFUSAL_NEEDS_FLAG) != needs_flag ||
            !strlist_add_once(&reasons, one->reason))
            continue;
        for (size_t i = 0; i < catalog_factor_count(); i++)
            if (survey->refusals[i].code && text_equal(survey->refusals[i].reason, one->reason))
                strlist_add(&names, catalog_factor_at(i)->name);
        if (reasons.count == 1) {
            buffer_add_text(out, "\n");
            layout_paragraph(out, style, TONE_STRONG, 0, "%s",
                             needs_flag ? "These need another option:"
                                        : "These cannot be switched here:");
        }

        OWNED_MEMORY char *list = strlist_join(&names, ", ");
        layout_paragraph(out, style, TONE_PLAIN, 6, "  %s: %s.", list, one->reason);
    }
}

static void print_survey(const struct survey *survey)
{
    struct style style = console_style();
    SCOPED(buffer) text = {0};

    add_available(survey, &style, &text);
    add_refused(survey, true, &style, &text);
    add_refused(survey, false, &style, &text);
    buffer_add_text(&text, "\n");
    layout_paragraph(&text, &style, TONE_PLAIN, 0,
                     "You can also vary a name of your own: --vary n=1,9 -- gzip -c -{n} FILE");
    console_print(&text);
}

static int command_factors(struct request *request)
{
    SCOPED(survey) survey = {.plan = plan_new()};
    struct plan *plan = survey.plan;
    struct error err = {0};

    if (!request_apply(request, &guest_plan_options, &plan->guest, &err) ||
        !request_apply(request, &system_plan_options, &plan->system, &err) ||
        !system_plan_check(&plan->system, &plan->guest, &err))
        return console_fail(&err);
    site_open(&survey.site);
    plan_fill_site(plan, &survey.site);
    interrupt_install();
    if (!survey_all(&survey, &err))
        return console_fail(&err);
    if (console_is_json())
        console_print_json(survey_to_json(&survey));
    else
        print_survey(&survey);
    return EXIT_DONE;
}

const struct command factors_command = {
    .name = "factors",
    .operands = "",
    .options = OPTION_TABLES(&guest_plan_options, &system_plan_options),
    .run = command_factors,
    .summary = "list what can be switched here, and what the rest needs",
    .examples = LIST("spectax factors", "spectax factors --guest --guest-cpu EPYC"),
};
