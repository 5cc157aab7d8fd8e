/* `spectax assess`: what the whole machine pays today, and what to do about it. */

#include "assess/assessment.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "campaign/loader.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/estimate/workload.h"
#include "cli/report/show.h"
#include "estimate/opt_in.h"
#include "estimate/summary.h"
#include "estimate/watch.h"
#include "plan/build.h"
#include "result/writer.h"

#define LONGEST_TITLE 200

struct assessing {
    struct show_options show;
    double duration_s;
    const char *title;
    const char *result_path; /* NULL: in the state directory */
};

enum {
    DURATION,
    TITLE,
    OUTPUT_PATH,
};

static const struct option_row own_rows[] = {
    {"--duration", "T", DURATION, "watch this long (default 10s)"},
    {"--title", "TEXT", TITLE, "a name for the machine or the occasion"},
    {"-o", "FILE", OUTPUT_PATH,
     "write the report to a file, whose extension can set the format; a name that ends in .jsonl "
     "gets the result instead"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct assessing *assessing = target;

    switch (key) {
    case DURATION:
        return workload_parse_duration(value, &assessing->duration_s, err);
    case TITLE:
        assessing->title = *value ? value : NULL;
        return strlen(value) <= LONGEST_TITLE ||
               fail(err, ERROR_USAGE, "it must be at most %d bytes long", LONGEST_TITLE);
    default: {
        const char **path =
            text_ends_with(value, ".jsonl") ? &assessing->result_path : &assessing->show.path;

        if (*path)
            return fail(err, ERROR_USAGE, "give at most one report and one .jsonl result");
        *path = text_equal(value, "-") ? NULL : value;
        return true;
    }
    }
}

static const struct option_table own_options = {own_rows, apply};

static json_t *record_of(const struct assessing *assessing, const struct site *site,
                         const struct observations *observations)
{
    const struct questions *questions = &assessing->show.questions;
    SCOPED(calibrations) cached = {0};

    cache_load(&cached);

    OWNED(cost_estimate) *estimate =
        summary_new(observations, &(struct question){&site->machine, .cached = &cached});
    json_t *record = cost_estimate_to_json(estimate);
    json_object_update_new(
        record,
        json_pack("{ss so so so so so}", "kind", "assess", "title", json_text(assessing->title),
                  "threat", json_text(questions->has_threat ? questions->threat.name : NULL),
                  "servers", questions->servers ? json_count(questions->servers) : json_null(),
                  "boot_loader", loader_describe(), "observations",
                  observations_to_json(observations)));
    /* `report` must give the same figures from the file. */
    json_round_reals(record);
    return record;
}

static struct writer *assess(const struct assessing *assessing, struct error *err)
{
    SCOPED(site) site = {0};
    SCOPED(watch_target) target = {0};
    SCOPED(observations) observations = {0};
    OWNED(plan) *plan = plan_new();

    site_open(&site);
    watch_target_machine(&target);
    /* Every result file starts with a plan. This one is never run. */
    plan->observe = OBSERVE_ESTIMATE;
    strlist_add(&plan->command, target.title);
    if (!plan_complete(plan, &site, NULL, err) ||
        !watch(&target, assessing->duration_s, &console_progress, &observations, err))
        return NULL;
    observations.machine = machine_to_json(&site.machine);
    opt_in_add_prices(&observations, &(struct strlist){0});

    OWNED(writer) *writer =
        show_wants_metrics(&assessing->show) && !assessing->result_path
            ? writer_in_memory(plan, observations.machine, err)
            : writer_create(assessing->result_path, plan, observations.machine, err);
    return writer &&
                   writer_add(writer, err, "estimate", "o",
                              record_of(assessing, &site, &observations)) &&
                   writer_add_end(writer, STOP_RUNS, err) && writer_sync(writer, err)
               ? TAKE(writer)
               : NULL;
}

static int command_assess(struct request *request)
{
    struct assessing assessing = {.show.command = "assess", .duration_s = USUAL_DURATION_S};
    struct error err = {0};

    interrupt_install();
    if (!machine_require_linux("assess", &err) ||
        !request_apply(request, &own_options, &assessing, &err) ||
        !show_read_options(request, &assessing.show, &err) ||
        !show_check_paths(&assessing.show, assessing.result_path, &err))
        return console_fail(&err);

    OWNED(writer) *writer = assess(&assessing, &err);
    if (!writer)
        return console_fail(&err);

    int status = show_result(writer->result, &assessing.show, writer->path);
    return interrupt_signal() ? EXIT_SIGNAL + interrupt_signal() : status;
}

const struct command assess_command = {
    .name = "assess",
    .operands = "",
    .options = OPTION_TABLES(&show_decision_options, &own_options, &show_format_options),
    .run = command_assess,
    .summary = "show what this machine's services pay today, and what to do about it",
    .examples = LIST("sudo spectax assess",
                     "sudo spectax assess --threat single-tenant --servers 200 -o page.html",
                     "sudo spectax assess --duration 1m --title 'db1 at noon' -o db1.jsonl"),
};
