/* `run` creates a result file and then does what `resume` does. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/report/show.h"
#include "cli/run/planning.h"
#include "cli/system/consent.h"
#include "cli/system/preview.h"
#include "plan/build.h"
#include "result/saved.h"
#include "runner/fingerprint.h"
#include "runner/runner.h"

/* `is_named`: the user chose the file's name, and may look for it. */
static int continue_run(struct writer *writer, const struct site *site, bool is_new, bool is_named)
{
    struct result *result = writer->result;
    struct error err = {0};

    if (result->plan->output == OUTPUT_INHERIT)
        console_hide_progress();
    if (site->venue->restarts_host)
        return consent_launch(writer, site, is_new);
    if (runner_resume(writer, site, venue_for(result->plan), &console_progress, &err))
        return show_run(result, writer->path, NULL);
    /* Nothing was measured, and resuming would end the same way. */
    if (is_new && !result->blocks && (err.kind == ERROR_UNAVAILABLE || err.kind == ERROR_USAGE)) {
        writer_discard(writer);
        return alternatives_fail(result->plan, site, &err);
    }
    if (!is_named && result_never_started(result))
        writer_discard(writer);
    return show_run(result, writer->path, &err);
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
    OWNED(writer) *survey =
        planning_settle(&planning, &site, &err) ? study_survey(plan, &site, &err) : NULL;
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
    return continue_run(writer, &site, true, planning.output_path != NULL);
}

/* Blocks from two different machines would be averaged as if they were one. */
static bool check_same_machine(struct writer *writer, const struct site *site, struct error *err)
{
    const json_t *then = writer->result->machine;
    OWNED_JSON json_t *now = machine_to_json(&site->machine);

    if (machine_json_is_stand_in(then) != site->machine.stand_in &&
        !fingerprint_note_change(writer, "SPECTAX_ROOT has been set or unset", err))
        return false;
    for (const char *const *key =
             LIST("cpu", "microcode", "kernel", "boot_words", "mechanisms", "smt");
         *key; key++) {
        if (json_equal(json_object_get(then, *key), json_object_get(now, *key)))
            continue;

        OWNED_MEMORY char *change = xformat("this machine differs in '%s'", *key);
        if (!fingerprint_note_change(writer, change, err))
            return false;
    }
    return true;
}

static bool ready_to_resume(struct writer *writer, struct site *site, struct error *err)
{
    struct plan *plan = writer->result->plan;
    char *absolute = realpath(writer->path, NULL);

    if (absolute)
        memory_replace(&writer->path, absolute);
    plan_fill_site(plan, site);
    if (!plan_check(plan, site, err) || !consent_check(plan, site, err) ||
        !check_same_machine(writer, site, err))
        return false;
    if (plan->folder && chdir(plan->folder) < 0)
        return fail(err, ERROR_USAGE, "cannot enter %s, where the run began: %s", plan->folder,
                    strerror(errno));
    if (plan->folder)
        setenv("PWD", plan->folder, 1);

    /* Now, since a campaign takes its samples after this command has ended. */
    if (site->venue->restarts_host && !plan->setup.count && !fingerprint_check(writer, err))
        return false;

    OWNED_MEMORY char *title = plan_title(plan);
    console_note("resuming at round %zu: %s", writer->result->blocks + 1, title);
    return venue_for(plan)->probe(plan, site, false, &console_progress, err) &&
           consent_confirm(plan, site, err);
}

static const struct option_row resume_rows[] = {
    {"--force", NULL, 0, "continue although the program under test or the machine has changed"},
    {0},
};

static const struct option_table resume_options = {.rows = resume_rows};

static int command_resume(struct request *request)
{
    SCOPED(site) site = {0};
    struct error err = {0};

    site_open(&site);
    OWNED_MEMORY char *path = request->operands.count ? xstrdup(request->operands.items[0])
                                                      : result_find_newest(true, &err);
    OWNED(writer) *writer = path ? consent_reopen(path, &site, &err) : NULL;

    interrupt_install();
    if (!writer ||
        !request_apply(request, &system_plan_yes_option, &writer->result->plan->system, &err))
        return console_fail(&err);
    writer->accepts_changes = request_value(request, "--force");
    if (writer->result->stop != STOP_NOT_YET) {
        console_note("this result is finished already");
        return show_run(writer->result, path, NULL);
    }
    return ready_to_resume(writer, &site, &err) ? continue_run(writer, &site, false, true)
                                                : console_fail(&err);
}

const struct command run_command = {
    .name = "run",
    .operands = "WORKLOAD | FILE.yaml | -- COMMAND [ARG...]",
    .most_operands = NOT_FOUND,
    .takes_command = true,
    .options = run_option_tables,
    .run = command_run,
    .summary = "measure what a mitigation, or any other setting, costs a workload",
    .examples = LIST("spectax run --vary ssbd -- make -B", "spectax run --guest --vary pti syscall",
                     "spectax run --guest --vary pti --stage src -- grep -r main src",
                     "spectax run --vary allocator=glibc,jemalloc --param clients=1,4 pgbench",
                     "spectax run --vary level=1,9 -- gzip -c -{level} data"),
};

const struct command resume_command = {
    .name = "resume",
    .operands = "[RESULT]",
    .most_operands = 1,
    .options = OPTION_TABLES(&resume_options, &system_plan_yes_option),
    .run = command_resume,
    .summary = "finish a result (default: the newest unfinished)",
    .examples = LIST("spectax resume study.jsonl"),
};
