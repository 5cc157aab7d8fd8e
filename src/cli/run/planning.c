#include "cli/run/planning.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/run/operands.h"
#include "cli/system/consent.h"
#include "experiment/experiment.h"
#include "plan/build.h"
#include "plan/expand.h"
#include "plan/jobs.h"
#include "plan/slices.h"
#include "runner/proof.h"
#include "runner/runner.h"

#define EACH_BUDGET_S 600

enum {
    DRY_RUN,
    OUTPUT_PATH,
};

static const struct option_row rows[] = {
    {"--dry-run", NULL, DRY_RUN, "show what would run and for how long, and run nothing"},
    {"-o", "RESULT", OUTPUT_PATH, "the result file (default: under $XDG_STATE_HOME/spectax)"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct planning *planning = target;

    (void)err;
    if (key == DRY_RUN)
        planning->dry_run = true;
    else
        memory_replace(&planning->output_path, xstrdup(value));
    return true;
}

static const struct option_table run_options = {rows, apply};

const struct option_table *const run_option_tables[] = {
    &draft_options,
    &gate_plan_options,
    &slice_plan_options,
    &guest_plan_options,
    &system_plan_options,
    &run_options,
    NULL,
};

/* The arguments that repeat the study, without the output file and without --yes. */
static void keep_arguments(const struct request *request, struct strlist *arguments)
{
    for (size_t i = 0; i < request->option_count; i++) {
        const struct given_option *given = &request->options[i];

        if (text_index(LIST("-o", "--json", "--yes", "--dry-run"), given->row->name) >= 0)
            continue;
        strlist_add(arguments, given->row->name);
        if (given->row->argument)
            strlist_add(arguments, given->value);
    }
    strlist_add_all(arguments, strlist_view(&request->operands));
    if (request->has_command)
        strlist_add(arguments, "--");
    strlist_add_all(arguments, strlist_view(&request->command));
}

/* The keys of an experiment file that the command line replaces, or contradicts. */
static void list_overrides(const struct request *request, const struct draft *draft,
                           struct strlist *keys)
{
    for (size_t i = 0; i < request->option_count; i++)
        strlist_add(keys, options_key(request->options[i].row));
    if (draft->has_limit)
        strlist_add(keys, "runs");
    if (draft->plan->gate.kind)
        strlist_add_all(keys, LIST("fail-above", "fail-unless-below"));
    if (strlist_has(keys, "slice") || strlist_has(keys, "no-slice"))
        strlist_add_all(keys, LIST("slice", "no-slice"));
    if (draft->plan->slices.is_forbidden)
        strlist_add(keys, "slice-length");
}

bool planning_read(const struct request *request, struct planning *planning, struct error *err)
{
    struct draft *draft = &planning->draft;
    struct plan *plan = draft->plan = plan_new();
    const struct option_target targets[] = {
        {&draft_options, draft},
        {&gate_plan_options, &plan->gate},
        {&slice_plan_options, &plan->slices},
        {&guest_plan_options, &plan->guest},
        {&system_plan_options, &plan->system},
        {&run_options, planning},
        {0},
    };
    struct overrides overrides = {.targets = targets};

    for (const struct option_target *next = targets; next->table; next++)
        if (!request_apply(request, next->table, next->target, err))
            return false;
    if (plan->rule.runs && draft->has_limit)
        console_warn("--runs fixes the number of rounds, so --precision and --budget do nothing");
    list_overrides(request, draft, &overrides.keys);
    keep_arguments(request, &plan->arguments);
    draft->fixed_variables = plan->environment.count;

    bool done = operands_choose_workload(request, draft, &overrides, err);
    strlist_clear(&overrides.keys);
    return done;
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
            return fail(err, ERROR_USAGE,
                        "--input %s must be a file that every sample can read from the start, not "
                        "a pipe or a directory",
                        path);
    }
    return true;
}

bool planning_settle(struct planning *planning, struct site *site, struct error *err)
{
    const struct draft *draft = &planning->draft;
    struct plan *plan = draft->plan;

    if (!draft->has_budget && plan_find_axis(plan, "each") != NOT_FOUND)
        plan->rule.budget_s = EACH_BUDGET_S;
    if (!draft->has_seed)
        plan->seed = random_stream((uint64_t)clock_now_ns(), (uint64_t)getpid()).state >> 32;
    plan->folder = getcwd(NULL, 0);
    if (!plan->folder)
        return fail(err, ERROR_USAGE, "cannot find the current directory: %s", strerror(errno));
    if (plan_venue(plan)->restarts_host && !plan->rule.runs && draft->has_limit)
        console_warn("under --reboot the number of rounds is fixed in advance by --runs, so "
                     "--precision and --budget do nothing");
    if (plan->input && plan->workload)
        console_warn("a built-in workload reads no input, so --input does nothing");
    if (!consent_choose(plan, err))
        return false;
    plan->rule.is_extendable =
        !plan_venue(plan)->restarts_host && plan->observe != OBSERVE_ESTIMATE;
    /* Before a kernel is fetched for nothing. Creating the file checks it again. */
    if (planning->output_path && !writer_check_unused(planning->output_path, err))
        return false;
    planning->is_settled =
        study_settle(plan, site, draft->headline, planning->dry_run, err) && check_input(plan, err);
    return planning->is_settled && consent_check(plan, site, err);
}

void planning_clear(struct planning *planning)
{
    draft_clear(&planning->draft);
    free(planning->output_path);
}

bool study_settle(struct plan *plan, struct site *site, const char *headline, bool dry_run,
                  struct error *err)
{
    plan_fill_site(plan, site);
    if (!plan_complete(plan, site, headline, err) ||
        !venue_for(plan)->probe(plan, site, dry_run, &console_progress, err))
        return false;
    plan_settle_workload(plan);
    return true;
}

struct writer *study_in_memory(const struct plan *plan, const struct site *site, struct error *err)
{
    OWNED_JSON json_t *machine = machine_to_json(&site->machine);

    return writer_in_memory(plan, machine, err);
}

struct writer *study_survey(const struct plan *plan, const struct site *site, struct error *err)
{
    OWNED(writer) *writer = study_in_memory(plan, site, err);
    SCOPED(job) probe = {0};

    if (!writer || !proof_skip_refused(writer, site, err))
        return NULL;
    /* The host can show at once which prctls it ignores; another kernel does in its first boot. */
    if (!plan_boots(plan) && jobs_make_probe(plan, 0, &probe) &&
        !runner_survey(writer, site, venue_for(plan), &console_progress, err))
        return NULL;
    return TAKE(writer);
}

bool study_run(struct writer *writer, const struct site *site, struct error *err)
{
    const struct plan *plan = writer->result->plan;

    if (plan->output == OUTPUT_INHERIT)
        console_hide_progress();
    return runner_resume(writer, site, venue_for(plan), &console_progress, err);
}

bool study_can_switch(const char *factor, const struct site *site, struct error *err)
{
    OWNED(plan) *plan = plan_new();
    struct site host = *site;

    strlist_add(&plan->command, "true");
    if (!plan_add_axis(plan, factor, true, err) || !study_settle(plan, &host, NULL, false, err))
        return false;

    OWNED(writer) *survey = study_survey(plan, &host, err);
    return survey != NULL;
}
