/* `run` creates a result file and then does what `resume` does. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/random.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/report/show.h"
#include "cli/run/commands.h"
#include "cli/run/dry_run.h"
#include "cli/run/study.h"
#include "plan/build.h"
#include "plan/check.h"
#include "plan/draft.h"
#include "plan/expand.h"
#include "plan/settings.h"
#include "result/read.h"
#include "runner/runner.h"

struct run_request {
    bool dry_run;
    const char *output_path;
};

enum {
    DRY_RUN,
    OUTPUT_PATH,
};

static const struct option_row rows[] = {
    {"--dry-run", NULL, DRY_RUN, "print the plan and its length, and run nothing"},
    {"-o", "RESULT", OUTPUT_PATH, "the result file (default: under $XDG_STATE_HOME/spectax)"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct run_request *asked = target;

    (void)err;
    if (key == DRY_RUN)
        asked->dry_run = true;
    else
        asked->output_path = value;
    return true;
}

static const struct option_table run_options = {rows, apply};

static bool choose_workload(const struct request *request, struct draft *draft, struct error *err)
{
    const struct strlist *operands = &request->operands;

    if (request->has_command && operands->count)
        return fail(err, ERROR_USAGE, "give a workload or a command after '--', not both: '%s'",
                    operands->items[0]);
    if (operands->count > 1) {
        OWNED_MEMORY char *line = text_shell_line(strlist_view(operands));

        error_hint(err,
                   "a command goes after '--', as in: spectax run -- %s; a workload's "
                   "settings go after --param",
                   line);
        return fail(err, ERROR_USAGE, "unexpected argument '%s'", operands->items[1]);
    }
    if (operands->count)
        return plan_use_workload(draft->plan, operands->items[0], draft->has_warmup, err);
    strlist_add_all(&draft->plan->command, strlist_view(&request->command));
    if (request->command.count && *request->command.items[0])
        return true;
    error_hint(err, "name one of 'spectax workloads', or put a command after '--'");
    return fail(err, ERROR_USAGE, "there is nothing to run");
}

static bool check_input(const struct plan *plan, struct error *err)
{
    for (size_t cell = 0; plan->input && cell < plan->cell_count; cell++) {
        OWNED_MEMORY char *path = expand_word(plan, cell, plan->input);
        struct stat status;

        if (stat(path, &status) < 0) {
            /* A hook may still make it. */
            if (plan->setup.count || plan->prepare.count)
                continue;
            return fail(err, ERROR_USAGE, "--input %s: %s", path, strerror(errno));
        }
        if (text_equal(path, "/dev/stdin") || text_after(path, "/dev/fd/") ||
            !(S_ISREG(status.st_mode) || S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)))
            return fail(err, ERROR_USAGE, "--input %s is no file that every sample can read afresh",
                        path);
    }
    return true;
}

static bool make_plan(const struct request *request, const struct run_request *asked,
                      struct draft *draft, struct error *err)
{
    struct plan *plan = draft->plan;

    if (!request_apply(request, &draft_options, draft, err) ||
        !request_apply(request, &guest_plan_options, &plan->guest, err) ||
        !choose_workload(request, draft, err))
        return false;
    if (plan->rule.runs && draft->has_limit)
        console_warn("--runs fixes the number of blocks, so --precision and --budget do nothing");
    if (!draft->has_seed)
        plan->seed = random_stream((uint64_t)clock_now_ns(), (uint64_t)getpid()).state >> 32;
    plan->folder = getcwd(NULL, 0);
    if (!plan->folder)
        return fail(err, ERROR_USAGE, "cannot name the current folder: %s", strerror(errno));
    /* Before a kernel is fetched for nothing. Creating the file checks it again. */
    if (asked->output_path && !writer_check_unused(asked->output_path, err))
        return false;
    return study_settle(plan, draft->headline, asked->dry_run, err) && check_input(plan, err);
}

static int carry_on(struct writer *writer, bool is_new)
{
    const struct result *result = writer->result;
    struct error err = {0};

    if (result->plan->output == OUTPUT_INHERIT)
        console_hide_progress();
    if (runner_resume(writer, venue_for(result->plan), &console_observer, &err))
        return show_run(result, writer->path, NULL);
    /* Nothing was measured, and resuming would end the same way. */
    if (is_new && !result->blocks && (err.kind == ERROR_UNAVAILABLE || err.kind == ERROR_USAGE)) {
        writer_discard(writer);
        return console_fail(&err);
    }
    return show_run(result, writer->path, &err);
}

static int command_run(struct request *request)
{
    SCOPED(draft) draft = {.plan = plan_new()};
    const struct plan *plan = draft.plan;
    struct run_request asked = {0};
    OWNED_JSON json_t *machine = study_machine();
    struct error err = {0};

    interrupt_install();
    if (!request_apply(request, &run_options, &asked, &err) ||
        !make_plan(request, &asked, &draft, &err))
        return console_fail(&err);

    /* The host can say at once which prctls it refuses; a guest says so in its first boot. */
    SCOPED(job) probe = {0};
    OWNED(writer) *survey = !plan->guest.enabled && settings_probe_job(plan, 0, &probe)
                                ? study_survey(plan, &err)
                                : writer_in_memory(plan, machine, &err);
    if (!survey)
        return console_fail(&err);
    if (asked.dry_run) {
        dry_run_show(survey->result);
        return EXIT_DONE;
    }

    OWNED(writer) *writer = writer_create(asked.output_path, plan, machine, &err);
    return writer ? carry_on(writer, true) : console_fail(&err);
}

/* Blocks from two different machines would be averaged as if they were one. */
static bool check_same_machine(const json_t *then, struct error *err)
{
    OWNED_JSON json_t *now = study_machine();

    for (const char *const *key =
             LIST("cpu", "microcode", "kernel", "boot_words", "mechanisms", "smt");
         *key; key++) {
        if (json_equal(json_object_get(then, *key), json_object_get(now, *key)))
            continue;
        error_hint(err, "start a new run; 'spectax report' still shows this one");
        return fail(err, ERROR_USAGE,
                    "this machine differs in '%s' from the one that the result "
                    "was begun on",
                    *key);
    }
    return true;
}

static bool ready_to_resume(struct writer *writer, struct error *err)
{
    struct plan *plan = writer->result->plan;
    char *absolute = realpath(writer->path, NULL);

    if (absolute)
        memory_replace(&writer->path, absolute);
    if (!plan_check(plan, err) || !check_same_machine(writer->result->machine, err))
        return false;
    if (plan->folder && chdir(plan->folder) < 0)
        return fail(err, ERROR_USAGE, "cannot enter %s, where the run began: %s", plan->folder,
                    strerror(errno));
    if (plan->folder)
        setenv("PWD", plan->folder, 1);

    OWNED_MEMORY char *title = plan_title(plan);
    console_note("resuming at block %zu: %s", writer->result->blocks + 1, title);
    return venue_for(plan)->probe(plan, false, &console_observer, err);
}

static int command_resume(struct request *request)
{
    struct error err = {0};
    OWNED_MEMORY char *path = request->operands.count ? xstrdup(request->operands.items[0])
                                                      : result_find_newest(true, &err);
    OWNED(writer) *writer = path ? writer_reopen(path, &err) : NULL;

    interrupt_install();
    if (!writer)
        return console_fail(&err);
    if (writer->result->stop != STOP_NOT_YET) {
        console_note("this result is finished already");
        return show_run(writer->result, path, NULL);
    }
    return ready_to_resume(writer, &err) ? carry_on(writer, false) : console_fail(&err);
}

const struct command run_command = {
    .name = "run",
    .operands = "WORKLOAD | -- COMMAND [ARG...]",
    .most_operands = NOT_FOUND,
    .takes_command = true,
    .options = OPTION_TABLES(&draft_options, &guest_plan_options, &run_options),
    .run = command_run,
    .summary = "measure what a factor costs",
    .examples = LIST("spectax run --vary ssbd -- make -B", "spectax run --guest --vary pti syscall",
                     "spectax run --guest --vary pti --stage src -- grep -r main src",
                     "spectax run --vary level=1,9 -- gzip -c -{level} data"),
};

const struct command resume_command = {
    .name = "resume",
    .operands = "[RESULT]",
    .most_operands = 1,
    .run = command_resume,
    .summary = "finish a result (default: the newest unfinished)",
    .examples = LIST("spectax resume study.jsonl"),
};
