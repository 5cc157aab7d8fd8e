/* `spectax resume`: the rest of a run, or more than was planned. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/parse.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/report/show.h"
#include "cli/run/planning.h"
#include "cli/system/consent.h"
#include "plan/build.h"
#include "result/saved.h"
#include "runner/fingerprint.h"
#include "venue/venue.h"

enum {
    MORE,
    FORCE,
};

static const struct option_row rows[] = {
    {"--more", "T|N", MORE,
     "run for this much more time, as in 30s or 5m, or N more rounds, also if the result is "
     "finished. The default RESULT is then the newest"},
    {"--force", NULL, FORCE, "continue although the program under test or the machine has changed"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct extension *more = target;
    uint64_t blocks = 0;
    double seconds = 0;

    if (key != MORE)
        return true;
    /* Elsewhere a bare number is seconds, and here it is rounds. */
    if (value[strspn(value, "0123456789.")]
            ? !parse_duration(value, &seconds, err)
            : !parse_whole(value, 1, PLAN_MOST_RUNS, &blocks, err)) {
        error_hint(err, "give a time with its unit, such as 30s or 5m, or a number of rounds");
        return false;
    }
    *more = (struct extension){(size_t)blocks, seconds};
    return true;
}

static const struct option_table resume_options = {rows, apply};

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

    OWNED_MEMORY char *title = plan_heading(plan);
    console_note("resuming at round %zu: %s", writer->result->blocks + 1, title);
    return venue_for(plan)->probe(plan, site, false, &console_progress, err) &&
           consent_confirm(plan, site, err);
}

static int resume(struct writer *writer, struct site *site)
{
    struct error err = {0};

    if (!ready_to_resume(writer, site, &err))
        return console_fail(&err);
    if (site->venue->restarts_host)
        return consent_launch(writer, site, false);
    return show_run(writer->result, writer->path, study_run(writer, site, &err) ? NULL : &err);
}

static int extend(struct writer *writer, struct site *site, struct extension more)
{
    size_t length = writer->length;
    size_t blocks = writer->result->blocks;
    struct error err = {0};

    if (!ready_to_resume(writer, site, &err) || !writer_add_extension(writer, more, &err))
        return console_fail(&err);
    if (study_run(writer, site, &err))
        return show_run(writer->result, writer->path, NULL);
    if (writer->result->blocks > blocks ||
        (err.kind != ERROR_USAGE && err.kind != ERROR_UNAVAILABLE))
        return show_run(writer->result, writer->path, &err);

    /* It was refused, as for a changed program, so a finished result stays finished. */
    struct error later = {0};
    if (!writer_cut_back(writer, length, &later))
        console_warn(later.message);
    return console_fail(&err);
}

static char *choose_result(const struct request *request, bool extends, struct error *err)
{
    if (request->operands.count)
        return xstrdup(request->operands.items[0]);
    return extends ? result_find_last_written(err) : result_find_newest(true, err);
}

static int command_resume(struct request *request)
{
    bool extends = request_value(request, "--more");
    struct extension more = {0};
    SCOPED(site) site = {0};
    struct error err = {0};

    if (!request_apply(request, &resume_options, &more, &err))
        return console_fail(&err);
    site_open(&site);
    OWNED_MEMORY char *path = choose_result(request, extends, &err);
    OWNED(writer) *writer = path ? consent_reopen(path, extends, &site, &err) : NULL;

    interrupt_install();
    if (!writer ||
        !request_apply(request, &system_plan_yes_option, &writer->result->plan->system, &err))
        return console_fail(&err);
    writer->accepts_changes = request_value(request, "--force");
    if (extends)
        return extend(writer, &site, more);
    if (writer->result->stop == STOP_NOT_YET)
        return resume(writer, &site);
    console_note("this result is finished already%s",
                 extension_check(writer->result, &err) ? "; --more extends it" : "");
    return show_run(writer->result, path, NULL);
}

const struct command resume_command = {
    .name = "resume",
    .operands = "[RESULT]",
    .most_operands = 1,
    .options = OPTION_TABLES(&resume_options, &system_plan_yes_option),
    .run = command_resume,
    .summary = "finish a result (default: the newest unfinished), or extend one",
    .examples = LIST("spectax resume study.jsonl", "spectax resume --more 5m",
                     "spectax resume --more 20 study.jsonl"),
};
