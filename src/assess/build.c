/* Builds an assessment: runs each step, and collects the warnings. */
#include "assess/internal.h"

#include <stdlib.h>

#include "base/text.h"
#include "report/observed/cost_sum.h"

bool assessment_applies(const json_t *record, const struct questions *questions)
{
    return record && (cost_is_by_assess(record) || questions->has_threat || questions->servers);
}

static void add_recorded_questions(struct assessment *assessment)
{
    struct questions *questions = &assessment->questions;
    const char *threat = json_text_at(assessment->record, "threat", NULL);
    size_t servers;

    if (!questions->servers && json_index_at(assessment->record, "servers", NOT_FOUND, &servers))
        questions->servers = servers;
    if (questions->has_threat || !threat)
        return;
    questions->has_threat =
        catalog_parse_deployment(threat, &questions->threat, &(struct error){0});
    if (!questions->has_threat)
        warnings_add(&assessment->warnings, "unknown-threat",
                     "the result names the unknown threat model '%s', so every boundary counts",
                     threat);
}

struct assessment *assessment_new(const json_t *record, const struct questions *questions)
{
    static const struct deployment everything = {"", ANY_VECTOR, "any code may be hostile"};
    struct assessment *assessment = xcalloc(1, sizeof(*assessment));

    assessment->record = record;
    assessment->estimate = cost_estimate_from_json(record);
    assessment->is_by_assess = cost_is_by_assess(record);
    assessment->questions = *questions;
    machine_from_json(assessment->estimate->machine, &assessment->machine);
    warnings_from_json(&assessment->warnings, record);
    add_recorded_questions(assessment);

    const struct cost_sheet *whole = &assessment->estimate->whole;
    const struct deployment *deployment =
        assessment->questions.has_threat ? &assessment->questions.threat : &everything;
    assessment->is_idle = (assessment->is_by_assess || assessment->estimate->service_count) &&
                          cost_machine_was_idle(whole, assessment->machine.cpu_count);
    if (assessment->is_idle)
        warnings_add(&assessment->warnings, "machine-idle",
                     "the machine was idle, so the shares mean little%s. Assess it again under its "
                     "usual load",
                     assessment->questions.servers ? " and give no number of servers" : "");
    assessment->needed = advice_vectors_to_keep(deployment->vectors);
    threat_assess(&assessment->machine, deployment, &assessment->threat);
    if (assessment->estimate->is_emulated) {
        warnings_add(&assessment->warnings, "no-advice-under-emulation",
                     "--threat and --servers give no advice here, because an emulator's costs "
                     "cannot support a decision");
        return assessment;
    }
    choices_list(assessment);
    savings_list(assessment);
    return assessment;
}

void assessment_free(struct assessment *assessment)
{
    if (!assessment)
        return;
    for (size_t i = 0; i < assessment->choice_count; i++) {
        struct choice *one = &assessment->choices[i];

        boot_change_clear(&one->change);
        exposure_clear(&one->exposure);
        strlist_clear(&one->cves);
        instructions_clear(&one->instructions);
        free(one->risk);
        free(one->harm);
        free(one->how);
        free(one->confirm);
    }
    for (size_t i = 0; i < assessment->saving_count; i++) {
        struct saving *one = &assessment->savings[i];

        instructions_clear(&one->instructions);
        free(one->text);
        free(one->words);
        free(one->confirm);
    }
    free(assessment->choices);
    free(assessment->savings);
    threat_clear(&assessment->threat);
    warnings_clear(&assessment->warnings);
    machine_clear(&assessment->machine);
    cost_estimate_free(assessment->estimate);
    free(assessment);
}

struct interval assessment_cores(const struct assessment *assessment)
{
    const struct cost_sheet *whole = &assessment->estimate->whole;

    return range_scale(whole->total, whole->cpu_s / whole->wall_s);
}

struct interval assessment_machines(const struct assessment *assessment)
{
    /* What an idle machine pays says nothing of how many are needed. */
    if (!assessment->questions.servers || assessment->is_idle || assessment->estimate->is_emulated)
        return RANGE_UNKNOWN;
    return range_scale(assessment->estimate->whole.total, (double)assessment->questions.servers);
}

struct view assessment_view(const struct assessment *assessment)
{
    return (struct view){
        assessment->is_by_assess ? "an assessment" : "an estimate",
        assessment,
        assessment_describe,
        {[DATA_JSON] = assessment_write_json, [DATA_CSV] = assessment_write_csv},
    };
}
