/* Takes the costs out of one file. */
#include "fleet/internal.h"

#include <math.h>

#include "base/random.h"
#include "base/text.h"
#include "catalog/mechanisms.h"
#include "report/ranking/ranking.h"

struct reading {
    struct fleet *fleet;
    struct fleet_host *host;
    struct fleet_source *source;
    size_t study;
    const char *title;
};

static void pass_on_warnings(struct fleet *fleet, const struct fleet_host *host,
                             const struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->texts.count; i++)
        fleet_warn(fleet, host, warnings->codes.items[i], "%s", warnings->texts.items[i]);
}

static struct reading begin(struct fleet *fleet, struct fleet_host *host, size_t study)
{
    return (struct reading){fleet, host, &host->sources[host->source_count - 1], study,
                            fleet->studies[study].title};
}

static void add_to_fingerprint(const struct reading *reading, double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof(bits));
    reading->source->fingerprint =
        random_next(&(struct random){reading->source->fingerprint ^ bits});
}

/* Takes over the subject. */
static void add_measure(const struct reading *reading, json_t *subject, struct host_figure figure)
{
    *APPEND(reading->source->measures, reading->source->measure_count) =
        (struct fleet_measure){reading->study, subject, figure};
    reading->host->has_measures = true;
}

/*
 * Terms come in pairs, a cell and what it is set against. The levels that the two share are the
 * conditions of the comparison, and an effect has one set of them for each pair.
 */
static json_t *subject_of(const struct plan *plan, const struct weighted_cell *terms, size_t count)
{
    json_t *levels = json_object();
    json_t *baseline = json_object();
    json_t *conditions = json_array();

    for (size_t i = 0; i + 1 < count; i += 2) {
        OWNED_JSON json_t *shared = json_object();

        for (size_t axis = plan_param_count(plan); axis < plan->axis_count; axis++) {
            const char *name = plan->axes[axis].name;
            const char *level = plan_value(plan, terms[i].cell, axis);
            const char *base = plan_value(plan, terms[i + 1].cell, axis);

            json_object_set_new(text_equal(level, base) ? shared : levels, name, json_text(level));
            if (!text_equal(level, base))
                json_object_set_new(baseline, name, json_text(base));
        }
        if (json_object_size(shared))
            json_array_append(conditions, shared);
    }
    return json_pack("{so so so so}", "levels", levels, "baseline", baseline, "params",
                     plan_cell_json(plan, terms[0].cell, AXES_PARAMS), "conditions", conditions);
}

static void add_contrast(const struct reading *reading, const struct report *report,
                         const struct weighted_cell *terms, size_t count)
{
    static const char *const doubts[] = {
        [WITHHELD_FAILED_REQUESTS] = "requests failed",
        [WITHHELD_UNIT_CHANGED] = "the metric's unit changed between samples",
        [WITHHELD_CARRY_OVER] = "each sample depends on the one before it",
    };
    const struct result *result = report->result;
    size_t metric = report->plan->headline;
    bool is_coarse = false;

    for (size_t i = 0; i < count; i++) {
        /* Imported numbers have no evidence, and their basis says so. */
        if (!result_is_verified(result, terms[i].cell) && !result_is_imported(result))
            return;
        is_coarse |= result_is_coarse(result, terms[i].cell, metric);
    }

    struct judgement judgement = report_judge(report, terms, count, metric);
    const char *doubt = doubts[report_withheld(report, terms, count, metric)];
    /* The mean of a few samples, one of which stalled, would swamp those of all other hosts. */
    if (!doubt && !judgement.trimmed && !stats_is_sure(judgement.verdict) &&
        report_has_stall(report, terms, count))
        doubt = "a sample stalled";
    if (doubt) {
        fleet_remark(reading->fleet->uncounted, reading->host, "%s: %s", reading->title, doubt);
        return;
    }

    struct estimator log_ratio = stats_log_ratio(&judgement);
    if (!isfinite(log_ratio.value)) {
        fleet_remark(reading->fleet->uncounted, reading->host,
                     "%s: a mean of %s is zero or less, so there is no ratio", reading->title,
                     report_headline(report)->name);
        return;
    }
    add_measure(reading, subject_of(report->plan, terms, count),
                (struct host_figure){stats_cost(judgement.ratio, report_headline(report)->better),
                                     log_ratio.value, log_ratio.error, .is_coarse = is_coarse});
}

static void add_pair(const struct reading *reading, const struct report *report, size_t cell,
                     size_t base)
{
    add_contrast(reading, report, (struct weighted_cell[]){{cell, 1}, {base, -1}}, 2);
}

static void add_contrasts(const struct reading *reading, const struct report *report)
{
    for (size_t i = 0; i < report->ranking_count; i++) {
        const struct ranking *ranking = &report->rankings[i];

        if (ranking->all_off != NOT_FOUND)
            add_pair(reading, report, ranking->all_on, ranking->all_off);
        for (size_t rank = 0; rank < ranking->count; rank++)
            add_pair(reading, report, ranking->all_on, ranking->ranks[rank].cell);
    }
    for (size_t i = 0; i < report->comparisons.count && !report->ranking_count; i++)
        if (report->comparisons.items[i].decides)
            add_contrast(reading, report, report->comparisons.items[i].terms,
                         report->comparisons.items[i].term_count);
}

static void look_at_cell(const struct reading *reading, const struct result *result, size_t cell)
{
    const struct cell_result *one = &result->cells[cell];
    OWNED_MEMORY char *name = plan_cell_name(result->plan, cell, AXES_ALL);

    if (one->skipped)
        fleet_remark(reading->fleet->uncounted, reading->host, "%s: %s was skipped: %s",
                     reading->title, name, one->skipped);
    else if (one->units && !result_is_verified(result, cell) && !result_is_imported(result))
        fleet_remark(reading->fleet->uncounted, reading->host, "%s: %s was not verified",
                     reading->title, *name ? name : "its only configuration");
}

static void fingerprint_samples(const struct reading *reading, const struct result *result)
{
    struct fleet_source *source = reading->source;

    source->prefixes = xcalloc(result->sample_count, sizeof(*source->prefixes));
    for (size_t i = 0; i < result->sample_count; i++) {
        for (size_t metric = 0; metric < result->plan->metric_count; metric++)
            add_to_fingerprint(reading, result_sample_value(result, &result->samples[i], metric));
        source->prefixes[source->prefix_count++] = source->fingerprint;
    }
}

static void add_failure(const struct reading *reading, const char *why)
{
    strlist_format(&reading->host->failures, "%s: %s", reading->title, why);
}

void fleet_measure_run(struct fleet *fleet, struct fleet_host *host, const struct result *result)
{
    OWNED(report) *report = report_new(result);
    struct reading reading = begin(fleet, host, fleet_study_of_run(fleet, report));

    for (size_t cell = 0; cell < result->plan->cell_count; cell++)
        look_at_cell(&reading, result, cell);
    fingerprint_samples(&reading, result);
    if (!result->blocks) {
        add_failure(&reading, result->failure ?: "no round is complete");
        return;
    }
    add_contrasts(&reading, report);
    if (!plan_factor_count(result->plan))
        fleet_remark(fleet->uncounted, host, "%s: nothing was varied, so it has no cost",
                     reading.title);
    else if (!reading.source->measure_count)
        add_failure(&reading, "none of its comparisons can be counted");
    else if (result->stop == STOP_NOT_YET)
        fleet_warn(fleet, host, "unfinished",
                   "%s: unfinished, so only its complete rounds count%s%s", reading.title,
                   result->failure ? ": " : "", result->failure ?: "");
    pass_on_warnings(fleet, host, &report->warnings);
}

/* Takes over the subject. */
static void add_share(const struct reading *reading, const struct cost_sheet *sheet,
                      json_t *subject, struct interval share)
{
    json_object_set_new(subject, "params", json_incref(sheet->params) ?: json_object());
    if (share.value >= 0) {
        add_to_fingerprint(reading, share.value);
        add_measure(reading, subject, (struct host_figure){share, NAN, .error = NAN});
        return;
    }
    fleet_remark(reading->fleet->uncounted, reading->host, "%s: the share of '%s' is unknown",
                 reading->title, json_text_at(subject, "mechanism", ""));
    json_decref(subject);
}

/* Totals that include or leave out different mechanisms are different quantities. */
static json_t *subject_of_total(const struct cost_sheet *sheet)
{
    SCOPED(strlist) parts = {0};
    SCOPED(strlist) left_out = {0};

    for (size_t i = 0; i < sheet->priced_count; i++)
        if (!sheet->priced[i].is_conditional)
            strlist_format(&parts, "%s%s", sheet->priced[i].mechanism,
                           sheet->priced[i].is_predicted ? " (predicted)" : "");
    /* A mitigation that no process has turned on is in the total, at no cost. */
    for (size_t i = 0; i < sheet->not_paid.count; i++) {
        const struct mechanism *known = catalog_mechanism(sheet->not_paid.items[i]);

        if (!known || !known->slows_only)
            strlist_add_once(&parts, sheet->not_paid.items[i]);
    }
    for (size_t i = 0; i < sheet->unpriced_count; i++)
        if (!sheet->unpriced[i].is_conditional)
            strlist_add(&left_out, sheet->unpriced[i].mechanism);
    strlist_sort(&parts);
    strlist_sort(&left_out);
    return json_pack("{ss so sb so}", "mechanism", "total", "of", json_text_list(&parts),
                     "is_floor", sheet->is_floor, "without", json_text_list(&left_out));
}

/* A sheet is the estimate for one combination of parameters. */
static void add_sheet(const struct reading *reading, const struct machine *machine,
                      const struct cost_sheet *sheet)
{
    SCOPED(strlist) unpriced = {0};

    add_to_fingerprint(reading, sheet->cpu_s);
    add_to_fingerprint(reading, sheet->wall_s);
    for (size_t i = 0; i < sheet->priced_count; i++) {
        const struct priced *one = &sheet->priced[i];

        add_share(reading, sheet,
                  json_pack("{ss sb sb sb ss?}", "mechanism", one->mechanism, "predicted",
                            one->is_predicted, "conditional", one->is_conditional, "opt_in",
                            !one->is_predicted &&
                                strlist_has(&machine->conditional_mechanisms, one->mechanism),
                            "method", *one->method ? one->method : NULL),
                  one->share);
    }
    add_share(reading, sheet, subject_of_total(sheet), sheet->total);
    for (size_t i = 0; i < sheet->unpriced_count; i++)
        strlist_add(&unpriced, sheet->unpriced[i].mechanism);

    OWNED_MEMORY char *names = strlist_join(&unpriced, ", ");
    if (unpriced.count)
        fleet_remark(reading->fleet->uncounted, reading->host, "%s: no estimate for %s",
                     reading->title, names);
}

void fleet_measure_estimate(struct fleet *fleet, struct fleet_host *host, const json_t *record,
                            const struct plan *plan)
{
    OWNED(cost_estimate) *estimate = cost_estimate_from_json(record);
    struct reading reading =
        begin(fleet, host,
              fleet_study_of_estimate(fleet, estimate, cost_is_from_first_release(record), plan));
    SCOPED(machine) machine = {0};

    machine_from_json(estimate->machine, &machine);
    for (size_t i = 0; i < estimate->cell_count; i++)
        add_sheet(&reading, &machine, &estimate->cells[i]);
    if (!estimate->cell_count)
        add_sheet(&reading, &machine, &estimate->whole);
    if (estimate->service_count || cost_is_by_assess(record))
        reading.source->assessment = fleet_assessment_new(estimate);
    if (!reading.source->measure_count)
        add_failure(&reading, "no mechanism could be estimated");
    pass_on_warnings(fleet, host, &estimate->whole.warnings);
}
