#include "cli/report/show.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

#include "assess/assessment.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/console.h"
#include "estimate/profile.h"
#include "report/gate.h"
#include "report/more_needed.h"
#include "report/observed/observed.h"
#include "report/report.h"
#include "result/result.h"

#define LONGEST_LABEL 80

/* The cell's number keeps apart two whose names differ only in what a file name cannot hold. */
static char *folded_path(const struct result *result, size_t cell, const char *result_path)
{
    OWNED_MEMORY char *label = plan_cell_name(result->plan, cell, AXES_ALL);
    size_t stem =
        strlen(result_path) - (text_ends_with(result_path, ".jsonl") ? strlen(".jsonl") : 0);

    for (char *next = label; *next; next++)
        if (!isalnum((unsigned char)*next) && !strchr("=.-", *next))
            *next = '_';
    return xformat("%.*s.%zu%s%.*s.folded", (int)stem, result_path, cell, *label ? "-" : "",
                   LONGEST_LABEL, label);
}

/* Writes a file for each cell beside the result, for flame graph tools. A failure is a warning. */
static void write_folded_stacks(const struct result *result, const char *result_path)
{
    for (size_t cell = 0;
         result->plan->observe == OBSERVE_PROFILE && cell < result->plan->cell_count; cell++) {
        OWNED_MEMORY char *path = folded_path(result, cell, result_path);
        SCOPED(buffer) stacks = {0};

        profile_fold(result, cell, NULL, &stacks);
        if (!stacks.length)
            continue;

        OWNED_FD int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (fd >= 0 && file_write_all(fd, stacks.data, stacks.length)) {
            console_note("folded stacks are in %s", path);
            continue;
        }

        OWNED_MEMORY char *warning = xformat("cannot write %s: %s", path, strerror(errno));
        console_warn(warning);
        return;
    }
}

/* Only a gate that this command was given sets its exit status, and not one in the result file. */
static int show_gated(struct view view, const struct report *report,
                      const struct show_options *show, json_t *extra)
{
    struct error breach = {0};
    struct error err = {0};

    if (show->gate.kind && !gate_check(report, &breach))
        json_object_set_new(extra, "error", console_error_json(&breach));
    if (!show_view(view, &report->warnings, show, extra, &err))
        return console_fail(&err);
    return breach.kind ? console_explain(&breach) : EXIT_DONE;
}

int show_comparison(struct report *report, const struct show_options *show)
{
    OWNED_JSON json_t *extra = json_object();

    report->questions = show->questions;
    return show_gated(report_view(report), report, show, extra);
}

static bool set_gate(struct result *result, const struct gate_plan *gate, struct error *err)
{
    if (!gate->kind)
        return true;
    if (result->estimate)
        return fail(err, ERROR_USAGE,
                    "%s cannot judge an estimate, because its ranges are not confidence intervals",
                    gate_plan_option(gate));
    if (!plan_factor_count(result->plan))
        return fail(err, ERROR_USAGE, "%s needs a comparison, and this result varies no factor",
                    gate_plan_option(gate));
    result->plan->gate = *gate;
    return true;
}

static bool prepare(struct result *result, const struct show_options *show, struct error *err)
{
    const struct questions *questions = &show->questions;
    size_t across = questions->columns ? plan_find_axis(result->plan, questions->columns) : 0;

    if (result->estimate && (questions->columns || questions->baseline || show->samples))
        return fail(err, ERROR_USAGE, "%s is for a measurement, and this result is an estimate",
                    show->samples        ? "--samples"
                    : questions->columns ? "--columns"
                                         : "--baseline");
    if (questions->columns && (across == NOT_FOUND || !result->plan->axes[across].is_factor))
        return fail(err, ERROR_USAGE, "--columns: this result has no factor '%s'",
                    questions->columns);
    return !questions->baseline || result_rebase(result, questions->baseline, err) ||
           fail_within(err, "--baseline");
}

/* A report names no file, and the command in it would extend the newest result. */
static void note_how_to_extend(const struct report *report, const char *path)
{
    OWNED_MEMORY char *more = path && !console_is_json() ? more_needed_argument(report) : NULL;
    OWNED_MEMORY char *command =
        more ? text_shell_line(LIST("spectax", "resume", "--more", more, path)) : NULL;

    if (command)
        console_note("to extend this result, run: %s", command);
}

int show_result(struct result *result, const struct show_options *show, const char *new_path)
{
    OWNED_JSON json_t *extra = json_pack("{so*}", "result", new_path ? json_text(new_path) : NULL);
    struct error err = {0};

    if (new_path)
        console_note("the result is in %s", new_path);
    if (!prepare(result, show, &err) || !set_gate(result, &show->gate, &err))
        return console_fail(&err);
    result_mask(result);
    if (!show_wants_metrics(show) && assessment_applies(result->estimate, &show->questions)) {
        OWNED(assessment) *assessment = assessment_new(result->estimate, &show->questions);
        OWNED(report) *of_file = report_new(result);

        assessment->created = result->created;
        warnings_add_all(&assessment->warnings, &of_file->warnings, NULL);
        return show_view(assessment_view(assessment), &assessment->warnings, show, extra, &err)
                   ? EXIT_DONE
                   : console_fail(&err);
    }

    OWNED(report) *report = report_new(result);
    report->questions = show->questions;

    struct view view = show->samples ? report_samples_view(result) : report_view(report);
    if (result->estimate && show_wants_metrics(show))
        view = observed_metrics_view(result);

    int status = show_gated(view, report, show, extra);
    if (show->format->render)
        note_how_to_extend(report, show->result_path);
    return status;
}

/* With no block there is no report to warn in, and yet the file exists. */
static void warn_of_secrets(const struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->texts.count; i++)
        if (text_index(LIST(WARNING_SECRET, WARNING_HOME), warnings->codes.items[i]) >= 0)
            console_warn(warnings->texts.items[i]);
}

int show_run(struct result *result, const char *path, const struct error *failure)
{
    result_mask(result);

    OWNED(report) *report = report_new(result);
    struct error breach = {0};
    struct show_options show = {.format = format_named(console_is_json() ? "json" : "text")};
    OWNED_JSON json_t *extra = json_pack("{so}", "result", json_text(path));

    if (!failure && !gate_check(report, &breach))
        failure = &breach;
    if (!failure || result->blocks)
        console_note("the result is in %s", path);
    if (path)
        write_folded_stacks(result, path);

    if (failure)
        json_object_set_new(extra, "error", console_error_json(failure));
    result_mask_json(json_object_get(extra, "error"));
    if (console_is_json() || result->blocks)
        show_view(report_view(report), &report->warnings, &show, extra, &(struct error){0});
    else if (path)
        warn_of_secrets(&result->warnings);

    int status = failure ? console_explain(failure) : EXIT_DONE;
    if (result->stop == STOP_NOT_YET && !result_never_started(result)) {
        OWNED_MEMORY char *command = text_shell_line(LIST("spectax", "resume", path));

        console_note("to continue, run: %s", command);
    }
    note_how_to_extend(report, path);
    return status;
}
