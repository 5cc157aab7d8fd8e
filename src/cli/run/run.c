/* `run` creates a result file and then does what `resume` does. */
#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/report/show.h"
#include "cli/run/planning.h"
#include "cli/system/consent.h"
#include "cli/system/preview.h"

/* `is_named`: the user chose the file's name, and may look for it. */
static int start_run(struct writer *writer, const struct site *site, bool is_named)
{
    struct result *result = writer->result;
    struct error err = {0};

    if (site->venue->restarts_host)
        return consent_launch(writer, site, true);
    if (study_run(writer, site, &err))
        return show_run(result, writer->path, NULL);
    /* Nothing was measured, and resuming would end the same way. */
    if (!result->blocks && (err.kind == ERROR_UNAVAILABLE || err.kind == ERROR_USAGE)) {
        writer_discard(writer);
        return alternatives_fail(result->plan, site, &err);
    }
    if (!is_named && result_never_started(result))
        writer_discard(writer);
    return show_run(result, writer->path, &err);
}

/* A maintenance window is often planned on another machine, or without root. */
static void show_refused_campaign(const struct plan *plan, const struct site *site)
{
    OWNED(writer) *survey = study_survey(plan, site, &(struct error){0});

    if (!survey)
        return;
    preview_show_refused(plan, site);
    if (!console_is_json())
        dry_run_show(survey->result, site);
}

static int command_run(struct request *request)
{
    SCOPED(planning) planning = {0};
    SCOPED(site) site = {0};
    struct error err = {0};

    site_open(&site);
    interrupt_install();
    if (!planning_read(request, &planning, &err))
        return console_fail(&err);

    const struct plan *plan = planning.draft.plan;
    bool is_allowed = planning_settle(&planning, &site, &err);
    OWNED(writer) *survey = is_allowed ? study_survey(plan, &site, &err) : NULL;
    if (!is_allowed && planning.is_settled && planning.dry_run && site.venue->restarts_host)
        show_refused_campaign(plan, &site);
    if (!survey)
        return alternatives_fail(plan, &site, &err);
    if (planning.dry_run) {
        preview_show(plan, &site);
        dry_run_show(survey->result, &site);
        return EXIT_DONE;
    }
    if (!consent_confirm(plan, &site, &err))
        return console_fail(&err);

    OWNED(writer) *writer =
        writer_create(planning.output_path, plan, survey->result->machine, &err);
    if (!writer || (request->is_calibration && !writer_add(writer, &err, "calibration", "{}")))
        return console_fail(&err);
    return start_run(writer, &site, planning.output_path != NULL);
}

const struct command run_command = {
    .name = "run",
    .operands = "WORKLOAD | FILE.yaml | -- COMMAND [ARG...] | 'COMMAND' 'COMMAND'...",
    .most_operands = NOT_FOUND,
    .takes_command = true,
    .options = run_option_tables,
    .run = command_run,
    .summary = "measure what a mitigation, or any other setting, costs a workload",
    .examples = LIST("spectax run --vary ssbd -- make -B", "spectax run --guest --vary pti syscall",
                     "spectax run --guest --vary pti --stage src -- grep -r main src",
                     "spectax run --vary allocator=glibc,jemalloc --param clients=1,4 pgbench",
                     "spectax run --vary level=1,9 -- gzip -c -{level} data",
                     "spectax run --title 'gzip levels' 'gzip -1 <data' 'gzip -9 <data'"),
};
