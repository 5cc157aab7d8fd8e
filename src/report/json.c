/* The report as JSON. docs/result-format.md lists the keys. */
#include <math.h>

#include "base/text.h"
#include "render/figures.h"
#include "render/json_writer.h"
#include "report/additivity.h"
#include "report/benchmarks.h"
#include "report/change.h"
#include "report/decision.h"
#include "report/formats.h"
#include "report/gate.h"
#include "report/more_needed.h"
#include "report/observed/observed.h"
#include "report/ranking/ranking.h"
#include "report/report.h"
#include "report/systems.h"
#include "report/toggle.h"

/* The long lists are written as they are made, and never held whole. */
struct stream {
    const struct report *report;
    struct json_writer writer;
    struct printer *printer;
};

static void end_entry(struct stream *stream)
{
    json_write_close(&stream->writer, '}');
    printer_flush_if_long(stream->printer);
}

static void write_interval(struct json_writer *writer, const char *key, struct interval interval)
{
    json_write_number(writer, key, interval.value);
    json_write_number(writer, "low", interval.low);
    json_write_number(writer, "high", interval.high);
}

static void write_estimator(struct stream *stream, const char *key, size_t comparison,
                            size_t metric, enum method method)
{
    struct interval ratio = report_ratio_by(stream->report, comparison, metric, method);

    if (isnan(ratio.value)) {
        json_write_text(&stream->writer, key, NULL);
        return;
    }
    json_write_open(&stream->writer, key, '{');
    write_interval(&stream->writer, "ratio", ratio);
    json_write_close(&stream->writer, '}');
}

static void write_finding(struct stream *stream, size_t comparison, size_t metric)
{
    const struct finding *finding = report_finding(stream->report, comparison, metric);
    const struct judgement *judgement = &finding->judgement;
    struct json_writer *writer = &stream->writer;

    write_interval(writer, "ratio", judgement->ratio);
    json_write_text(writer, "verdict", stats_verdict_names[judgement->verdict]);
    json_write_text(writer, "method", judgement->trimmed ? "typical" : "total");
    write_estimator(stream, "total", comparison, metric, METHOD_TOTAL);
    write_estimator(stream, "typical", comparison, metric, METHOD_TYPICAL);
    json_write_open(writer, "difference", '{');
    write_interval(writer, "value", judgement->difference);
    json_write_close(writer, '}');
    if (finding->estimate.blocks && isnan(judgement->ratio.value))
        json_write_text(writer, "reason",
                        isnan(judgement->difference.value)
                            ? "not every sample has this metric"
                            : "a mean is zero or less, so there is no ratio");
}

static void write_cell_metric(struct stream *stream, size_t cell, size_t metric)
{
    const struct report *report = stream->report;
    const struct metric *described = &report->plan->metrics[metric];
    struct interval center = report_center(report, cell, metric);
    struct json_writer *writer = &stream->writer;

    json_write_open(writer, described->name, '{');
    json_write_text(writer, "unit", described->unit);
    json_write_text(writer, "better", stats_better_names[described->better]);
    json_write_count(writer, "n", report->result->cells[cell].units);
    json_write_count(writer, "samples", report->result->cells[cell].samples);
    json_write_number(writer, "center", center.value);
    json_write_number(writer, "center_low", center.low);
    json_write_number(writer, "center_high", center.high);
    json_write_number(writer, "compared_value", report_value(report, cell, metric));
    if (report->cell_comparisons[cell] != NOT_FOUND) {
        write_finding(stream, report->cell_comparisons[cell], metric);
    } else {
        write_interval(writer, "ratio", report_baseline_ratio(center));
        json_write_text(writer, "verdict", stats_verdict_names[VERDICT_BASELINE]);
    }
    json_write_close(writer, '}');
}

/* The cell's factors, or its parameters. `as_in` is the plan that says which an axis is. */
static void write_axes(struct stream *stream, size_t cell, const struct plan *as_in, bool factors)
{
    const struct plan *plan = stream->report->plan;

    json_write_open(&stream->writer, factors ? "levels" : "params", '{');
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        size_t twin = as_in == plan ? axis : plan_find_axis(as_in, plan->axes[axis].name);

        if (factors == (plan->axes[axis].is_factor || as_in->axes[twin].is_factor))
            json_write_text(&stream->writer, plan->axes[axis].name, plan_value(plan, cell, axis));
    }
    json_write_close(&stream->writer, '}');
}

static void write_cell(struct stream *stream, size_t cell)
{
    const struct report *report = stream->report;
    const struct cell_result *recorded = &report->result->cells[cell];
    /* Two results are compared at each of their levels, but a level is still called one. */
    const struct plan *as_in = (report->sides[SIDE_BEFORE] ?: report)->plan;
    struct json_writer *writer = &stream->writer;
    OWNED_JSON json_t *nothing = json_object();

    write_axes(stream, cell, as_in, true);
    write_axes(stream, cell, as_in, false);
    if (recorded->skipped) {
        json_write_text(writer, "reason", recorded->skipped);
        return;
    }
    json_write_bool(writer, "verified", result_is_verified(report->result, cell));
    json_write_tree(writer, "evidence", recorded->evidence ?: nothing);
    json_write_open(writer, "metrics", '{');
    for (size_t metric = 0; metric < report->plan->metric_count; metric++)
        if (result_has_metric(report->result, cell, metric))
            write_cell_metric(stream, cell, metric);
    json_write_close(writer, '}');
}

static void write_cells(struct stream *stream, bool skipped)
{
    const struct report *report = stream->report;

    json_write_open(&stream->writer, skipped ? "skipped" : "cells", '[');
    for (size_t cell = 0; cell < report->plan->cell_count && !stream->printer->failed; cell++) {
        if (skipped ? !report->result->cells[cell].skipped : !report_shows_cell(report, cell))
            continue;
        json_write_open(&stream->writer, NULL, '{');
        write_cell(stream, cell);
        end_entry(stream);
    }
    json_write_close(&stream->writer, ']');
}

static void write_additivity(struct json_writer *writer, struct additivity sum)
{
    json_write_open(writer, "additivity", '{');
    json_write_number(writer, "apart", sum.apart);
    json_write_number(writer, "together", sum.together);
    json_write_open(writer, "excess", '{');
    write_interval(writer, "value", sum.excess);
    json_write_close(writer, '}');
    json_write_text(writer, "verdict", additivity_names[sum.verdict]);
    json_write_close(writer, '}');
}

static void write_comparison(struct stream *stream, size_t comparison, size_t metric)
{
    const struct plan *plan = stream->report->plan;
    const struct comparison *one = &stream->report->comparisons.items[comparison];
    struct json_writer *writer = &stream->writer;
    size_t cell = one->terms[0].cell;

    if (one->kind == COMPARE_EFFECT) {
        json_write_text(writer, "factor", plan->axes[one->axes[0]].name);
        json_write_text(writer, "level", plan_value(plan, cell, one->axes[0]));
        json_write_text(writer, "baseline", plan_value(plan, one->terms[1].cell, one->axes[0]));
    } else {
        json_write_open(writer, "factors", '[');
        for (size_t i = 0; i < COUNT(one->axes); i++)
            json_write_text(writer, NULL, plan->axes[one->axes[i]].name);
        json_write_close(writer, ']');
        json_write_open(writer, "levels", '{');
        for (size_t i = 0; i < COUNT(one->axes); i++)
            json_write_text(writer, plan->axes[one->axes[i]].name,
                            plan_value(plan, cell, one->axes[i]));
        json_write_close(writer, '}');
    }
    write_axes(stream, cell, plan, false);
    json_write_text(writer, "metric", plan->metrics[metric].name);
    json_write_bool(writer, "headline", metric == plan->headline);
    write_finding(stream, comparison, metric);
    if (one->kind == COMPARE_INTERACTION && metric == plan->headline)
        write_additivity(writer, additivity_of(stream->report, comparison));
}

static void write_comparisons(struct stream *stream, const char *key, enum comparison_kind kind)
{
    const struct report *report = stream->report;

    json_write_open(&stream->writer, key, '[');
    for (size_t turn = 0; turn < report->plan->metric_count; turn++) {
        size_t metric = report_metric_in_turn(report, turn);
        size_t count = report_has_metric(report, metric) ? report->comparisons.count : 0;

        for (size_t i = 0; i < count && !stream->printer->failed; i++) {
            if (report->comparisons.items[i].kind != kind)
                continue;
            json_write_open(&stream->writer, NULL, '{');
            write_comparison(stream, i, metric);
            end_entry(stream);
        }
    }
    json_write_close(&stream->writer, ']');
}

/* Writes an object's members into the open one, and empties the object. */
static void write_members(struct json_writer *writer, json_t *object)
{
    const char *key;
    json_t *value;

    json_object_foreach (object, key, value)
        json_write_tree(writer, key, value);
    json_object_clear(object);
}

static void write_heading(struct json_writer *writer, const struct report *report)
{
    const struct result *result = report->result;
    OWNED_MEMORY char *sentence = sentence_closing(report);
    OWNED_JSON json_t *command = json_text_list(&report->plan->command);
    OWNED_JSON json_t *seed = json_integer((json_int_t)report->plan->seed);
    bool complete = result->stop != STOP_NOT_YET;

    text_make_printable(sentence, strlen(sentence), true);
    json_write_count(writer, "format", JSON_OUTPUT_FORMAT);
    json_write_tree(writer, "machine", result->machine);
    json_write_text(writer, "basis", result->basis);
    json_write_bool(writer, "complete", complete);
    json_write_text(writer, "stopped_by", complete ? stats_stop_names[result->stop] : NULL);
    json_write_count(writer, "extensions", result->extensions);
    json_write_bool(writer, "sliced", result_is_sliced(result));
    json_write_text(writer, "failure", result->failure);
    json_write_text(writer, "title", report->plan->title);
    json_write_tree(writer, "command", command);
    json_write_tree(writer, "seed", seed);
    json_write_text(writer, "headline", report_headline(report)->name);
    json_write_text(writer, "summary", sentence);
    json_write_number(writer, "more_needed_s", more_needed_s(report));
    json_write_bool(writer, "slices_would_help", more_needed_slices_help(report));
}

static void add_toggle(const struct report *report, json_t *document)
{
    SCOPED(toggle) toggle = {0};

    toggle_analyse(report, &toggle);
    if (toggle.point_count)
        json_object_set_new(document, "toggle",
                            json_pack("{so so so}", "cost_s", figures_json("value", toggle.cost_s),
                                      "break_even_work", figures_json("value", toggle.break_even),
                                      "break_even_s", json_finite(toggle.break_even_s)));
}

static void add_import(const struct report *report, json_t *document)
{
    if (!result_is_imported(report->result) || report->sides[SIDE_BEFORE])
        return;
    json_object_set_new(document, "assumed",
                        json_text(json_text_at(report->result->import, "assumed", NULL)));
    json_object_set_new(document, "benchmarks", benchmark_rankings_to_json(report));
    json_object_set_new(document, "systems", systems_differences(report));
}

void report_write_json(const void *subject, struct printer *printer)
{
    const struct report *report = subject;
    struct stream stream = {report, {.out = printer->text}, printer};
    OWNED_JSON json_t *members = json_object(); /* those that are small enough for a tree */

    json_write_open(&stream.writer, NULL, '{');
    write_heading(&stream.writer, report);
    write_cells(&stream, false);
    write_comparisons(&stream, "effects", COMPARE_EFFECT);
    write_comparisons(&stream, "interactions", COMPARE_INTERACTION);
    ranking_add_json(report, members);
    write_members(&stream.writer, members);
    write_cells(&stream, true);
    warnings_to_json(members, &report->warnings);
    json_object_set_new(members, "decisions", decisions_to_json(report));
    if (report->plan->gate.kind)
        json_object_set_new(members, "gate", gate_to_json(report));
    add_toggle(report, members);
    add_import(report, members);
    if (report->sides[SIDE_BEFORE])
        change_add_json(report, members);
    observed_profile_json(report, members);
    json_object_update(members, printer->extra);
    write_members(&stream.writer, members);
    json_write_close(&stream.writer, '}');
    buffer_add_text(printer->text, "\n");
}
