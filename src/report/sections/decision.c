/* The decision table: what turning each mitigation off gains, what it risks, and how to do it. */
#include <math.h>

#include "base/text.h"
#include "render/figures.h"
#include "report/decision.h"
#include "report/sections/sections.h"
#include "report/turning_off.h"

static const char *gain_title(const struct metric *metric)
{
    if (metric->better == BETTER_HIGHER)
        return "throughput gained";
    return text_equal(metric->unit, "s") ? "time saved" : "saved";
}

static void fill_machines(struct table *table, struct interval machines)
{
    bool is_known = isfinite(machines.value);
    char *range =
        is_known && isfinite(machines.high)
            ? xformat("%.1f to %.1f", floor(10 * machines.low) / 10, ceil(10 * machines.high) / 10)
            : NULL;

    table_adopt_heat(table, TONE_PLAIN, is_known ? xformat("%.1f", machines.value) : xstrdup(""),
                     range, 0);
}

static void fill_subject(struct table *table, const struct report *report,
                         const struct decision *one)
{
    bool doubted = !one->verified && !result_is_imported(report->result);

    columns_fill_axes(table, report->plan, plan_param_count(report->plan), one->on);
    table_adopt(table, TONE_PLAIN,
                xformat("%s%s%s%s", one->name, one->level ? "=" : "", one->level ?: "",
                        doubted ? " (not verified)" : ""));
    table_adopt(table, TONE_FAINT, decision_context(report, one));
}

static void fill_change(struct table *table, const struct report *report,
                        const struct decision *one, struct interval change, enum tone tone)
{
    bool has_failed = report->failing[one->on] || report->failing[one->off];

    table_adopt_heat(table, report->has_intervals && !isnan(change.value) ? tone : TONE_PLAIN,
                     has_failed            ? xstrdup("requests failed")
                     : isnan(change.value) ? xstrdup("unclear")
                                           : figures_percent(change.value, false),
                     isnan(change.low) ? NULL : figures_percent_range(change, false), 0);
}

static void fill_cheaper(struct table *table, const struct report *report,
                         const struct decision *one)
{
    if (one->cheaper.cell == NOT_FOUND) {
        table_add(table, TONE_PLAIN, "");
        table_add(table, TONE_PLAIN, "");
        return;
    }

    OWNED_MEMORY char *gain = figures_percent(one->cheaper.gain.value, false);
    table_adopt_heat(
        table, TONE_PLAIN,
        xformat("%s: %s", plan_value(report->plan, one->cheaper.cell, one->axis), gain),
        isnan(one->cheaper.gain.low) ? NULL : figures_percent_range(one->cheaper.gain, false), 0);
    if (!one->cheaper.is_judged)
        table_add(table, TONE_NOTICE, "not known: it may protect less");
    else if (one->cheaper.exposure.opened.count)
        table_adopt(table, TONE_NOTICE,
                    exposure_describe(&one->cheaper.exposure, &report->questions));
    else
        table_add(table, TONE_PLAIN, "none");
}

static size_t count_in_force(const struct decisions *list)
{
    size_t count = 0;

    for (size_t i = 0; i < list->count; i++)
        count += list->items[i].in_force;
    return count;
}

static void add_gains(const struct report *report, const struct decisions *list,
                      struct document *document)
{
    struct table *table = document_table(document, "");
    OWNED_MEMORY char *machines = xformat("machines of %zu", report->questions.servers);

    columns_add_axes(table, report->plan, plan_param_count(report->plan));
    table_add_column(table, "turn off", COLUMN_KEY);
    table_add_column(table, "measured with", COLUMN_IF_FILLED);
    table_add_column(table, gain_title(report_headline(report)), COLUMN_RIGHT);
    table_add_column(table, machines, COLUMN_RIGHT | COLUMN_IF_FILLED);
    table_add_column(table, "cheaper level", COLUMN_RIGHT | COLUMN_IF_FILLED);
    table_add_column(table, "its added risk", COLUMN_IF_FILLED);
    for (const struct decision *one = list->items; one < list->items + list->count; one++) {
        if (!one->in_force)
            continue;
        fill_subject(table, report, one);
        fill_change(table, report, one, one->gain, columns_tone(one->verdict));
        fill_machines(table, one->machines);
        fill_cheaper(table, report, one);
    }
}

static void add_costs_of_turning_on(const struct report *report, const struct decisions *list,
                                    struct document *document)
{
    document_paragraph(document, TONE_PLAIN,
                       "The workload does not normally run with the following, so there is nothing "
                       "to gain from turning %s off.",
                       list->count - count_in_force(list) > 1 ? "them" : "it");

    struct table *table = document_table(document, "");
    columns_add_axes(table, report->plan, plan_param_count(report->plan));
    table_add_column(table, "not in use", COLUMN_KEY);
    table_add_column(table, "measured with", COLUMN_IF_FILLED);
    table_add_column(table, "turning it on would cost", COLUMN_RIGHT);
    for (const struct decision *one = list->items; one < list->items + list->count; one++) {
        if (one->in_force)
            continue;
        fill_subject(table, report, one);
        fill_change(table, report, one, one->cost,
                    one->verdict == VERDICT_BETTER ? TONE_BAD : TONE_PLAIN);
    }
}

static void add_exposures(const struct report *report, const struct decisions *list,
                          struct document *document)
{
    struct table *table = document_table(document, "");
    OWNED_MEMORY char *setting = turning_off_setting_title(report);
    SCOPED(strlist) seen = {0};

    table_add_column(table, "turn off", COLUMN_LEFT);
    table_add_column(table, setting, COLUMN_CODE);
    table_add_column(table, "risk", COLUMN_LEFT);
    table_add_column(table, "side effect", COLUMN_IF_FILLED);
    for (const struct decision *one = list->items; one < list->items + list->count; one++) {
        const char *boot = one->exposure.boot;
        OWNED_MEMORY char *exposes = exposure_describe(&one->exposure, &report->questions);
        OWNED_MEMORY char *row = xformat("%s %s %s", one->name, boot ?: "", exposes);

        if (!one->in_force || !strlist_add_once(&seen, row))
            continue;
        table_add(table, TONE_STRONG, one->name);
        table_add(table, TONE_PLAIN,
                  !boot   ? "none turns off only this"
                  : *boot ? boot
                          : "none: remove the parameter that turns it on");
        table_add(table, TONE_PLAIN, exposes);
        table_add(table, TONE_FAINT, one->exposure.takes_along ?: "");
    }
}

static void add_assumptions(const struct report *report, const struct decisions *list,
                            struct document *document)
{
    const struct questions *questions = &report->questions;

    if (questions->has_threat)
        document_paragraph(document, TONE_FAINT, "The threat model '%s' assumes that %s.",
                           questions->threat.name, questions->threat.assumes);
    else
        document_paragraph(document, TONE_FAINT,
                           "To see only the risks for your kind of deployment, add --threat.");
    bool has_machines = false;
    bool is_assumed = false;
    for (const struct decision *one = list->items; one < list->items + list->count; one++) {
        has_machines |= !isnan(one->machines.value);
        is_assumed |= in_force_is_assumed(report, one->axis);
    }
    if (questions->servers && !decision_counts_machines(report))
        document_paragraph(document, TONE_NOTICE,
                           "%s gives no cost in machines: that needs a throughput or a total run "
                           "time as the main metric.",
                           report_headline(report)->name);
    else if (has_machines)
        document_paragraph(document, TONE_FAINT,
                           "The machines column says how many servers the same work would no "
                           "longer need, if all %zu are kept busy by work like this.",
                           questions->servers);
    if (result_is_imported(report->result))
        document_paragraph(document, TONE_NOTICE,
                           "These gains are imported and not verified, and the CPU is unknown: the "
                           "exposure is that of the common affected x86 CPUs.");
    if (is_assumed)
        document_paragraph(document, TONE_NOTICE,
                           "These gains assume that your machine runs with what Linux turns on by "
                           "default. 'spectax status' shows whether it does.");
    else if (plan_venue(report->plan)->is_isolated)
        document_paragraph(document, TONE_NOTICE,
                           "These gains apply to a guest that boots with its kernel's defaults.");
}

void section_decision(const struct report *report, struct document *document)
{
    const struct questions *questions = &report->questions;
    SCOPED(decisions) list = {0};

    decisions_list(report, &list);
    if (!list.count && !questions->has_threat && !questions->servers)
        return;
    if (!list.count) {
        document_section(document, SECTION_MAIN, "Nothing to decide on");
        document_paragraph(document, TONE_NOTICE, "%s",
                           report_is_emulated(report)
                               ? "An emulated cost is the emulator's, so it supports no choice "
                                 "about a real machine."
                               : "No mitigation was measured both on and off.");
        return;
    }
    document_section(document, questions->wants_decision ? SECTION_MAIN : SECTION_DETAIL,
                     "Decision table");
    if (count_in_force(&list)) {
        add_gains(report, &list, document);
        add_exposures(report, &list, document);
        add_assumptions(report, &list, document);
    }
    if (count_in_force(&list) < list.count)
        add_costs_of_turning_on(report, &list, document);
}
