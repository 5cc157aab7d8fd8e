/* An assessment as JSON and CSV: those of its estimate, and the advice. */
#include "assess/internal.h"

#include "render/figures.h"
#include "report/observed/observed.h"

static json_t *vectors_json(unsigned vectors)
{
    SCOPED(strlist) names = {0};

    catalog_vector_names(vectors, &names);
    return json_text_list(&names);
}

static json_t *with_commands(json_t *object, const char *words,
                             const struct instructions *instructions, const char *confirm)
{
    json_object_update_new(object, json_pack("{so so so so}", "boot_parameter", json_text(words),
                                             "apply", json_text_list(&instructions->apply), "undo",
                                             json_text_list(&instructions->undo), "confirm",
                                             json_text(confirm)));
    return object;
}

static json_t *choice_json(const struct choice *one)
{
    json_t *object = json_pack("{ss}", "mechanism", one->mechanism->name);

    json_object_update_new(object, figures_json("share", one->share));
    json_object_update_new(
        object, json_pack("{ss so so so so sb so so so so}", "advice", advice_names[one->advice],
                          "risk", json_text(one->risk), "cves", json_text_list(&one->cves),
                          "exposes", json_text_list(&one->exposure.opened), "vectors",
                          vectors_json(one->exposure.vectors), "opt_in", one->is_opt_in,
                          "turns_off", json_text_list(&one->change.stopped), "replaced_by",
                          json_text_list(&one->change.started), "gain",
                          figures_json("share", one->change.gain), "how", json_text(one->how)));
    return with_commands(object, one->change.words, &one->instructions, one->confirm);
}

static json_t *saving_json(const struct saving *one)
{
    return with_commands(json_pack("{ss so so so}", "kind", saving_kind_names[one->kind], "service",
                                   json_text(one->service), "share_at_most", json_finite(one->most),
                                   "text", json_text(one->text)),
                         one->words, &one->instructions, one->confirm);
}

static json_t *gap_json(const struct assessment *assessment, const char *name)
{
    OWNED_MEMORY char *risk = sentences_gap_risk(assessment, name);
    SCOPED(strlist) cves = {0};

    sentences_add_cves(name, &cves);
    return json_pack("{so so so}", "vulnerability", json_text(name), "risk", json_text(risk),
                     "cves", json_text_list(&cves));
}

static json_t *advice_json(const struct assessment *assessment)
{
    const struct questions *questions = &assessment->questions;
    OWNED_MEMORY char *summary = assessment_summary(assessment);
    struct interval machines = assessment_machines(assessment);
    json_t *options = json_array();
    json_t *savings = json_array();
    json_t *gaps = json_array();

    for (size_t i = 0; i < assessment->choice_count; i++)
        json_array_append_new(options, choice_json(&assessment->choices[i]));
    for (size_t i = 0; i < assessment->saving_count; i++)
        json_array_append_new(savings, saving_json(&assessment->savings[i]));
    for (size_t i = 0; i < assessment->threat.gaps.count; i++)
        json_array_append_new(gaps, gap_json(assessment, assessment->threat.gaps.items[i]));
    return warnings_to_json(
        json_pack("{so so so sb so so so so so so}", "summary", json_text(summary), "threat",
                  json_text(questions->has_threat ? questions->threat.name : NULL), "servers",
                  questions->servers ? json_count(questions->servers) : json_null(), "idle",
                  assessment->is_idle, "cores", figures_json("value", assessment_cores(assessment)),
                  "machines", isnan(machines.value) ? json_null() : figures_json("value", machines),
                  "options", options, "savings", savings, "gaps",
                  json_text_list(&assessment->threat.gaps), "gap_details", gaps),
        &assessment->warnings);
}

void assessment_write_json(const void *subject, struct printer *printer)
{
    const struct assessment *assessment = subject;
    OWNED_JSON json_t *extra = advice_json(assessment);
    json_t *given = printer->extra;

    if (assessment->is_by_assess && !assessment->estimate->service_count)
        json_object_set_new(extra, "services", json_array());
    json_object_update(extra, given);
    printer->extra = extra;
    observed_estimate_view(assessment->record).write[DATA_JSON](assessment->record, printer);
    printer->extra = given;
}

void assessment_write_csv(const void *subject, struct printer *printer)
{
    const struct assessment *assessment = subject;
    const struct questions *questions = &assessment->questions;
    struct buffer *out = printer->text;

    observed_estimate_view(assessment->record).write[DATA_CSV](assessment->record, printer);
    buffer_add_text(out, "\n");
    csv_add_texts(out, LIST("basis", "threat", "mechanism", "share", "low", "high", "machines",
                            "advice", "boot_parameter", "cves", "risk"));
    csv_end_row(out);
    for (size_t i = 0; i < assessment->choice_count; i++) {
        const struct choice *one = &assessment->choices[i];
        OWNED_MEMORY char *cves = strlist_join(&one->cves, " ");

        csv_add_texts(out, LIST(assessment->estimate->basis,
                                questions->has_threat ? questions->threat.name : "",
                                one->mechanism->name));
        csv_add_interval(out, one->share);
        csv_add_number(out, isnan(assessment_machines(assessment).value)
                                ? NAN
                                : one->share.value * (double)questions->servers);
        csv_add_texts(out,
                      LIST(advice_names[one->advice], one->change.words ?: "", cves, one->risk));
        csv_end_row(out);
    }
}
